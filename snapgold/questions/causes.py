"""Finds the edits that bring a change about, by halving.

The change is already proven when this search starts. It only has to recognise that change in other outputs, so it
takes few of them and raises no alarm of its own.
"""

from collections.abc import Collection, Sequence
from math import ceil, log
from typing import NamedTuple

from snapgold.questions.search import Probe, Search
from snapgold.questions.signs import Lead

# More causes than this mean that the case reacts to almost any edit, and naming them all would only cost money.
_MOST_CAUSES = 3
_MOST_EDITS_TOGETHER = 3
# A change that shows in only some outputs is looked for until it would be missed no more often than this.
_MISSED, _MOST_TRIES = 0.05, 6


class Race(NamedTuple):
    """A version shows a change if `hits` of its outputs do before `misses` of them do not."""

    hits: int
    misses: int


_GLANCE, _SECOND_LOOK, _RULING_OUT, _CONFIRMING = Race(1, 1), Race(2, 2), Race(3, 2), Race(3, 3)


class FoundCause(NamedTuple):
    # They change the outputs only together. None of them is needed if the set is empty.
    edits: frozenset[int]
    lead: Lead


class Causes(NamedTuple):
    found: tuple[FoundCause, ...] = ()
    # The edits that are left seem to change the outputs as well.
    more: bool = False


def causes_among(edits: Sequence[int], leads: Sequence[Lead]) -> Search[Causes]:
    """For outputs that show `leads` when all of `edits` are applied."""
    found: list[FoundCause] = []
    while lead := (yield from _shown((), leads, _RULING_OUT)):
        found = found or [FoundCause(frozenset(), lead)]
        # What the approved prompt gives too cannot be laid on an edit.
        leads = [each for each in leads if each.topic != lead.topic]
    left, lead = list(edits), next(iter(leads), None)
    if found and lead:
        lead = yield from _shown(left, leads, _RULING_OUT)
    while left and lead:
        if len(found) == _MOST_CAUSES:
            return Causes(tuple(found), more=True)
        # One odd output can send the quick search the wrong way, so a slower one gets a second try.
        cause = (yield from _cause(left, lead, _GLANCE)) or (yield from _cause(left, lead, _SECOND_LOOK))
        if not cause:
            return Causes(tuple(found), more=bool(found))
        found.append(FoundCause(cause, lead))
        left = [edit for edit in left if edit not in cause]
        lead = yield from _shown(left, leads, _RULING_OUT)
    return Causes(tuple(found))


def _cause(edits: Sequence[int], lead: Lead, race: Race) -> Search[frozenset[int] | None]:
    """The edit at which the outputs first change is needed. If it is not enough, its partner comes before it."""
    needed: list[int] = []
    while edits and len(needed) < _MOST_EDITS_TOGETHER:
        too_few, enough = 0, len(edits)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            if (yield from _shown([*needed, *edits[:middle]], [lead], race)):
                enough = middle
            else:
                too_few = middle
        needed, edits = [*needed, edits[too_few]], edits[:too_few]
        if (yield from _shown(needed, [lead], _CONFIRMING)):
            return (yield from _without_bystanders(needed, lead))
    return None


def _without_bystanders(edits: Sequence[int], lead: Lead) -> Search[frozenset[int]]:
    """An output that missed the change by chance makes an edit look needed. The last one found was just shown to be."""
    needed = frozenset(edits)
    for edit in edits[:-1]:
        if (yield from _shown(needed - {edit}, [lead], _CONFIRMING)):
            needed -= {edit}
    return needed


def _shown(edits: Collection[int], leads: Sequence[Lead], race: Race) -> Search[Lead | None]:
    """The first of the leads that those edits bring about."""
    for lead in leads:
        hits, misses, most_misses = 0, 0, race.misses * _tries(lead)
        while hits < race.hits and misses < most_misses:
            seen = yield Probe(frozenset(edits), hits + misses + min(race.hits - hits, most_misses - misses))
            hits = sum(map(lead.shows_in, seen))
            misses = len(seen) - hits
        if hits >= race.hits:
            return lead
    return None


def _tries(lead: Lead) -> int:
    return 1 if lead.rate == 1 else min(_MOST_TRIES, ceil(log(_MISSED) / log(1 - lead.rate)))
