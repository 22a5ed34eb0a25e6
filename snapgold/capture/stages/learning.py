"""Learns what is fixed in a prompt, and what is filled in.

Text that is taken for fixed by mistake makes a case stale, which a person sees. The other mistake would hide an edit.
So text is fixed unless something shows otherwise: it differs between runs, or the code has a hole for it.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from snapgold.capture.stages.source import Hole, ProjectSource, words_of
from snapgold.capture.stages.text import PLACEHOLDER, PROSE, REPLY, SLOT, Sighting, Unit, units_of
from snapgold.records import Templates

# The prompts of one run of the code.
Sightings = Sequence[Sighting]

_INTRODUCES = re.compile(r"[:：]$|^<\w[^<>]*>$|^#+ |^[-=`\"]{3}")
_ALIKE = 0.6
_TOKEN = re.compile(r"\s+|[^\s\"',;]+|.")


class Peers(NamedTuple):
    """The run that a prompt belongs to, the other runs of its case, and runs of other cases."""

    own: Sightings
    samples: Sequence[Sightings]
    cases: Sequence[Sightings]


class Approved(NamedTuple):
    """The template that the prompt had before, all that its slots were filled with, and today's fills if it fits."""

    template: Templates
    given: str
    fills: str = ""


class _Twin(NamedTuple):
    """The same stage in another run, and the units of all the prompts of that run."""

    sighting: Sighting
    units: frozenset[str]


def learn(sighting: Sighting, peers: Peers, source: ProjectSource, approved: Approved | None = None) -> Templates:
    samples, cases = (list(_twins(sighting, peers.own, runs)) for runs in (peers.samples, peers.cases))
    return {part: _Part(sighting, part, samples, cases, source).template(approved) for part in sighting.marked}


def _twins(sighting: Sighting, own: Sightings, runs: Sequence[Sightings]) -> Iterator[_Twin]:
    """Two prompts are one stage if each is the most like the other in its run."""
    for run in filter(None, runs):
        twin = max(run, key=lambda other: _shared(sighting, other))
        if 0 < _shared(sighting, twin) >= max(_shared(each, twin) for each in own):
            yield _Twin(twin, frozenset().union(*(each.unit_texts for each in run)))


def _shared(first: Sighting, second: Sighting) -> int:
    tools = [[tool.name for tool in each.prompt.request.tools] for each in (first, second)]
    if tools[0] != tools[1]:
        return 0
    shared = first.unit_texts & second.unit_texts
    # Prompts that differ only by an id in their one sentence share no whole unit.
    return sum(map(len, shared)) + (words_of(_opening(first))[:3] == words_of(_opening(second))[:3])


def _opening(sighting: Sighting) -> str:
    return next(iter(sighting.marked.values()), "")[:80]


class _Part:
    """The system prompt, the user's turns, the tools or the schema of one prompt."""

    def __init__(
        self, sighting: Sighting, name: str, samples: list[_Twin], cases: list[_Twin], source: ProjectSource
    ) -> None:
        self._sighting, self._name, self._source = sighting, name, source
        self._samples, self._cases = samples, cases
        self._text, self._units = sighting.marked[name], sighting.units[name]
        twins = (*samples, *cases)
        self._varying = {at for at, unit in enumerate(self._units) if any(unit.text not in t.units for t in twins)}

    def template(self, approved: Approved | None) -> str:
        filled: set[int] = set()
        if self._name in PROSE:
            filled = {*self._in_holes(), *filter(self._is_filled, range(len(self._units)))}
            filled.update(self._in_approved_slots(approved) if approved else ())
            filled = self._joined({at for at in filled if not self._is_case_value(at)})
        text, done = "", 0
        for is_filled, group in groupby(enumerate(self._units), lambda pair: pair[0] in filled):
            units = [unit for _, unit in group]
            for unit in [self._slot(units)] if is_filled else units:
                text += self._text[done : unit.start] + (SLOT if is_filled else self._with_word_slots(unit, approved))
                done = unit.end
        return text + self._text[done:]

    def _slot(self, units: Sequence[Unit]) -> Unit:
        head, tail = self._source.head_before_a_hole(units[0].text), self._source.tail_after_a_hole(units[-1].text)
        start, end = units[0].start + len(head), units[-1].end - len(tail)
        return Unit(SLOT, start, end) if start < end else Unit(SLOT, units[0].start, units[-1].end)

    def _is_case_value(self, at: int) -> bool:
        text = self._units[at].text
        return text != REPLY and not words_of(PLACEHOLDER.sub("", text)) and bool(PLACEHOLDER.search(text))

    def _is_filled(self, at: int) -> bool:
        """By what other runs show. In a system prompt it takes a label too, since agents differ by their own rules."""
        text = self._units[at].text
        if PLACEHOLDER.search(text):
            return False
        is_quoted = len(words_of(text)) > 2 and any(text.lower() in reply.lower() for reply in self._sighting.replies)
        if self._source.has_in_code(text):
            return False
        if is_quoted or self._source.is_of_a_document_in(text, self._text):
            return True
        if at not in self._varying:
            return False
        start = next(first for first in range(at, -1, -1) if first - 1 not in self._varying)
        label = self._units[start - 1].text if start else ""
        if label and self._source.has(f"{label} {self._units[start].text}"):
            return False
        has_fixed_text = any(
            not PLACEHOLDER.fullmatch(each) and all(each in twin.units for twin in (*self._samples, *self._cases))
            for each in self._sighting.unit_texts
        )
        if not (_INTRODUCES.search(label) or (self._name == "prompt" and has_fixed_text)):
            return False
        # One sentence with a name or an id in it is no document, and its other words are the prompt's own.
        return start != at or at + 1 in self._varying or not any(self._like(text, (*self._samples, *self._cases)))

    def _like(self, text: str, twins: Sequence[_Twin]) -> Iterator[str]:
        for twin in (each for each in twins if text not in each.units):
            others = (unit.text for unit in twin.sighting.units.get(self._name, ()))
            yield from (other for other in others if other not in self._sighting.unit_texts and _are_alike(text, other))

    def _with_word_slots(self, unit: Unit, approved: Approved | None) -> str:
        """An id or a time that is new in every run."""
        before = units_of(approved.template.get(self._name, ""), self._name in PROSE) if approved else []
        slotted = [each.text for each in before if SLOT in each.text != SLOT and _are_alike(unit.text, each.text)]
        others = list(self._like(unit.text, self._samples))
        if not (others or slotted) or self._source.has_in_code(unit.text):
            return unit.text
        tokens = _tokens(unit.text)
        differing = {at for other in others for at, _ in _differences(tokens, _tokens(other))}
        differing |= {at for other in slotted for at, was in _differences(tokens, _tokens(other)) if was == [SLOT]}
        text = "".join(SLOT if at in differing else token for at, token in enumerate(tokens))
        return re.sub(rf"{re.escape(SLOT)}(?:\s*{re.escape(SLOT)})+", SLOT, text)

    def _in_approved_slots(self, approved: Approved) -> Iterator[int]:
        """What stands where a slot was stays filled in, unless it shows itself as a new instruction."""
        before = [unit.text for unit in units_of(approved.template.get(self._name, ""))]
        if SLOT not in before:
            return
        texts = [unit.text for unit in self._units]
        given, fills = ({unit.text for unit in units_of(text)} for text in (approved.given, approved.fills))
        inside = {at for at, text in enumerate(texts) if text in fills or (text in given and text not in before)}
        for tag, old_start, old_end, start, end in SequenceMatcher(None, before, texts, False).get_opcodes():
            if tag == "replace" and SLOT in (gone := before[old_start:old_end]) and not fills:
                edited = [fixed for fixed in gone if fixed != SLOT]
                edges = {start if gone[0] != SLOT else None, end - 1 if gone[-1] != SLOT else None}
                inside |= {
                    at
                    for at in range(start, end)
                    if at not in edges and not any(_are_alike(texts[at], e) for e in edited)
                }
        # Text that came to every case, while their own documents stayed, was added to the prompt.
        only_grew = bool(self._cases and inside & self._varying) and given <= {*texts}
        for at in inside:
            is_instruction = (only_grew and at not in self._varying) or self._source.has_in_code(texts[at])
            if texts[at] in given or not is_instruction:
                yield at

    def _in_holes(self) -> Iterator[int]:
        words = [words_of(unit.text) for unit in self._units]
        for start in range(len(words)):
            if start and not words[start - 1]:
                continue
            before = tuple(word for each in words[max(0, start - 4) : start] for word in each)
            holes = self._source.holes_after(before)
            if found := [(end, hole) for hole in holes if (end := self._end_of(hole, start, words)) is not None]:
                end, hole = min(found, key=lambda each: (not each[1].after, each[0], not each[1].takes_material))
                yield from self._filled_in_hole(hole, [at for at in range(start, end) if words[at]])

    def _end_of(self, hole: Hole, start: int, words: Sequence[tuple[str, ...]]) -> int | None:
        if not hole.after:
            return next((at for at in range(start, len(words)) if self._is_case_value(at)), len(words))
        for at in range(start, len(words)):
            if words[at][:1] == hole.after[:1]:
                following = tuple(word for each in words[at : at + 4] for word in each)
                if following[: len(hole.after)] == hole.after:
                    return at
        return None

    def _filled_in_hole(self, hole: Hole, inside: list[int]) -> list[int]:
        is_labelled = bool(hole.before and inside and _INTRODUCES.search(self._units[inside[0] - 1].text))
        varies = any(at in self._varying and not PLACEHOLDER.search(self._units[at].text) for at in inside)
        is_between = bool(hole.before and hole.after)
        if not (hole.takes_material or (varies and (is_labelled or (is_between and self._name == "prompt")))):
            return []
        if not inside or self._is_written_out(hole, inside):
            return []
        if is_between:
            return inside
        # The string begins or ends with this hole, so what lies further out may be another string of the code.
        edge = self._units[inside[0] if hole.before else inside[-1]]

        def belongs(at: int) -> bool:
            unit = self._units[at]
            between = self._text[min(unit.end, edge.end) : max(unit.start, edge.start)]
            if PLACEHOLDER.search(unit.text):
                return False
            if at in self._varying or (hole.before and "\n" not in between):
                return True
            return not self._source.has_in_code(unit.text) and ("\n\n" not in between or self._source.has(unit.text))

        return list(filter(belongs, inside))

    def _is_written_out(self, hole: Hole, inside: list[int]) -> bool:
        """Another string of the code has the same words around its hole, and this prompt's text has none there."""
        first = inside[0] - 1 if hole.before else inside[-1]
        texts = [unit.text for unit in self._units[first : first + 2]]
        return all(map(words_of, texts)) and self._source.has_in_code(" ".join(texts))

    def _joined(self, filled: set[int]) -> set[int]:
        """With what only frames the documents, such as tags and numbers, so that their number may vary."""
        texts = [unit.text for unit in self._units]
        ordered = sorted(filled)
        for left, right in pairwise(ordered):
            between = range(left + 1, right)
            in_one_line = "\n" not in self._text[self._units[left].end : self._units[right].start]
            only_frames = all(
                texts[at] == REPLY or not any(map(str.isalpha, texts[at])) or _is_repeated(texts[at], texts)
                for at in between
            )
            if only_frames or (in_one_line and not any(map(self._is_case_value, between))):
                filled.update(between)
        return filled


def _is_repeated(text: str, texts: Sequence[str]) -> bool:
    frame = re.sub(r"\d+|\"[^\"]*\"", "", text)
    return len(words_of(frame)) <= 3 and sum(re.sub(r"\d+|\"[^\"]*\"", "", each) == frame for each in texts) > 1


def _tokens(text: str) -> list[str]:
    return [
        token
        for at, piece in enumerate(PLACEHOLDER.split(text))
        for token in ([piece] if at % 2 else _TOKEN.findall(piece))
    ]


def _are_alike(first: str, second: str) -> bool:
    from rapidfuzz.distance import Indel

    # All ids and numbers count as one word.
    words = [[re.sub(r".*\d.*", "0", each) for each in _tokens(text) if not each.isspace()] for text in (first, second)]
    return Indel.normalized_similarity(*words) >= _ALIKE


def _differences(tokens: list[str], other: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each index of `tokens` where `other` has something else, and what that is."""
    for tag, start, end, other_start, other_end in SequenceMatcher(None, tokens, other, False).get_opcodes():
        if tag != "equal":
            yield from ((at, other[other_start:other_end]) for at in range(start, end))
