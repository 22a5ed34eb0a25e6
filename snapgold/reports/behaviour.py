"""What every report says the same way about how stale cases behave under their new prompt."""

from collections import Counter

from snapgold.run import Behaviour, CaseResult, Run


def behaves_as_before(case: CaseResult) -> bool:
    return case.status == "stale" and case.behaviour == "same"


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
