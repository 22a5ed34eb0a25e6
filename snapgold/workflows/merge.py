"""Joins saved runs. The shards of one run get the suite-wide verdicts that no shard could give."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from snapgold.engine.judging.shards import find_shifts
from snapgold.engine.judging.verdict import after_merging
from snapgold.errors import SnapgoldError
from snapgold.meaning.reasons import LeftToTheMerge, Sense
from snapgold.reasons import Recalled, recalled
from snapgold.reports.reasons import add_reasons, set_meaning, set_reasons
from snapgold.run import CaseResult, Run, Spend
from snapgold.suites.selection import excluding, picks_and_exclusions
from snapgold.workflows.results import settle


def merge_runs(runs: Sequence[Run]) -> Run:
    """One run is returned as it is, unless it is a shard."""
    first = runs[0]
    sharded = any(run.flags.shard for run in runs)
    if len(runs) == 1 and not sharded:
        return first
    if sharded:
        _check_shards(runs)
    if len({(run.command, *run.flags.who_was_asked, run.flags.tolerance, run.flags.max_drop) for run in runs}) > 1:
        raise SnapgoldError(
            "these runs differ in their command, --provider, --tolerance or --max-drop. Report them one by one."
        )
    if len({(run.flags.offline, run.flags.changed, run.flags.allow_stale) for run in runs}) > 1:
        raise SnapgoldError("these runs differ in --offline, --changed or --allow-stale. Report them one by one.")
    cases = [case for run in runs for case in run.cases]
    if repeated := [name for name, times in Counter(case.name for case in cases).items() if times > 1]:
        raise SnapgoldError(f"{repeated[0]} is in more than one of these runs. Leave one of them out.")

    spends = [msgspec.structs.astuple(run.spend) for run in runs]
    merged = msgspec.structs.replace(
        first,
        started=min(run.started for run in runs),
        warnings=list(dict.fromkeys(warning for run in runs for warning in run.warnings)),
        notes=list(dict.fromkeys(note for run in runs for note in run.notes)),
        flags=msgspec.structs.replace(first.flags, shard=None, selectors=_selectors(runs)),
        unfinished=any(run.unfinished for run in runs),
        seconds=max(run.seconds for run in runs),
        spend=Spend(*map(sum, zip(*spends, strict=True))),
        plan_digest="",
        merged_ids=tuple(dict.fromkeys(each for run in runs for each in run.merged_ids or [run.id])),
        templates={name: texts for run in runs for name, texts in run.templates.items()},
        cases=sorted(cases, key=lambda case: (case.suite, case.position)),
    )
    set_reasons(merged, [reason for run in runs for reason in recalled(run) if reason.cause.kind != "pass rate"])
    _mark_shifts(merged)
    for case in merged.cases:
        case.sketch, case.profiles, case.position, case.meaning_if_shifted = None, (), 0, None
    settle(merged)
    return merged


def _selectors(runs: Sequence[Run]) -> tuple[str, ...]:
    """What any of the runs picked, without what all of them left out."""
    picks, exclusions = zip(*(picks_and_exclusions(run.flags.selectors) for run in runs), strict=True)
    picked = dict.fromkeys(selector for each in picks for selector in each) if all(picks) else {}
    return (*picked, *excluding(each for each in exclusions[0] if all(each in others for others in exclusions)))


def _check_shards(runs: Sequence[Run]) -> None:
    shards = [run.flags.shard for run in runs if run.flags.shard]
    if (
        len(shards) < len(runs)
        or len({(run.plan_digest, shard[1]) for run, shard in zip(runs, shards, strict=True)}) > 1
    ):
        raise SnapgoldError(
            "these are not shards of one run: their cases, prompts or shard counts differ. Run all on one commit."
        )
    total, times = shards[0][1], Counter(index for index, _ in shards)
    if twice := [index for index, seen in times.items() if seen > 1]:
        raise SnapgoldError(f"shard {twice[0]}/{total} is given twice. Leave one out.")
    if missing := [f"{index}/{total}" for index in range(1, min(total, 10_000) + 1) if index not in times]:
        raise SnapgoldError(
            f"shard {', '.join(missing[:20])} is missing, so there is no verdict. Give every shard's report."
        )


def _mark_shifts(run: Run) -> None:
    rulings, findings = find_shifts(run.cases, run.false_alarm_rate)
    add_reasons(run, *findings)
    for at, case in enumerate(run.cases):
        if ruling := rulings.get(case.name):
            run.cases[at] = after_merging(case, ruling)
            add_reasons(run.cases[at], *ruling.moved)
            if not case.meaning:
                set_meaning(run.cases[at], _sense_in_shard(case))


def _sense_in_shard(case: CaseResult) -> Sense:
    if case.meaning_if_shifted is None:
        return Sense("unclear", (LeftToTheMerge(),))
    meaning, text, cause = case.meaning_if_shifted
    return Sense(meaning, (Recalled(text, cause),))
