"""What an answer comes down to, after whatever reasoning."""

import re
from collections.abc import Hashable, Iterator, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, by_place
from snapgold.features.numbers import quantities_in
from snapgold.features.parts import Parts
from snapgold.reading.passage import Passage, Run

_YES_OR_NO = frozenset(["yes", "no", "true", "false"])
# How near the end a final answer stands, and how long it is at most, in terms.
_CLOSING_TERMS, _ANSWER_TERMS = 25, 3
_OPENERS, _CLOSERS = frozenset(":=([{>："), frozenset(")]}<.,\n。")
_TAG = re.compile(r"[^\W\d]\w*")


class Answer(Family):
    """A yes or no at either end, the last number, and a short value that is set off near the end.

    The word that introduces such a value is its place, so the samples teach where a suite gives its answer:
    Answer("C"), Verdict: guilty, \\boxed{12} or <label>spam</label>.
    """

    name = "answer"
    moves = telling = ("swap", "loss")
    firm = True

    def read(self, parts: Parts) -> Features:
        return by_place((place, value) for place, value, _ in _answers(parts))

    def subject(self, place: Place, value: str) -> Hashable:
        return place

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        went, came = _quoted(before[:1], change.place), _quoted(after, change.place)
        is_number = change.place[1:] == ("last number",)
        return became(change.place, "last number" if is_number else "answer", went, came, "" if is_number else '"')

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        (answer,) = _quoted([parts], place)[:1]
        return f"the last number {answer}" if place[1:] == ("last number",) else f'the answer "{answer}"'


def _answers(parts: Parts) -> Iterator[tuple[Place, str, Run]]:
    prose = parts.prose.get("")
    if prose is None or len(terms := prose.folded) < 3:
        return
    last = len(terms) - 2 - (not terms[-2][0].isalnum())
    for edge, at in (("opening", 1), ("closing", last)):
        if terms[at] in _YES_OR_NO:
            yield ("", edge), terms[at], (at, at + 1)
    for each in quantities_in(parts)[""][-1:]:
        if len(terms) - each.end <= _CLOSING_TERMS:
            yield ("", "last number"), each.number, (each.start, each.end)
    if not _OPENERS.isdisjoint(prose.vocabulary):
        yield from _set_off(prose)


def _set_off(prose: Passage) -> Iterator[tuple[Place, str, Run]]:
    terms = prose.folded
    for at in range(max(1, len(terms) - _CLOSING_TERMS), len(terms) - 2):
        if terms[at] in _OPENERS and _TAG.fullmatch(terms[at - 1]) and (terms[at] != ">" or terms[at - 2] == "<"):
            start = at + 1 + (terms[at + 1] == "\n")
            ends = (
                end
                for end in range(start + 1, start + _ANSWER_TERMS + 1)
                if _CLOSERS.intersection(terms[end : end + 1])
            )
            if (end := next(ends, None)) and _OPENERS.isdisjoint(terms[start:end]):
                yield ("", "after", terms[at - 1], terms[at]), " ".join(terms[start:end]), (start, end)


def _quoted(side: Side, place: Place) -> list[str]:
    return [parts.prose[""].quote(*run) for parts in side for at, _, run in _answers(parts) if at == place]
