"""The commands that every report advises next."""

from collections.abc import Iterator, Sequence

from snapgold.reports import shell
from snapgold.reports.behaviour import can_carry_over, is_intermittent
from snapgold.reports.wording import NEEDS_ATTENTION, since_base
from snapgold.run import PYTEST_SUITE, CaseResult, Run
from snapgold.text import count

_MOST_IN_A_COMMAND = 10
_MANY_TIMES = 10


def command_line(name: str, run: Run, *extra: str) -> str:
    """A command that goes on from this run, with the same selection and provider."""
    flags = run.flags
    options = []
    if name in ("update", "check", "review"):
        options += [word for tag in flags.tags for word in ("--tag", tag)]
        options += flags.who_was_asked
    return shell.command(name, flags.selectors, [*options, *extra])


def next_steps(run: Run, after_diff: bool = False, saved_as: str = "", pinned: bool = False) -> list[tuple[str, str]]:
    """Commands, each with what it is for. `saved_as` is the report that the run was read from, if it was.

    `pinned` commands approve this run's outputs or nothing, however much later they are used.
    """
    if since_base(run):
        stale = any(case.status == "stale" for case in run.cases)
        return [(command_line("check", run, "--changed"), "get outputs for the stale goldens")] if stale else []
    if run.command == "screen":
        return [(command_line("check", run), "call the production model anyway")]
    changed = [case for case in run.cases if case.replies and (case.status in NEEDS_ATTENTION or case.needs_decision)]
    steps = []
    if not after_diff and (changed or run.command == "compare"):
        see = shell.command("report", [saved_as, *run.flags.selectors], ["--diff"])
        steps.append((see if saved_as else command_line("diff", run), "see what moved"))
    if run.command == "compare":
        return steps
    unanswered = [case for case in run.cases if not case.replies and case.status in NEEDS_ATTENTION]
    source = ["--from", saved_as] if saved_as else []
    runs = dict.fromkeys(each for case in changed for each in run.ids_behind(case)) if pinned else {}
    source += [word for run_id in runs for word in ("--run", run_id)]
    steps += _ways_to_approve(run, changed, source, was_read=after_diff or bool(saved_as))
    steps += steps_for_failures("check", run, changed, source)
    if run.flags.offline:
        steps += [(command_line("check", run), "get outputs to approve")] if unanswered else []
    elif unsettled := [case for case in run.cases if case.is_unsettled and case.status == "error"]:
        steps.append(
            (command_for("update", run, unsettled, *source, "--force"), "approve these outputs, if they are meant")
        )
    elif unanswered and all((case.source.provider if case.source else "").startswith("replay:") for case in unanswered):
        live = shell.command("check", run.flags.selectors, ["--provider", "anthropic:claude-haiku-5-5"])
        steps.append((live, "ask a live model, as the recording has no answer"))
    elif unanswered or run.unfinished or any(case.status == "error" for case in run.cases):
        steps.append((command_line("check", run, "--resume"), "call only the cases that have no reply yet"))
    return steps


def _ways_to_approve(
    run: Run, changed: Sequence[CaseResult], source: Sequence[str], was_read: bool
) -> Iterator[tuple[str, str]]:
    """First the command that takes only what is the same as before, and then those for the rest."""
    as_before, reworded = sum(map(can_carry_over, changed)), sum(case.is_reworded for case in changed)
    holding = sum(case.still_holds for case in run.cases)
    others = sum(case.needs_decision and not case.is_faulty for case in changed) > as_before + reworded
    if sifted := bool(reworded or (holding and others)):
        cases = count(reworded + as_before + holding, "case that says", "cases that say")
        yield command_line("update", run, *source, "--reworded"), f"approve the {cases} the same as before"
    elif as_before:
        purpose = f"approve the new prompt for the {count(as_before, 'case')} whose behaviour is the same"
        yield command_line("update", run, *source, "--unchanged"), purpose
    elif holding:
        purpose = (
            f"record that {count(holding, 'golden still holds', 'goldens still hold')}, for --changed and --offline"
        )
        yield command_line("update", run, *source, "--unchanged"), purpose
    if others and "--from" not in source:
        yield command_line("review", run), "decide on the rest, case by case" if sifted else "decide case by case"
    # Beside `--reworded`, a plain `update` would approve the very answers that were set apart as changed.
    if others and (was_read or not sifted):
        yield command_line("update", run, *source), "approve the rest too" if sifted else "approve these outputs"


def steps_for_failures(
    name: str, run: Run, cases: Sequence[CaseResult], source: Sequence[str]
) -> list[tuple[str, str]]:
    """`name` is the command that draws again. A known failure would hide a check that only breaks now and then."""
    failing = [case for case in cases if case.is_faulty and case.broken]
    now_and_then = [case for case in failing if is_intermittent(case)]
    # With one output each, a few failures among many cases may be either kind.
    if len(failing) * _MANY_TIMES <= len(run.cases):
        to_retry = [case for case in failing if is_intermittent(case) or len(case.replies) == 1]
    else:
        to_retry = now_and_then
    steps = []
    if to_retry := [case for case in to_retry if case.suite != PYTEST_SUITE and not case.set_aside]:
        steps.append((command_for(name, run, to_retry, "--retries", "2"), "draw again where an output breaks a check"))
    if len(now_and_then) < len(failing):
        others = shell.repeated("--exclude", map(shell.selector_of, now_and_then))
        purpose = "or mend the prompt; this records failed checks as known"
        steps.append((command_line("update", run, *others, *source, "--force"), purpose))
    return steps


def command_for(name: str, run: Run, cases: Sequence[CaseResult], *extra: str) -> str:
    """A command for just these cases if they are few, and else for the run's selection."""
    if len(cases) > _MOST_IN_A_COMMAND:
        return command_line(name, run, *extra)
    return shell.command(name, [*map(shell.selector_of, cases)], [*run.flags.who_was_asked, *extra])


def calibration_hint(run: Run) -> str:
    """Said when a fixed tolerance failed a case that may only have been reworded."""
    for case in () if since_base(run) else run.cases:
        if (
            (case.status == "drift" or case.behaviour == "changed")
            and case.meaning != "changed"
            and case.tolerance is not None
            and any(cause.kind == "wording" for cause in case.causes)
        ):
            return "If the model only rephrased, set `samples: 5` and no `tolerance`, so that its noise is measured."
    return ""
