"""`--dry-run`: the calls that a run would make, and about what they would cost."""

from collections.abc import Mapping, Sequence
from math import ceil

import msgspec

from snapgold.engine.calls.budget import asked_tier, request_bytes
from snapgold.engine.calls.estimate import Estimate
from snapgold.engine.calls.models import call_for
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import in_shard, judges_of, plan
from snapgold.engine.planned import PlannedCase
from snapgold.errors import Problems
from snapgold.providers import media_sizes
from snapgold.providers.base import output_limit
from snapgold.providers.prices import BATCH_DISCOUNT
from snapgold.providers.registry import read_spec
from snapgold.records import Usage
from snapgold.run import Command
from snapgold.suites.project import Project
from snapgold.workflows.check import to_be_called
from snapgold.workflows.session import Session
from snapgold.workflows.update import needs_calls, to_be_judged
from snapgold.workflows.without_calls import without_calls

BYTES_A_TOKEN = 4
# Where neither a golden nor `max_tokens` says how long a reply will be.
_USUAL_OUTPUT_TOKENS = 500
_USUAL_TURNS = 3
_JUDGE_USAGE = Usage(input_tokens=100, output_tokens=50)


def estimate(project: Project, options: RunOptions, command: Command) -> list[Estimate]:
    """Needs no key, calls nothing and saves nothing."""
    cases = plan(project, options)
    session = Session(project, options, command)
    if command == "update":
        trials = list(filter(needs_calls, to_be_judged(session, cases)))
    else:
        cases = in_shard(cases, options.shard) if options.shard else cases
        trials = to_be_called(session, cases, without_calls(session, cases))

    problems = Problems()
    for trial in trials:
        session.models.check_request(trial.planned.case, problems)
    problems.raise_any()
    return priced(session, {t.planned: max(0, _first_draws(t.planned, session) - len(t.in_hand)) for t in trials})


def priced(session: Session, calls_by_case: Mapping[PlannedCase, int]) -> list[Estimate]:
    project, options = session.project, session.options
    rows: dict[tuple[str, str], Estimate] = {}
    for planned, calls in calls_by_case.items():
        usage = _usage(planned, session)
        judged = Usage(usage.input_tokens + usage.output_tokens + _JUDGE_USAGE.input_tokens, _JUDGE_USAGE.output_tokens)
        screened: Sequence[str] = [options.screen] if options.screen and planned.case.contracts else []
        asked = [(spec, usage, _turns(planned)) for spec in (planned.source.provider, *screened)]
        for spec, each, turns in (*asked, *((judge, judged, 1) for judge in judges_of(planned.case))):
            row = rows.setdefault((planned.case.suite, spec), Estimate(planned.case.suite, spec))
            times = turns * (planned.attempt_size if spec in screened else calls)
            row.calls += times
            row.tier = row.tier or each.tier
            row.input_tokens += times * each.input_tokens
            row.output_tokens += times * each.output_tokens
            row.has_tool_loop |= bool(calls and planned.case.setup.tool_results)
            if planned.capture and spec == planned.source.provider:
                row.captured |= bool(calls)
                row.model = row.model or planned.capture.model or (planned.golden.model if planned.golden else "")
            row.may_grow |= (
                bool(calls) and not options.batch and bool(planned.calibrated or planned.case.setup.options.retries)
            )
    for row in rows.values():
        if row.calls and read_spec(row.provider, project).kind.live:
            # Priced as an average call, since some prices rise with the length of a single request.
            average = Usage(row.input_tokens // row.calls, row.output_tokens // row.calls, tier=row.tier)
            cost = session.models.cost(row.provider, average, row.model)
            row.dollars = cost and cost * row.calls * (BATCH_DISCOUNT if options.batch else 1)
    return list(rows.values())


def _first_draws(planned: PlannedCase, session: Session) -> int:
    afresh = session.options.fresh or session.policy.replaces_golden(planned) or planned.lacks_samples
    return planned.first_batch if session.options.batch or afresh else planned.attempt_size


def _turns(planned: PlannedCase) -> int:
    """The calls that one output takes. An agent is expected to take as many as for its golden."""
    tools = planned.case.setup.tool_results
    replies = 1 + len(planned.case.request.turns)
    turns = (
        sum(len(each.steps) + 1 for each in planned.golden.output.replies) if planned.golden else _USUAL_TURNS * replies
    )
    if planned.capture:
        return turns
    return min(tools.max_steps * replies, turns) if tools else replies


def _usage(planned: PlannedCase, session: Session) -> Usage:
    """Of one call. In a tool loop that is the average turn, which carries half of the steps in its request."""
    limit = output_limit(planned.source.params)
    sent = request_bytes(call_for(planned.case))
    if planned.golden:
        output = planned.golden.output
        tokens = len((output.text + "".join(map(str, output.all_calls))).encode()) // BYTES_A_TOKEN + 1
        tokens = ceil(tokens / _turns(planned))
        if planned.capture and (stored := planned.approved_templates_digest):
            sent += sum(map(len, (session.goldens.templates(planned.case.suite, stored) or {}).values()))
        if planned.case.setup.tool_results or planned.capture:
            sent += len(msgspec.json.encode(output.steps)) // 2
    else:
        tokens = min(limit, _USUAL_OUTPUT_TOKENS) if limit else _USUAL_OUTPUT_TOKENS
    in_files = media_sizes.usual_tokens(media_sizes.attachments_of(planned.case.request))
    return Usage(sent // BYTES_A_TOKEN + 1 + in_files, tokens, tier=asked_tier(planned.source.params))
