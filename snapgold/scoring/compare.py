"""Compares an output with its golden at a fixed tolerance."""

from collections.abc import Callable

from msgspec.structs import replace

from snapgold.reasons import Reason
from snapgold.records import Output
from snapgold.scoring.citations import compare_citations
from snapgold.scoring.normalise import normalise
from snapgold.scoring.reasons import (
    FormChanged,
    GoldenIsNotJson,
    InTurn,
    OtherToolsCalled,
    TextDiffers,
    TooUnlike,
    Trait,
    TurnsDiffer,
)
from snapgold.scoring.rules import SAME, Compared, Rules, broken
from snapgold.scoring.shape import Shape, shape_of
from snapgold.scoring.structural import compare_trees
from snapgold.scoring.swaps.reasons import swapped_facts
from snapgold.scoring.tokens import text_similarity, word_count
from snapgold.scoring.trajectory.fixed import compare_steps
from snapgold.scoring.trajectory.prepare import rules_for_steps
from snapgold.scoring.trees import tool_call_tree
from snapgold.text import shorten

# "Here is the JSON you asked for:" may be reworded freely. Longer text around JSON is content.
_LONGEST_PREAMBLE_WORDS = 20


def compare(golden: Output, new: Output, rules: Rules) -> Compared:
    return turn_by_turn(golden, new, lambda before, after: _compare_reply(before, after, rules))


def turn_by_turn(golden: Output, new: Output, of_replies: Callable[[Output, Output], Compared]) -> Compared:
    """A conversation is as different as its most different reply."""
    if not (golden.turns or new.turns):
        return of_replies(golden, new)
    parts = [
        Compared(part.similarity, tuple(InTurn(turn, reason) for reason in part.reasons))
        for turn, part in enumerate(map(of_replies, golden.replies, new.replies), 1)
    ]
    if len(golden.turns) != len(new.turns):
        parts.append(broken(0, TurnsDiffer(len(golden.replies), len(new.replies))))
    return _worst(*parts)


def _compare_reply(golden: Output, new: Output, rules: Rules) -> Compared:
    if golden.citations or new.citations:
        rest = _compare_reply(replace(golden, citations=()), replace(new, citations=()), rules)
        return _worst(rest, compare_citations(golden.citations, new.citations, rules))
    if not (golden.tool_calls or new.tool_calls or golden.refusal or new.refusal or golden.steps or new.steps):
        return _compare_text(golden.text, new.text, rules)
    result = _worst(_compare_tool_calls(golden, new, rules), _compare_text(golden.text, new.text, rules))
    if golden.steps or new.steps:
        result = _worst(compare_steps(golden, new, rules), result)
    if golden.refusal != new.refusal:
        return broken(result.similarity, FormChanged("refusal", new.refusal), *result.reasons)
    return result


def _worst(*parts: Compared) -> Compared:
    return Compared(min(part.similarity for part in parts), tuple(r for part in parts for r in part.reasons))


def _compare_tool_calls(golden: Output, new: Output, rules: Rules) -> Compared:
    result = compare_trees(tool_call_tree(golden), tool_call_tree(new), rules_for_steps(rules))
    before, after = ([call.name for call in output.tool_calls] for output in (golden, new))
    if result.passed or sorted(before) == sorted(after):
        return result
    return Compared(result.similarity, (OtherToolsCalled(tuple(before), tuple(after)),))


def _compare_text(golden_text: str, new_text: str, rules: Rules) -> Compared:
    if golden_text == new_text:
        return SAME
    golden, new = normalise(golden_text, rules.masks), normalise(new_text, rules.masks)
    if golden == new:
        return SAME
    if rules.method == "exact":
        return broken(text_similarity(golden, new), _first_difference(golden, new))
    if rules.method == "jaccard":
        return _at_tolerance(text_similarity(golden, new), rules)
    if rules.method == "semantic":
        from snapgold.scoring.semantic import cosine, embed

        return _at_tolerance(cosine(embed(golden, rules.embedding_model), embed(new, rules.embedding_model)), rules)

    # Shapes come from the unmasked text: a mask could turn JSON into something else.
    was, now = (
        shape_of(normalise(golden_text) if rules.masks else golden),
        shape_of(normalise(new_text) if rules.masks else new),
    )
    changes = _changes_of_form(was, now)
    if was.is_json and now.is_json:
        result = _worst(compare_trees(was.value, now.value, rules), _compare_surroundings(was, now, rules))
    elif was.is_json or now.is_json:
        return broken(text_similarity(golden, new), *changes)
    elif rules.method == "structural":
        return broken(text_similarity(golden, new), GoldenIsNotJson())
    else:
        similarity, too_unlike = _at_tolerance(text_similarity(golden, new), rules)
        result = Compared(similarity, (*swapped_facts(golden, new), *too_unlike))
    return broken(result.similarity, *changes, *result.reasons) if changes else result


def _at_tolerance(similarity: float, rules: Rules) -> Compared:
    return Compared(similarity, () if similarity >= rules.tolerance else (TooUnlike(similarity, rules.tolerance),))


def _changes_of_form(was: Shape, now: Shape) -> list[Reason]:
    traits: dict[Trait, tuple[bool, bool]] = {"json": (was.is_json, now.is_json), "fence": (was.fenced, now.fenced)}
    if was.is_json and now.is_json:
        traits["text before"] = bool(was.before), bool(now.before)
        traits["text after"] = bool(was.after), bool(now.after)
    return [FormChanged(trait, gained=has) for trait, (had, has) in traits.items() if had != has]


def _compare_surroundings(was: Shape, now: Shape, rules: Rules) -> Compared:
    old, new = (normalise(f"{shape.before}\n{shape.after}", rules.masks) for shape in (was, now))
    if not (old and new) or max(word_count(old), word_count(new)) <= _LONGEST_PREAMBLE_WORDS:
        return SAME
    similarity = text_similarity(old, new)
    too_unlike = (TooUnlike(similarity, rules.tolerance, "around the JSON"),)
    return Compared(similarity, (*swapped_facts(old, new), *(too_unlike if similarity < rules.tolerance else ())))


def _first_difference(golden: str, new: str) -> Reason:
    at = next(
        (i for i, pair in enumerate(zip(golden, new, strict=False)) if pair[0] != pair[1]), min(len(golden), len(new))
    )
    start = max(golden.rfind("\n", 0, at) + 1, at - 15)
    line = golden.count("\n", 0, at) + 1
    return TextDiffers(line, shorten(golden[start:], 40), shorten(new[start:], 40))
