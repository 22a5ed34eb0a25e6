"""Which versions of a prompt to try. A search yields what it wants tried, and is told whether the outputs changed.

Searching claims nothing, so it goes by a few outputs and a mere suspicion. What it finds is then put to the proof.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import NamedTuple, TypeVar

# More causes than this mean that the case reacts to almost any edit, and naming them all would only cost money.
MOST_CAUSES = 3
MOST_EDITS_TOGETHER = 3


class Ask(NamedTuple):
    # The numbers of the edits to apply, or of the sentences to delete.
    chosen: frozenset[int]
    # How many outputs to look at. None asks for a proof, with as many as that takes.
    outputs: int | None


_Found = TypeVar("_Found")
_Subject = TypeVar("_Subject")
Search = Generator[Ask, bool, _Found]


def follow(
    searches: Mapping[_Subject, Search[_Found]], try_out: Callable[[dict[_Subject, Ask]], Mapping[_Subject, bool]]
) -> dict[_Subject, _Found]:
    """Runs searches side by side, so that their calls can be too. One that `try_out` does not answer is given up.

    A proof waits until every search wants one. They are then judged together, and share one rate of false alarms.
    """
    asks: dict[_Subject, Ask] = {}
    found: dict[_Subject, _Found] = {}

    def advance(subject: _Subject, changed: bool | None) -> None:
        try:
            asks[subject] = next(searches[subject]) if changed is None else searches[subject].send(changed)
        except StopIteration as end:
            found[subject] = end.value

    for subject in searches:
        advance(subject, None)
    while asks:
        due = {subject: ask for subject, ask in asks.items() if ask.outputs} or dict(asks)
        for subject in due:
            del asks[subject]
        for subject, changed in try_out(due).items():
            advance(subject, changed)
    return found


class Causes(NamedTuple):
    # The edits of one cause change the outputs only together.
    found: tuple[frozenset[int], ...] = ()
    # The outputs differ from the golden even with no edit applied.
    without_edits: bool = False
    # The edits that are left seem to change the outputs as well.
    more: bool = False


def causes_among(edits: Sequence[int]) -> Search[Causes]:
    """For outputs that are known to change when all of `edits` are applied."""
    if (yield Ask(frozenset(), 2)) and (yield Ask(frozenset(), None)):
        return Causes(without_edits=True)
    found: list[frozenset[int]] = []
    left = list(edits)
    while left and (not found or (yield Ask(frozenset(left), 3))):
        if len(found) == MOST_CAUSES:
            return Causes(tuple(found), more=True)
        # One odd output can send the quick search the wrong way, so a slower one gets a second try.
        cause = (yield from _cause_among(left, outputs=1)) or (yield from _cause_among(left, outputs=3))
        if not cause:
            return Causes(tuple(found), more=bool(found))
        found.append(cause)
        left = [edit for edit in left if edit not in cause]
    return Causes(tuple(found))


def _cause_among(edits: Sequence[int], outputs: int) -> Search[frozenset[int] | None]:
    """The edit at which the outputs first change is needed. If it is not enough, its partner comes before it."""
    needed: frozenset[int] = frozenset()
    while edits and len(needed) < MOST_EDITS_TOGETHER:
        too_few, enough = 0, len(edits)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            if (yield Ask(needed.union(edits[:middle]), outputs)):
                enough = middle
            else:
                too_few = middle
        needed, edits = needed | {edits[too_few]}, edits[:too_few]
        if (yield Ask(needed, 2)) and (yield Ask(needed, None)):
            return needed
    return None


def suspects_among(sentences: Sequence[int], likely: Sequence[int]) -> Search[list[int]]:
    """The sentences whose deletion seems to change one case. The `likely` ones did so for other cases."""
    suspects = []
    for sentence in likely:
        suspects += yield from _suspects_in([sentence])
    rest = [sentence for sentence in sentences if sentence not in likely]
    if rest and (yield Ask(frozenset(rest), 2)):
        suspects += yield from _suspects_in(rest)
    return suspects


def _suspects_in(group: Sequence[int]) -> Search[list[int]]:
    """For a group that is thought to hold one."""
    if len(group) == 1:
        return list(group) if (yield Ask(frozenset(group), 2)) else []
    first, second = group[: len(group) // 2], group[len(group) // 2 :]
    if not (yield Ask(frozenset(first), 1)):
        return (yield from _suspects_in(second))
    suspects = yield from _suspects_in(first)
    if (yield Ask(frozenset(second), 1)):
        suspects += yield from _suspects_in(second)
    return suspects
