"""Searches over versions of a prompt. Each yields what it wants tried, and is told how the outputs differ."""

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from snapgold.questions.signs import Signs


class Probe(NamedTuple):
    # The numbers of the edits to apply, or of the sentences to delete.
    chosen: frozenset[int]
    # How many outputs to look at. Those of an earlier ask for the same version count, and are not drawn again.
    outputs: int = 1


_Found = TypeVar("_Found")
_Subject = TypeVar("_Subject")
Search = Generator[Probe, Sequence[Signs], _Found]


def follow(
    searches: Mapping[_Subject, Search[_Found]],
    try_out: Callable[[dict[_Subject, Probe]], Mapping[_Subject, Sequence[Signs]]],
) -> dict[_Subject, _Found]:
    """Runs searches side by side, so that their calls can be too. One that `try_out` does not answer is given up."""
    asks: dict[_Subject, Probe] = {}
    found: dict[_Subject, _Found] = {}

    def advance(subject: _Subject, seen: Sequence[Signs] | None) -> None:
        try:
            asks[subject] = next(searches[subject]) if seen is None else searches[subject].send(seen)
        except StopIteration as end:
            found[subject] = end.value

    for subject in searches:
        advance(subject, None)
    while asks:
        answers = try_out(dict(asks))
        asks.clear()
        for subject, seen in answers.items():
            advance(subject, seen)
    return found
