"""Code and SQL: their operators, and the keywords, names and literals around them."""

from collections import Counter
from collections.abc import Iterator, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, by_place, within
from snapgold.features.parts import Parts
from snapgold.reading.code import Code
from snapgold.reading.passage import Passage

# Those of one line can take each other's place.
_KINDS = {
    "comparison": "<|>|<=|>=|=|==|!=|===|!==|like|in",
    "arithmetic": "+|-|*|/|%|//|**|^|+=|-=|*=|/=",
    "logic": "and|or|&&|||",
    "truth": "true|false",
    "join": "join|left join|right join|full join|cross join",
    "direction": "asc|desc",
    "aggregate": "sum|avg|mean|min|max|count|minimum|maximum|any|all",
}
_KIND_OF = {term: kind for kind, terms in _KINDS.items() for term in terms.split("|") if term} | {"||": "logic"}
# Outside SQL, these assign or loop.
_IN_PROGRAMS = frozenset(_KIND_OF) - {"=", "in"}
_IN_PROSE = frozenset(["<", ">", "<=", ">=", "==", "!=", "+", "-"])
_TERMS_QUOTED = 2


class Operators(Family):
    """Each operator by how often it stands there, and by each of its two operands."""

    name = "code"
    reads = ("prose", "code")
    moves = ("in place", "operator swap", "swap", "loss")
    telling = ("in place", "operator swap")

    def read(self, parts: Parts) -> Features:
        return by_place((place, value) for place, value, *_ in _features(parts))

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        if place[1] == "terms":
            return ["swap", "loss"] if went and came else ["loss"] if went else []
        if went and len(place) == 2 and _replacement(place, went, before, after):
            return ["in place", "operator swap"]
        if went and came:
            return ["operator swap"]
        return ["loss"] if went and len(place) == 2 and place[0] in before[0].code else []

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        went, came = _quoted(before[0], change.place, change.went), _quoted(after[0], change.place, change.came)
        if len(change.place) == 2 and (pair := _replacement(change.place, change.went, before, after)):
            went, came = [pair[0]], [pair[1]]
        return became(change.place, "", went[:1], came[:1], "`")

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        if len(place) > 2 or place[0] not in parts.code:
            return ""
        terms = dict.fromkeys(sorted(value.partition(" #")[0] for value in values))
        return f"{', '.join(f'`{term}`' for term in terms)} in the code{within(place)}"


def _features(parts: Parts) -> list[tuple[Place, str, Passage, int]]:
    """Each with the term that it comes from."""
    if _features not in parts.features:
        parts.features[_features] = list(_find_features(parts))
    return parts.features[_features]  # type: ignore[no-any-return]


def _find_features(parts: Parts) -> Iterator[tuple[Place, str, Passage, int]]:
    for where, prose in parts.prose.items():
        times: Counter[str] = Counter()
        for passage in (*parts.code.get(where, ()), prose):
            terms, is_code = passage.folded, isinstance(passage, Code)
            known = (_KIND_OF.keys() if passage.is_sql else _IN_PROGRAMS) if isinstance(passage, Code) else _IN_PROSE
            for at in passage.positions(passage.vocabulary & known):
                term, kind = terms[at], _KIND_OF[terms[at]]
                times[term] += 1
                yield (where, kind), f"{term} #{times[term]}", passage, at
                yield (where, kind, "after", terms[at - 1]), term, passage, at
                yield (where, kind, "before", terms[at + 1]), term, passage, at
            if is_code:
                yield from (((where, "terms"), terms[at], passage, at) for at in passage.positions(passage.words))


def _replacement(place: Place, went: Set[str], before: Side, after: Side) -> tuple[str, str] | None:
    """An operator that is gone, and another that stands between the same operands in most outputs after."""
    gone = {value.partition(" #")[0] for value in went}
    old = {
        (passage.folded[at - 1], passage.folded[at + 1], passage.folded[at]): (passage, at)
        for parts in before
        for passage, at in _of_kind(parts, place)
    }
    was = {key[:2]: where for key, where in old.items() if key[2] in gone}
    pairs = []
    for parts in after:
        for passage, at in _of_kind(parts, place):
            operands = passage.folded[at - 1], passage.folded[at + 1]
            if operands in was and (*operands, passage.folded[at]) not in old:
                pairs.append((was[operands], (passage, at)))
                break
    return (_expression(*pairs[0][0]), _expression(*pairs[0][1])) if 2 * len(pairs) > len(after) else None


def _of_kind(parts: Parts, place: Place) -> list[tuple[Passage, int]]:
    return [(passage, at) for at_place, _, passage, at in _features(parts) if at_place == place]


def _quoted(parts: Parts, place: Place, values: Set[str]) -> list[str]:
    return [
        _expression(passage, at) for here, value, passage, at in _features(parts) if here == place and value in values
    ]


def _expression(passage: Passage, at: int) -> str:
    """A term with those beside it on its line."""
    text, spans = passage.text, passage.spans
    near = range(max(1, at - _TERMS_QUOTED), min(len(spans) - 1, at + _TERMS_QUOTED + 1))
    kept = [each for each in near if "\n" not in text[spans[min(each, at)][0] : spans[max(each, at)][1]]] or [at]
    return passage.quote(kept[0], kept[-1] + 1)
