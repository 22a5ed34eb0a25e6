"""What an `update` did, as terminal lines."""

from collections.abc import Iterator, Sequence

from click import style

from snapgold.engine.approval.outcome import Update
from snapgold.reports import advice, wording
from snapgold.reports.behaviour import is_intermittent, meaning_line
from snapgold.reports.terminal.diff import case_lines, effects
from snapgold.reports.terminal.prompt import divider
from snapgold.reports.terminal.results import case_list, label, more_lines, note_lines, paragraphs, step_lines
from snapgold.reports.terminal.rows import View
from snapgold.run import PYTEST_SUITE, CaseResult
from snapgold.text import count, one_line

_MOST_CASES = 25
_FOR_A_LOG = View()


def update_lines(
    update: Update, verbose: bool = False, source: Sequence[str] = (), view: View = _FOR_A_LOG
) -> list[str]:
    run, shown = update.run, {case.name for case in update.shown}
    counts = {
        "approved": update.approved,
        "refused": update.refused,
        "without a reply": update.unanswered,
        "still waiting": update.waiting,
        "unchanged": update.unchanged,
    }
    tally = ", ".join(f"{len(cases):,} {word}" for word, cases in counts.items() if cases or word == "approved")
    seen = f"{update.seen_before:,} as shown before, " if update.seen_before else ""
    return paragraphs(
        [style(meaning_line(run.cases), bold=True)] if meaning_line(run.cases) else [],
        [style(one_line(reason), bold=True) for reason in run.reasons],
        case_list(update.refused, verbose, "refused"),
        case_list(update.unanswered, verbose, "no reply"),
        *_replaced(update, verbose, view),
        _approved(update, verbose),
        *_shown(update, view),
        case_list(wording.worst_first(case for case in update.waiting if case.name not in shown), verbose),
        note_lines(run.notes, verbose),
        [
            f"{style(tally, bold=True)}  {style(f'({seen}{wording.spend_line(run.spend)})', dim=True)}",
            *step_lines(next_steps(update, source)),
        ],
    )


def _replaced(update: Update, verbose: bool, view: View) -> Iterator[list[str]]:
    if cases := wording.worst_first(update.replaced_unseen):
        listed = cases if verbose else cases[:_MOST_CASES]
        yield [divider(f"What changed in {count(len(cases), 'golden')}", view)]
        yield from effects(update.run, listed, view)
        yield more_lines(len(cases) - len(listed), "golden", "`git diff` shows all")


def _shown(update: Update, view: View) -> Iterator[list[str]]:
    """None is left out, since the next update takes them all as seen."""
    if cases := wording.worst_first(update.shown):
        by_samples = [case for case in cases if any(cause.subject == "samples" for cause in case.causes)]
        yield [divider(f"Not approved yet: {count(len(cases), 'change')} that no check has shown", view)]
        yield from effects(update.run, [case for case in cases if case not in by_samples], view)
        yield from (case_lines(update.run, case, view, with_samples=True) for case in by_samples)


def _approved(update: Update, verbose: bool) -> Iterator[str]:
    def line(names: str, why: str) -> str:
        return f"{label('approved', 'green')} {one_line(names)}  {style(why, dim=True)}"

    carried = {case.name for case in update.carried_over}
    recorded = [case for case in update.approved if case.name not in carried]
    listed = recorded if verbose else recorded[:_MOST_CASES]
    yield from (line(case.name, _why_approved(case)) for case in listed)
    yield from more_lines(len(recorded) - len(listed))
    for to_a_prompt, why in ((True, "carried over to the new prompt"), (False, "its golden still holds")):
        cases = [case for case in update.carried_over if bool(case.change) == to_a_prompt]
        if verbose:
            yield from (line(case.name, why) for case in cases)
        elif cases:
            yield line(wording.some_names(cases), why)


def _why_approved(case: CaseResult) -> str:
    why = (
        "only reworded"
        if case.is_reworded
        else case.change
        or ("its suite shifted" if case.shifted else "its facts changed" if case.contradicts_golden else "recorded")
    )
    return f"{why}, with {count(len(case.broken), 'known failure')}" if case.broken else why


def next_steps(update: Update, source: Sequence[str]) -> list[tuple[str, str]]:
    """`source` is the `--from` and `--run` that were given. Without them, an approval could take other outputs."""
    run = update.run
    steps = advice.steps_for_failures("check" if source else "update", run, update.refused, source)
    if update.run_is_gone:
        steps.append((advice.command_line("diff", run), "see the outputs that wait now"))
    # Only a check shows new outputs before they are approved.
    unseen = [
        *(case for case in update.refused if not is_intermittent(case)),
        *(case for case in update.waiting if not case.replies),
    ]
    if unseen := [case for case in (*unseen, *(update.unanswered if source else ())) if case.suite != PYTEST_SUITE]:
        steps.append((advice.command_for("check", run, unseen), "get new outputs, and read them before you approve"))
    if unsettled := [case for case in update.unanswered if case.is_unsettled]:
        steps.append(
            (advice.command_for("update", run, unsettled, *source, "--force"), "approve these, if they are meant")
        )
    if len(unsettled) < len(update.unanswered) and not source:
        steps.append((advice.command_line("update", run, *update.limited_by), "try again; the replies so far are kept"))
    if any(case.replies for case in update.waiting):
        if "--from" not in source:
            steps.append((advice.command_line("review", run), "decide on the rest, case by case"))
        steps.append(
            (
                advice.command_line("update", run, *source),
                "approve what is shown above" if update.shown else "approve the rest",
            )
        )
    if update.approved:
        steps.append(("git status", "review the goldens and commit them"))
    return steps
