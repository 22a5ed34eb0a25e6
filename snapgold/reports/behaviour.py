"""What every report says the same way about how stale cases behave under their new prompt."""

from collections import Counter
from collections.abc import Sequence

from snapgold.run import Behaviour, CaseResult, Cause, Run
from snapgold.text import count

LACKS_SAMPLES = Cause("stale", "samples")


def behaves_as_before(case: CaseResult) -> bool:
    return case.status == "stale" and case.behaviour == "same"


def can_carry_over(case: CaseResult) -> bool:
    """Whether `update --unchanged` takes it. A golden that lacks samples has to be recorded again."""
    return behaves_as_before(case) and LACKS_SAMPLES not in case.causes


def behaviour_word(case: CaseResult) -> str:
    """What stands beside its status, if anything does."""
    return "as before" if behaves_as_before(case) else case.behaviour or ""


def set_apart(cases: Sequence[CaseResult]) -> tuple[list[CaseResult], list[CaseResult]]:
    """The cases to show one by one, and those to fold because they behave as before. One alone is not folded."""
    as_before = sorted(filter(_is_folded, cases), key=lambda case: (case.suite, case.file, case.line))
    if len(as_before) <= 1:
        return list(cases), []
    return [case for case in cases if not _is_folded(case)], as_before


def _is_folded(case: CaseResult) -> bool:
    """Under `diff --base`, a golden that was renamed or approved with a broken check is news, whatever it says."""
    return behaves_as_before(case) or (
        case.behaviour == "same" and all(each.kind == "approval" for each in case.causes)
    )


def fold_title(as_before: Sequence[CaseResult]) -> str:
    if not all(map(behaves_as_before, as_before)):
        return f"{len(as_before):,} goldens were only reworded or carried over"
    return f"{len(as_before):,} stale cases behave as before"


def unclear_passes(run: Run) -> list[CaseResult]:
    return [case for case in run.cases if case.behaviour == "unclear" and case.status != "stale"]


def unclear_line(run: Run) -> str:
    """For a report that has no summary line to count them."""
    cases = len(unclear_passes(run))
    return f"{count(cases, 'case passes but is', 'cases pass but are')} unclear" if cases else ""


def behaviour_line(run: Run) -> str:
    """Such as "79 stale: 77 behave as before, 2 changed". Empty if no stale case was judged."""
    times = Counter(case.behaviour for case in run.cases if case.status == "stale")
    if run.command == "diff" or times.keys() <= {None}:
        return ""
    words: dict[Behaviour | None, str] = {
        "same": "behaves as before" if times["same"] == 1 else "behave as before",
        "changed": "changed",
        "unclear": "unclear",
        None: "without an output",
    }
    parts = [f"{times[behaviour]:,} {word}" for behaviour, word in words.items() if times[behaviour]]
    return f"{times.total():,} stale: {', '.join(parts)}"
