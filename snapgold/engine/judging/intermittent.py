"""Checks that break only now and then.

Such an output makes its case `fail`, and that is all that it should do. As evidence of drift it would have more of the
suite drawn, which would only turn up more of the same.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from snapgold.engine.judging.attempts import Attempt
from snapgold.reasons import Reason

# How many outputs tell a check that breaks now and then from one that breaks as a rule, and how many if those do not.
_FIRST_LOOK, _SECOND_LOOK = 3, 5


class BreaksNowAndThen(Reason, frozen=True):
    """A finding about the run. `outputs` are those of all the cases that have the check, and mostly meet it."""

    label: str
    times: int
    outputs: int


def outputs_wanted(attempt: Attempt) -> int:
    """How many outputs a failing case needs before it is compared. 0 if it has them, or can get no more."""
    if attempt.end or attempt.flawed or not (attempt.failing and attempt.breaking_anew):
        return 0
    return look if len(attempt.draws) < (look := _look(attempt)) else 0


def to_compare(attempt: Attempt) -> Sequence[int]:
    """The indexes of the draws that count as evidence of drift. Later draws only ever add to them."""
    breaking, looked_at = attempt.breaking_anew, min(_look(attempt), len(attempt.draws))
    if not breaking or 2 * sum(at < looked_at for at in breaking) >= looked_at:
        return range(len(attempt.draws))
    return [at for at in range(len(attempt.draws)) if at not in breaking]


def _look(attempt: Attempt) -> int:
    in_doubt = sum(at < _FIRST_LOOK for at in attempt.breaking_anew) == _FIRST_LOOK - 1 < len(attempt.draws)
    return _SECOND_LOOK if in_doubt else _FIRST_LOOK


def findings(attempts: Sequence[Attempt]) -> Iterator[BreaksNowAndThen]:
    """One for each check that fails a case only now and then. A case alone says that by itself."""
    failing = (each for each in attempts if each.fails_now_and_then)
    for label in {
        label: None for each in failing for at in each.breaking_anew for label in each.draws[at].checked.broken
    }:
        counts: Counter[str] = Counter()
        for attempt in attempts:
            draws = (*attempt.aside, *attempt.draws)
            times = sum(label in draw.checked.broken for draw in draws)
            if 2 * times < len(draws) and any(each.label == label for each in attempt.planned.case.contracts):
                counts.update(cases=1, times=times, outputs=len(draws))
        if counts["cases"] > 1 and counts["times"]:
            yield BreaksNowAndThen(label, counts["times"], counts["outputs"])
