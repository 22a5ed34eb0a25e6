"""`--dry-run`: the calls that a run would make, and about what they would cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from snapgold.engine.approval.seen import from_last_results
from snapgold.engine.calls.batch import draws_in_one_round
from snapgold.engine.calls.budget import request_bytes
from snapgold.engine.calls.models import call_for
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import in_shard, judges_of, plan
from snapgold.engine.session import Session
from snapgold.engine.trial import Trial
from snapgold.providers.prices import BATCH_DISCOUNT
from snapgold.providers.registry import read_spec
from snapgold.records import Usage
from snapgold.run import Command
from snapgold.suites.project import Project
from snapgold.workflows.check import carry_over, to_be_called

_BYTES_A_TOKEN = 4
# Where neither a golden nor `max_tokens` says how long a reply will be.
_USUAL_OUTPUT_TOKENS = 500
_JUDGE_USAGE = Usage(input_tokens=100, output_tokens=50)


@dataclass
class Estimate:
    """For one suite on one provider. `dollars` is None where the price is unknown."""

    suite: str
    provider: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0.0
    # Calibration or retries could draw more.
    may_grow: bool = False


def estimate(project: Project, options: RunOptions, command: Command) -> list[Estimate]:
    """Needs no key, calls nothing and saves nothing."""
    trials = plan(project, options)
    session = Session(project, options, command)
    if command == "update":
        from_last_results(session, trials)
    else:
        trials = (
            []
            if options.offline
            else to_be_called(in_shard(trials, options.shard) if options.shard else trials, options)
        )
        if options.resume:
            carry_over(session, trials)

    rows: dict[tuple[str, str], Estimate] = {}
    for trial in trials:
        calls, usage = max(0, _first_draws(trial, options) - len(trial.carried)), _usage(trial)
        judged = Usage(usage.input_tokens + usage.output_tokens + _JUDGE_USAGE.input_tokens, _JUDGE_USAGE.output_tokens)
        screened: Sequence[str] = [options.screen] if options.screen and trial.case.contracts else []
        asked = [(trial.source.provider, usage), *((spec, usage) for spec in screened)]
        for spec, each in (*asked, *((judge, judged) for judge in judges_of(trial.case))):
            row = rows.setdefault((trial.case.suite, spec), Estimate(trial.case.suite, spec))
            times = trial.case.setup.passes[1] if spec in screened else calls
            row.calls += times
            row.input_tokens += times * each.input_tokens
            row.output_tokens += times * each.output_tokens
            row.may_grow |= (
                bool(calls) and not options.batch and bool(trial.calibrated or trial.case.setup.options.retries)
            )
    for row in rows.values():
        if row.calls and read_spec(row.provider, project).kind.live:
            # Priced as an average call, since some prices rise with the length of a single request.
            average = Usage(row.input_tokens // row.calls, row.output_tokens // row.calls)
            cost = session.models.cost(row.provider, average)
            row.dollars = cost and cost * row.calls * (BATCH_DISCOUNT if options.batch else 1)
    return list(rows.values())


def _first_draws(trial: Trial, options: RunOptions) -> int:
    afresh = options.fresh or trial.awaits_approval(options.allow_stale)
    return draws_in_one_round(trial) if options.batch or afresh else trial.case.setup.passes[1]


def _usage(trial: Trial) -> Usage:
    params = trial.source.params
    limit = params.get("max_completion_tokens", params.get("max_tokens"))
    if trial.golden:
        output = trial.golden.output
        tokens = len((output.text + "".join(map(str, output.tool_calls))).encode()) // _BYTES_A_TOKEN + 1
    else:
        tokens = min(limit, _USUAL_OUTPUT_TOKENS) if isinstance(limit, int) else _USUAL_OUTPUT_TOKENS
    return Usage(request_bytes(call_for(trial.case)) // _BYTES_A_TOKEN + 1, tokens)
