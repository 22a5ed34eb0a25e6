"""Gives causes to the reasons of a saved run from before `causes` existed, when sentences were all there was."""

import re

from snapgold.run import CaseResult, Cause, Run

_SHIFT = re.compile(r"(.+?) shifted as a whole: ")
_OWN_VALUE = re.compile(r"( is missing| is new) \(.*\)$|(?<=similarity) [\d.]+(?= is below )")
_PATH_CHANGE = re.compile(r"(\$\S*): .* -> ")
_LONGEST_READ = 1000


def complete_run(run: Run) -> Run:
    if run.reasons and not run.causes:
        run.causes = tuple(map(_of_run, run.reasons))
    for case in run.cases:
        complete_case(case)
    return run


def complete_case(case: CaseResult) -> None:
    if case.reasons and not case.causes:
        case.causes = tuple(_of_case(reason[:_LONGEST_READ], case) for reason in case.reasons)


def _of_run(reason: str) -> Cause:
    if shift := _SHIFT.match(reason):
        return Cause("shift", shift[1])
    return Cause("pass rate" if reason.startswith("the pass rate fell") else "other")


def _of_case(reason: str, case: CaseResult) -> Cause:
    for label in case.broken:
        if reason.startswith(f"{label}: "):
            return Cause("check", label, topic=f"the check `{label}` breaks")
    gist, path = _OWN_VALUE.sub(r"\1", reason), _PATH_CHANGE.match(reason)
    topic = re.sub(r"\[\d+\]", "[*]", f"{path[1]} changed" if path else gist) if reason.startswith("$") else ""
    return Cause("wording" if " is below " in reason else "other", gist="" if gist == reason else gist, topic=topic)
