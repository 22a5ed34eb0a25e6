"""The verdict on each case of a suite: `same`, `changed` or `unclear`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import get_args

from msgspec.structs import replace

from snapgold.features.parts import Parts
from snapgold.meaning.answers import Reasoned
from snapgold.meaning.claims import Text, read_text
from snapgold.meaning.code import compare_code
from snapgold.meaning.conclusions import answer_labels
from snapgold.meaning.explanations import compare_explanations
from snapgold.meaning.habits import FEWEST_CASES, Habits
from snapgold.meaning.prose import compare_prose
from snapgold.meaning.reasons import OF_FORM, Agreement, Difference, Finding, Kind, NothingInCommon, Sense
from snapgold.meaning.sides import Sides
from snapgold.meaning.values import REFUSAL, compare_form, compare_sets, compare_values, free_places
from snapgold.reading.numbers import quantities
from snapgold.reading.passage import NO_PASSAGE, Passage
from snapgold.scoring.normalise import normalise

_EXPLAINS = re.compile(r"reasoning|rationale|explanation|justification|thought|thinking", re.IGNORECASE)
# In words. A longer message holds documents, and a reply that takes words from those does more than repeat a question.
_LONGEST_QUESTION = 40
_LONGEST_LABEL, _LONGEST_PREAMBLE = 3, 20
_MOST_REASONS = 3


class Exchange:
    """One message, with the stored replies to it and the new ones. A case has one for each turn."""

    def __init__(self, message: str, stored: Sequence[Parts], new: Sequence[Parts]) -> None:
        self.stored, self.new, self.message = stored, new, read_text(message)
        self.free = free_places([*stored, *new], len(stored))
        self.texts: dict[str, Sides] = {}
        for place in sorted({"", *self.free}):
            if any(place in parts.texts or _prose_at(parts, place) for parts in (*stored, *new)):
                self.texts[place] = Sides(
                    *([read_text(_prose_at(each, place)) for each in side] for side in (stored, new))
                )


class Suite:
    """What the cases of one suite show together."""

    def __init__(self, cases: Sequence[Sequence[Exchange]] = (), learns: bool = True) -> None:
        """Without `learns`, these are only some of its cases, and the others may have kept what these lost."""
        self.habits = Habits([[sides for each in case for sides in each.texts.values()] for case in cases if learns])
        stored = [each.texts[""].stored for case in cases for each in case if "" in each.texts]
        self.labels = answer_labels([texts[0] for texts in stored])
        # Every reply is a bare label, which suggests that a program reads it.
        self.is_labelling = len(stored) >= FEWEST_CASES and all(map(_are_labels, stored))
        self._replies = [(each.texts[""], each.message) for case in cases for each in case if "" in each.texts]
        self.reasoned = cache(lambda sides, message: Reasoned(sides, message, self.labels))

    @cached_property
    def reasons(self) -> bool:
        """Whether its replies commonly work their way to an answer."""
        evident = sum(self.reasoned(*each).is_evident for each in self._replies)
        return evident >= max(FEWEST_CASES, len(self._replies) / 2)


def weigh(case: Sequence[Exchange], suite: Suite) -> Sense:
    findings = [
        replace(found, place=f"turn {turn}, {found.place}".rstrip(", ")) if len(case) > 1 else found
        for turn, exchange in enumerate(case, 1)
        for found in _findings(exchange, suite)
    ]
    differences = [found for found in findings if isinstance(found, Difference)]
    differences.sort(key=lambda found: get_args(Kind).index(found.kind))
    if certain := [found for found in dict.fromkeys(differences) if found.certain]:
        swaps = [found for found in certain if (found.went and found.came) or found.kind in OF_FORM]
        # After a change of form, such as a refusal, the other differences are only its consequences.
        reasons = (*swaps, *(each for each in certain if each not in swaps))
        return Sense("changed", reasons[: 1 if reasons[0].kind == "form" else _MOST_REASONS], True, bool(swaps))
    if differences or not findings:
        firm = list(filter(_is_firm, differences))
        return Sense("unclear", tuple((firm or differences)[:1]) or (NothingInCommon(),), bool(firm))
    return Sense("same", tuple(findings[:1]))


def _is_firm(found: Difference) -> bool:
    went = Passage(found.went)
    is_number = found.kind != "code" and went.length <= _LONGEST_LABEL and bool(quantities(went))
    return is_number or found.kind in OF_FORM


def _findings(exchange: Exchange, suite: Suite) -> Iterator[Finding]:
    stored, new = exchange.stored, exchange.new
    # "We cannot do refunds" has the words of a refusal, and may mean the same as "the refund is denied".
    sides = exchange.texts.get("")
    is_a_no = (
        sides
        and any(said.claim.kind != "stance" for said in sides.kept)
        and all(text.negates for text in (*sides.stored, *sides.new))
    )
    for form in compare_form(stored, new):
        is_wording = is_a_no and isinstance(form, Difference) and form.went + form.came == REFUSAL
        yield from () if is_wording and not any(parts.output.refusal for parts in (*stored, *new)) else (form,)
    values = list(compare_values(stored, new, exchange.free))
    yield from values
    for place, sides in exchange.texts.items():
        code = [[parts.code[place] for parts in side if place in parts.code] for side in (stored, new)]
        if all(code):
            found = [*compare_code(*code), *compare_explanations(sides, exchange.message)]
        elif _only_explains(place, sides, stored[0]) and any(isinstance(each, Agreement) for each in values):
            found = list(compare_explanations(sides, exchange.message))
        else:
            found = list(_compare_text(sides, exchange.message, suite, is_reply=not place))
            # Agreement on the other parts says nothing about this one.
            found = found or [Difference("words", sides.stored[0].passage.text, sides.new[0].passage.text, False)]
        yield from (replace(each, place=place) for each in found)


def _only_explains(place: str, sides: Sides, golden: Parts) -> bool:
    is_a_preamble = golden.shape.is_json and all(text.passage.length <= _LONGEST_PREAMBLE for text in sides.stored)
    return bool(_EXPLAINS.search(place)) if place else is_a_preamble


def _compare_text(sides: Sides, message: Text, suite: Suite, is_reply: bool) -> Iterator[Finding]:
    stored, new = ([text.passage.text for text in side] for side in (sides.stored, sides.new))
    if set(new) <= set(stored) and len(set(stored)) == 1:
        yield Agreement(stored[0])
        return
    if is_reply and _are_labels(sides.stored) and (suite.is_labelling or _are_labels(sides.new)):
        yield from _compare_labels(sides, suite.is_labelling)
    elif (reasoned := suite.reasoned(sides, message)).is_evident or (reasoned.is_possible and suite.reasons):
        yield from reasoned.compare()
    else:
        is_question = message.passage.length <= _LONGEST_QUESTION
        yield from compare_prose(sides, suite.habits, message if is_question else read_text(""))


def _are_labels(texts: Sequence[Text]) -> bool:
    return all(0 < text.passage.length <= _LONGEST_LABEL and "=" not in text.terms for text in texts)


def _compare_labels(sides: Sides, by_spelling: bool) -> Iterator[Finding]:
    def label(text: Text) -> dict[str, str]:
        claims = " ".join(claim.key for claim in text.claims)
        return {text.passage.text if by_spelling or not claims else claims: text.passage.text}

    kept = bool(sides.kept) and not any(said.claim.kind != "word" for said in (*sides.went, *sides.came))
    for found in compare_sets("answer", list(map(label, sides.stored)), list(map(label, sides.new))):
        is_respelled = isinstance(found, Difference) and kept and _are_labels(sides.new)
        yield replace(found, certain=False) if is_respelled else found


def _prose_at(parts: Parts, place: str) -> str:
    if not place and parts.shape.is_json:
        return normalise(f"{parts.shape.before}\n{parts.shape.after}", parts.rules.masks)
    if not place or place in parts.code:
        return parts.prose.get(place, NO_PASSAGE).text
    return "\n".join(leaf.value for leaf in parts.leaves if leaf.place == place and isinstance(leaf.value, str))
