"""What every report says the same way about cases that moved, and about stale cases under their new prompt."""

from collections import Counter
from collections.abc import Iterable, Sequence

from snapgold.run import Behaviour, CaseResult, Cause, Meaning, Run
from snapgold.text import count

LACKS_SAMPLES = Cause("stale", "samples")
# In the order in which reports tell them.
MEANINGS: dict[Meaning, str] = {"changed": "changed in meaning", "same": "only reworded", "unclear": "unclear"}
# So few are quickly read, and a fold would only hide them.
_MOST_REWORDED_SHOWN = 3


def behaves_as_before(case: CaseResult) -> bool:
    return case.status == "stale" and case.behaviour == "same"


def can_carry_over(case: CaseResult) -> bool:
    """Whether `update --unchanged` takes it. A golden that lacks samples has to be recorded again."""
    return behaves_as_before(case) and LACKS_SAMPLES not in case.causes


def now_and_then(label: str) -> str:
    """The topic of a check that most outputs of its case meet."""
    return f"the check `{label}` breaks now and then"


def is_intermittent(case: CaseResult) -> bool:
    """Whether it is `fail` only by such checks. A known failure has no topic."""
    broken = [cause for cause in case.causes if cause.kind == "flaw" or (cause.kind == "check" and cause.topic)]
    return bool(broken) and all(cause.topic == now_and_then(cause.subject) for cause in broken)


def behaviour_word(case: CaseResult) -> str:
    """What stands beside its status, if anything does."""
    if case.meaning and (case.meaning != "same" or case.is_reworded):
        return "meaning unclear" if case.meaning == "unclear" else MEANINGS[case.meaning]
    return "as before" if behaves_as_before(case) else case.behaviour or ""


def set_apart(cases: Sequence[CaseResult]) -> tuple[list[CaseResult], list[CaseResult]]:
    """The cases to show one by one, and those to fold because they were only reworded or behave as before."""
    as_before, reworded = list(filter(_is_as_before, cases)), list(filter(_is_only_reworded, cases))
    folded = [*(reworded if len(reworded) > _MOST_REWORDED_SHOWN else ()), *(as_before if len(as_before) > 1 else ())]
    names = {case.name for case in folded}
    folded.sort(key=lambda case: (case.suite, case.file, case.line))
    return [case for case in cases if case.name not in names], folded


def _is_as_before(case: CaseResult) -> bool:
    """Under `diff --base`, a golden that was renamed or approved with a broken check is news, whatever it says."""
    return not case.meaning and (
        behaves_as_before(case) or (case.behaviour == "same" and all(each.kind == "approval" for each in case.causes))
    )


def _is_only_reworded(case: CaseResult) -> bool:
    return case.is_reworded and not any(each.kind in ("check", "error") for each in case.causes)


def fold_title(folded: Sequence[CaseResult]) -> str:
    reworded = sum(case.is_reworded for case in folded)
    as_before = sum(map(behaves_as_before, folded))
    if reworded + as_before < len(folded):
        return f"{len(folded):,} goldens were only reworded or carried over"
    parts = {
        f"{reworded:,} cases were only reworded": reworded,
        f"{as_before:,} stale cases behave as before": as_before,
    }
    return ", and ".join(words for words, cases in parts.items() if cases)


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


def meaning_line(cases: Iterable[CaseResult]) -> str:
    """Such as "150 moved: 10 changed in meaning, 134 only reworded, 6 unclear". Empty if no case moved."""
    times = Counter(case.meaning for case in cases if case.meaning)
    parts = [f"{times[meaning]:,} {words}" for meaning, words in MEANINGS.items() if times[meaning]]
    return f"{times.total():,} moved: {', '.join(parts)}" if parts else ""


def lead_lines(run: Run) -> list[str]:
    """What every report begins with. After "8 only reworded", "8 stale: 8 changed" would only seem to deny it."""
    stale = [case for case in run.cases if case.status == "stale"]
    is_told = all(case.meaning for case in stale) and any(case.is_reworded for case in stale)
    return [line for line in (meaning_line(run.cases), "" if is_told else behaviour_line(run)) if line]
