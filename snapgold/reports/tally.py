"""The labels by which a page or a comment counts and shows each case."""

from snapgold.reports import wording
from snapgold.reports.behaviour import behaviour_word
from snapgold.run import CaseResult, Run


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


def verdict_word(run: Run) -> str:
    """An offline run that found nothing wrong has not passed the cases that it could not look at."""
    if run.verdict != "pass" or not run.flags.offline:
        return run.verdict.upper()
    left_out = sum(any(cause.kind == "skipped" for cause in case.causes) for case in run.cases)
    return "PASS" if not left_out else "NOT CHECKED" if left_out == len(run.cases) else "PARTLY CHECKED"
