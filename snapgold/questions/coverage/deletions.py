"""Finds the sentences that one case seems to depend on, by deleting them in groups.

This claims nothing, so it goes by a few outputs and a mere suspicion. What it finds is then put to the proof.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from snapgold.questions.search import Probe, Search
from snapgold.questions.signs import Lead, Topic, shared_by_all

# How many outputs in a row make a suspicion. Words come and go by chance far more often than facts do.
_FOR_SUBSTANCE, _FOR_WORDING = 2, 3


class Suspects(NamedTuple):
    # By the number of each sentence: what seems to change without it.
    leads: dict[int, Lead]
    # The case differs from its golden with nothing deleted, so it would seem to notice everything.
    differs_anyway: bool = False


class Deletions:
    """The searches of all cases. Each saves calls by what the earlier ones have seen."""

    def __init__(self) -> None:
        # By sentence: how many cases seem to depend on it, and how many were searched for it.
        self._missed_by: Counter[int] = Counter()
        self._searched_by: Counter[int] = Counter()
        # The topics that deletions have changed, and those that have differed in some output for no reason.
        self._changing: set[Topic] = set()
        self._wavering: set[Topic] = set()

    def suspects_among(self, sentences: Sequence[int]) -> Search[Suspects]:
        rest = [each for each in sentences if not self._missed_by[each]]
        known = [each for each in sentences if self._missed_by[each]]
        # A group of sentences that many cases depend on would mostly have to be split again.
        common = [each for each in known if 3 * self._missed_by[each] > self._searched_by[each] + 1]
        lead = yield from self._change(rest)
        if lead and (yield from self._change((), careful=True)):
            return Suspects({}, differs_anyway=True)
        leads = (yield from self._within(rest, lead)) if lead and rest else {}
        for group in filter(None, ([each for each in known if each not in common], *([each] for each in common))):
            if lead := (yield from self._change(group)):
                leads |= yield from self._within(group, lead)
        self._searched_by.update(sentences)
        self._missed_by.update(leads.keys())
        self._changing.update(lead.topic for lead in leads.values() if lead.topic.of_substance)
        return Suspects(leads)

    def _within(self, group: Sequence[int], lead: Lead) -> Search[dict[int, Lead]]:
        """For a group whose deletion is thought to bring `lead` about."""
        if len(group) == 1:
            own = yield from self._change(group, careful=not self._missed_by[group[0]])
            return {group[0]: own} if own else {}
        first, second = group[: len(group) // 2], group[len(group) // 2 :]
        if not (in_first := (yield from self._change(first, lead))):
            return (yield from self._within(second, lead))
        leads = yield from self._within(first, in_first)
        if in_second := (yield from self._change(second, lead)):
            leads |= yield from self._within(second, in_second)
        return leads

    def _change(
        self, deleted: Sequence[int], expected: Lead | None = None, careful: bool = False
    ) -> Search[Lead | None]:
        """What the outputs keep showing without those sentences. One output is enough for a familiar change."""
        for outputs in range(1, _FOR_WORDING + 1):
            seen = yield Probe(frozenset(deleted), outputs)
            if expected and expected.shows_in(seen[0]):
                return expected
            if not (leads := shared_by_all(seen)):
                self._wavering.update(*seen)
                return None
            familiar = leads[0].topic in self._changing - self._wavering and not careful
            if familiar or (outputs >= _FOR_SUBSTANCE and leads[0].topic.of_substance):
                break
        return leads[0]
