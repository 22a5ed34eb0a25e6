"""The headline of a page or a comment, and the labels by which it counts each case."""

from collections import Counter

from snapgold.reports import wording
from snapgold.reports.behaviour import behaviour_word
from snapgold.run import STATUSES, CaseResult, Run
from snapgold.text import count

_IN_A_COMPARISON = ("REGRESSION", "fixed", *STATUSES, "flaky")


def labels(run: Run, case: CaseResult) -> list[str]:
    """The first is the one that every case has just one of. A filter on any of them finds what the headline counts."""
    if wording.since_base(run):
        return [wording.status_word(run, case)]
    marks = {
        behaviour_word(case): behaviour_word(case),
        "flaky": case.flaky,
        "unchecked": case.unchecked,
        "shifted": case.shifted,
    }
    return [wording.outcome(case) or case.status, *(word for word, applies in marks.items() if applies)]


def standing(run: Run, case: CaseResult) -> str:
    """Its status and how it behaves, such as "stale, changed" or "flaky, unclear"."""
    words = (wording.status_word(run, case), "" if wording.since_base(run) else behaviour_word(case))
    return ", ".join(dict.fromkeys(filter(None, words)))


def headline(run: Run) -> str:
    """A comparison is counted by what it found, since the status of a case that it fixed is only `pass`."""
    if run.command != "compare" or not run.cases:
        return wording.summary_line(run)
    times = Counter(label for case in run.cases for label in labels(run, case))
    parts = [f"{times[word]:,} {word}" for word in _IN_A_COMPARISON if times[word]]
    return f"{count(len(run.cases), 'case')}: {', '.join(parts)}"
