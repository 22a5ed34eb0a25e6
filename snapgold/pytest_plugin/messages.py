"""What the plugin prints. It has no colour, because the same text goes into JUnit reports."""

from collections.abc import Iterable, Sequence

import pytest

from snapgold.errors import SnapgoldError
from snapgold.run import PYTEST_SUITE, CaseResult, Run
from snapgold.text import and_more, count, one_line, visible

_MOST_LISTED = 10
_BEHAVIOURS = {
    "same": "it behaves as before",
    "changed": "its behaviour changed",
    "unclear": "whether its behaviour changed is unclear",
}
_MEANINGS = {
    "same": "it is only reworded",
    "changed": "it changed in meaning",
    "unclear": "whether its meaning changed is unclear",
}


def plain(lines: Iterable[str]) -> str:
    from snapgold.reports.github.actions_log import defuse

    return defuse(visible("\n".join(lines)))


def as_failure(error: SnapgoldError, traceback: bool = True) -> BaseException:
    return pytest.fail.Exception(plain([str(error)]), pytrace=traceback)


def in_brief(result: CaseResult) -> list[str]:
    """What stands after `assert`."""
    first, *others = map(one_line, result.reasons or ["it could not be judged"])
    return [plain([line]) for line in (f"output == golden ({result.status}: {first})", *others, *_behaviour(result))]


def _behaviour(result: CaseResult) -> list[str]:
    if result.meaning:
        return [_MEANINGS[result.meaning]]
    return [_BEHAVIOURS[result.behaviour]] if result.behaviour else []


def in_full(result: CaseResult, run: Run) -> str:
    """The similarity, the reasons, and how the prompt and the output changed."""
    from click import unstyle

    from snapgold.reports.terminal.diff import case_lines

    return plain(map(unstyle, case_lines(run, result)))


def of_suite_case(result: CaseResult, run: Run) -> str:
    findings = run.reasons if result.shifted or not result.replies else []
    reason = next(iter([*result.reasons, *findings]), "")
    return f"{plain([one_line(f'{result.status}: {reason}')])}\n\n" + "\n".join(
        [in_full(result, run), *(plain([finding]) for finding in findings)]
    )


def summary(runs: Sequence[Run]) -> list[str]:
    """The notes that no failure shows, and the way to approve."""
    cases = list({case.name: case for run in runs for case in run.cases}.values())
    notes = list(dict.fromkeys(note for run in runs for note in (*run.warnings, *run.notes)))
    if not (
        notes
        or any(
            case.status != "pass" or case.meaning or case.notes or case.unchecked or case.unprotected for case in cases
        )
    ):
        return []
    from snapgold.reports import wording
    from snapgold.reports.behaviour import behaves_as_before, lead_lines

    notes = wording.grouped_notes(Run("", "pytest", "", notes=notes, cases=cases))
    notes += [
        f"{c.name}: {reason}" for c in cases if (c.suite, c.status) == (PYTEST_SUITE, "known") for reason in c.reasons
    ]
    changed = [f"{case.name}: {case.reasons[0]}" for case in cases if case.meaning == "changed" and case.reasons]
    lines = [
        *lead_lines(Run("", "pytest", "", cases=cases)),
        *_listed([f"changed in meaning: {line}" for line in changed]),
        *_listed([f"note: {note}" for note in notes]),
    ]
    if unprotected := [case for case in cases if case.unprotected]:
        lines.append(plain([f"{count(len(unprotected), 'case')} not protected: {wording.some_names(unprotected)}"]))
    waiting = [case for case in cases if case.replies and case.needs_decision and not case.is_faulty]
    if any(case.is_reworded for case in cases):
        lines.append("To approve those that are only reworded or behave as before: snapgold update --reworded")
    elif any(map(behaves_as_before, cases)):
        lines.append("To approve the new prompt for those that behave as before: snapgold update --unchanged")
    if waiting:
        lines.append(f"{count(len(waiting), 'output')} to approve. Next: snapgold diff, then snapgold review or update")
    if any(case.is_faulty and case.broken for case in cases):
        lines.append("An output that breaks a check is never recorded. To accept it: snapgold update --force")
    return lines


def unused(ids: Sequence[str], removed: bool) -> list[str]:
    goldens = count(len(ids), "unused golden")
    heading = f"Removed {goldens}:" if removed else f"{goldens}, which pytest --snapshot-update removes:"
    return [heading, *(f"  {line}" for line in _listed(ids))]


def _listed(lines: Sequence[str]) -> list[str]:
    return [plain([one_line(line)]) for line in (*lines[:_MOST_LISTED], *and_more(len(lines) - _MOST_LISTED))]
