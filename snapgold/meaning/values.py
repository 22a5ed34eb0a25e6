"""Compares what a program reads: the form of a reply, JSON's keys and values, calls, citations and cells."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from snapgold.features.parts import Leaf, Parts, place_of
from snapgold.meaning.reasons import OF_FORM, Agreement, Difference, Finding, Kind
from snapgold.reading.passage import Passage
from snapgold.reading.tables import cells
from snapgold.scoring.shape import is_refusal
from snapgold.text import to_json

# What one output has at one place, each with its spelling.
Values = Mapping[Any, str]

REFUSAL = "a refusal"
_TYPES = {str: "text", bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "an object"}
_MOST_FIELDS_PAIRED = 12
_USUAL = 0.75


def compare_sets(kind: Kind, stored: Sequence[Values], new: Sequence[Values], place: str = "") -> Iterator[Finding]:
    """A difference is certain if half of the new outputs show it, or a third for one of form."""
    before, after = (Counter(key for values in side for key in values) for side in (stored, new))
    spelled = {key: text for values in (*reversed(new), *reversed(stored)) for key, text in values.items()}
    enough = len(new) / (3 if kind in OF_FORM else 2)
    committed = [key for key, times in before.items() if times == len(stored)]
    went = sorted((key for key in committed if after[key] < len(new)), key=after.__getitem__)
    came = [key for key, _ in after.most_common() if key not in before]
    lacking = sum(any(key not in values for key in went) for values in new)
    adding = sum(any(key in values for key in came) for values in new)
    # Where the samples differ among themselves, one more value is only certain to be news if it has ousted them all.
    is_news = adding >= enough if len(committed) == len(before) else before.keys().isdisjoint(after)
    is_news &= bool(came) and (len(committed) == len(before) or after[came[0]] >= enough)
    if not went:
        went = [key for key, times in before.most_common() if times / len(stored) - after[key] / len(new) > 0.5]
        went = went or (list(before)[:1] if came and not committed else [])
    if not came:
        came = [key for key, times in after.most_common() if times / len(new) - before[key] / len(stored) > 0.5]
    if went or came:
        said = (", ".join(spelled[key] for key in keys[: 1 if kind == "answer" else 3]) for keys in (went, came))
        yield Difference(kind, next(said), next(said), lacking >= enough or is_news, place)
    elif kind not in OF_FORM:
        usual = [key for key, times in before.items() if min(times / len(stored), after[key] / len(new)) >= _USUAL]
        yield from (Agreement(spelled[key], place) for key in usual[:1])


def compare_form(stored: Sequence[Parts], new: Sequence[Parts]) -> Iterator[Finding]:
    yield from _compare("form", _form, stored, new)
    yield from _compare("key", _keys, stored, new)
    yield from _compare("call", _tools, stored, new)
    yield from _compare(
        "value", lambda parts: {each.source: each.source for each in parts.output.citations}, stored, new
    )
    yield from _order(stored, new)


def _compare(
    kind: Kind, read: Callable[[Parts], Values], stored: Sequence[Parts], new: Sequence[Parts]
) -> Iterator[Finding]:
    return compare_sets(kind, list(map(read, stored)), list(map(read, new)))


def _form(parts: Parts) -> Values:
    shape = parts.shape
    traits = {
        REFUSAL: not parts.fields_only and is_refusal(parts.output),
        "JSON": shape.is_json,
        "code": "" in parts.code,
        "in a code fence": shape.fenced,
        "JSON with text before it": shape.before,
        "JSON with text after it": shape.after,
    }
    return {trait: trait for trait, present in traits.items() if present}


def _keys(parts: Parts) -> Values:
    """The keys inside a list's items and a call's arguments are left to `compare_values`: there may be no items."""
    found = {}
    for leaf in parts.leaves:
        for depth, step in enumerate(leaf.location):
            if isinstance(step, int):
                break
            found[leaf.location[: depth + 1]] = place_of("", leaf.location[: depth + 1])
    return found


def _tools(parts: Parts) -> Values:
    """Each call of each tool, so that a second refund counts."""
    times = Counter(call.name for call in parts.calls)
    return {(name, n): f"{name} ({n + 1} times)" if n else name for name in times for n in range(times[name])}


def _order(stored: Sequence[Parts], new: Sequence[Parts]) -> Iterator[Difference]:
    usual = set.intersection(*(parts.successions for parts in stored))
    for first, then in sorted(usual):
        if turned := sum((then, first) in parts.successions for parts in new):
            yield Difference("call", f"{first} before {then}", f"{then} before {first}", 2 * turned >= len(new))


def free_places(outputs: Sequence[Parts], stored: int) -> set[str]:
    """Where the values are text that may be reworded. The first `stored` outputs are the stored samples."""
    free = {leaf.place for parts in outputs for leaf in parts.leaves if _is_free(leaf)}
    phrases: dict[str, set[str]] = {}
    for parts in outputs[:stored]:
        for place, text in parts.texts.items():
            phrases.setdefault(place, set()).add(text)
    with_code = {place for parts in outputs for place in parts.code}
    return free | with_code | {place for place, texts in phrases.items() if len(texts) > 2}


def _is_free(leaf: Leaf) -> bool:
    return isinstance(leaf.value, str) and leaf.label is None


def compare_values(stored: Sequence[Parts], new: Sequence[Parts], free: set[str]) -> Iterator[Finding]:
    old, now = ([_by_place(parts) for parts in side] for side in (stored, new))
    for place in dict.fromkeys(place for output in (*old, *now) for place in output):
        before, after = ([output[place] for output in side if place in output] for side in (old, now))
        if before and after:
            yield from compare_sets("type", list(map(_types, before)), list(map(_types, after)), place)
            yield from (_reordered if place in free else _compare_leaves)(before, after, place)
        elif leaves := (before or after)[0]:
            spelled = _spell(leaves[0].value)
            certain = len(before) == len(old) or 2 * len(after) >= len(now)
            if certain or after:
                yield Difference("value", spelled if before else "", spelled if after else "", certain, place)
    for read in (_pairs, _cells, _citations):
        yield from _rearranged([*map(read, stored)], [*map(read, new)])


def _by_place(parts: Parts) -> dict[str, list[Leaf]]:
    found: dict[str, list[Leaf]] = {}
    for leaf in parts.leaves:
        found.setdefault(leaf.place, []).append(leaf)
    return found


def _types(leaves: list[Leaf]) -> Values:
    return {name: name for leaf in leaves for name in [_TYPES.get(type(leaf.value), "null")]}


def _spell(value: object) -> str:
    return value if isinstance(value, str) and value else to_json(value)


def _compare_leaves(before: list[list[Leaf]], after: list[list[Leaf]], place: str) -> Iterator[Finding]:
    first = before[0][0]
    if first.label is None and all(type(leaf.value) in (int, float) for each in (*before, *after) for leaf in each):
        known = [leaf.value for each in before for leaf in each]
        after = [[_within_margin(leaf, known) for leaf in each] for each in after]
    stored, new = ([[_spell(leaf.value) for leaf in each] for each in side] for side in (before, after))
    if _are_ids(stored) and (len(new) == 1 or _are_ids(new)):
        return
    had, has = ([{value: value for value in each} for each in side] for side in (stored, new))
    for found in compare_sets("value", had, has, place):
        # Two phrases that share a word may be one thing in two wordings. Which of them a program takes is unknown.
        if isinstance(found, Difference) and isinstance(first.value, str) and _overlap(found.went, found.came):
            found = Difference("value", found.went, found.came, False, place)
        yield found
    yield from _reordered(before, after, place)


def _reordered(before: list[list[Leaf]], after: list[list[Leaf]], place: str) -> Iterator[Difference]:
    """The same values in another order, or more or less often. Calls have no order here."""
    arrange = sorted if before[0][0].tool else list
    stored, new = ([arrange([_spell(leaf.value) for leaf in each]) for each in side] for side in (before, after))
    if all(each == stored[0] for each in stored):
        for values in new:
            if values != stored[0] and set(values) == set(stored[0]):
                yield Difference("value", ", ".join(stored[0]), ", ".join(values), False, place)


def _within_margin(leaf: Leaf, known: list[float]) -> Leaf:
    near = (each for each in known if leaf.value - leaf.tolerance <= each <= leaf.value + leaf.tolerance)
    return leaf._replace(value=next(near, leaf.value))


def _are_ids(values: list[list[str]]) -> bool:
    """Long values with digits, which no two outputs share."""
    every = [value for each in values for value in set(each)]
    is_code = all(len(value) >= 8 and any(map(str.isdecimal, value)) for value in every)
    return is_code and len(values) > 1 and len(set(every)) == len(every)


def _overlap(went: str, came: str) -> bool:
    one, other = Passage(went).words, Passage(came).words
    if one == other:
        return True
    differing = one ^ other
    return " " in went + came and bool(one & other) and all(map(str.isalpha, differing)) and ", " not in went + came


def _pairs(parts: Parts) -> dict[str, str]:
    """What goes with what, in one item of a list or one call."""
    records: dict[Hashable, list[Leaf]] = {}
    for leaf in parts.leaves:
        indexes = [depth for depth, step in enumerate(leaf.location) if isinstance(step, int)]
        if indexes and leaf.label:
            records.setdefault((leaf.tool, leaf.location[: indexes[-1] + 1]), []).append(leaf)
    pairs: dict[str, set[str]] = {}
    for leaves in records.values():
        for one, other in combinations(sorted(leaves, key=lambda leaf: leaf.place)[:_MOST_FIELDS_PAIRED], 2):
            pairs.setdefault(f"{other.place} beside {one.label}", set()).add(_spell(other.value))
    return {place: ", ".join(sorted(values)) for place, values in pairs.items()}


def _cells(parts: Parts) -> dict[str, str]:
    return {
        f'row "{cell.row}", column "{cell.heading}"': " ".join(filter(_has_digits, Passage(cell.text).terms))
        or "nothing"
        for cell in cells(parts.text)
    }


def _citations(parts: Parts) -> dict[str, str]:
    sources: dict[str, set[str]] = {}
    for citation in parts.output.citations:
        claim = Passage(citation.claim)
        for term in (term for at, term in enumerate(claim.terms) if _has_digits(term) or claim.is_name(at)):
            sources.setdefault(f'the source of "{term}"', set()).add(citation.source)
    return {place: ", ".join(sorted(each)) for place, each in sources.items()}


def _has_digits(term: str) -> bool:
    return any(map(str.isdecimal, term))


def _rearranged(stored: list[dict[str, str]], new: list[dict[str, str]]) -> Iterator[Difference]:
    """A value that all stored samples have at one place, and that the new outputs have at another."""
    for place, value in stored[0].items():
        if all(each.get(place) == value for each in stored):
            others = [each[place] for each in new if each.get(place, value) != value and value in each.values()]
            if others:
                yield Difference("value", value, others[0], 2 * len(others) >= len(new), place)
