"""`diff --base`: today's prompts and goldens against those of a git revision. Makes no calls."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from snapgold.capture.stages.origin import edited_between
from snapgold.engine import reasons
from snapgold.engine.judging.verdict import CaseVerdict, between_goldens
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Ruling
from snapgold.reasons import Reason
from snapgold.records import Golden, Reply
from snapgold.reports.reasons import add_reasons, sentences, set_meaning, set_reasons
from snapgold.run import CaseResult, Flags, Run
from snapgold.scrubbing.scrubber import REDACTED, Scrubber, scrubbed_golden, scrubber
from snapgold.store.git import Revision
from snapgold.store.golden_reader import PastGoldens
from snapgold.store.goldens import GoldenStore
from snapgold.suites.loader import suite_files
from snapgold.suites.options import read_masks
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import shown
from snapgold.suites.selection import Selection
from snapgold.text import canonical_json
from snapgold.workflows.results import unjudged
from snapgold.workflows.two_goldens import judge_versions, undeclared_case


class _Stored(NamedTuple):
    suite: str
    golden: Golden

    @property
    def name(self) -> str:
        return f"{self.suite}/{self.golden.id}"


_Pair = tuple[_Stored | None, _Stored | None]
# What makes a golden that went and one that came the same golden, surest first.
_LIKENESSES: tuple[Callable[[Golden], Hashable], ...] = (
    lambda golden: (golden.id, golden.fingerprint.prompt_hash),
    lambda golden: golden.fingerprint.prompt_hash,
    lambda golden: (golden.id, golden.fingerprint.parts.get("messages")),
    lambda golden: (golden.fingerprint.parts.get("messages"), canonical_json(msgspec.to_builtins(golden.output))),
)


def changes_since(project: Project, base: str, selectors: Sequence[str] = ()) -> Run:
    """A case's `golden` is the one at `base`, and its output is today's golden."""
    folder, store = shown(project.goldens, project.root), GoldenStore(project)
    past = PastGoldens(Revision(project.root, base).files(project.goldens), f"{base}:{folder}")
    declared = {t.case.name: t for t in plan(project, RunOptions(offline=True))} if suite_files(project) else {}
    of_project = scrubber(read_masks(project.settings.redact, REDACTED))

    def scrub(name: str) -> Scrubber:
        return declared[name].case.scrubber if name in declared else of_project

    before, now = (
        [_Stored(suite, scrubbed_golden(golden, scrub(f"{suite}/{golden.id}"))) for suite, golden in side.read_all()]
        for side in (past, store)
    )
    started = datetime.now(UTC).isoformat(timespec="seconds")
    run = Run("", "diff", started, flags=Flags(selectors=tuple(selectors), base=(base,), offline=True))
    pairs = {stored.name: (old, new) for old, new in _paired(before, now) if (stored := new or old)}
    chosen = Selection(selectors).choose([*pairs, *declared])
    pairs = {name: pairs[name] for name in sorted(chosen.intersection(pairs))}
    verdicts = _judge(project, pairs, declared, run)
    for name, (old, new) in pairs.items():
        planned, verdict = declared.get(name), verdicts.get(name)
        case = _result(old, new, planned, verdict.evidence.ruling if verdict and verdict.evidence else None)
        if verdict and verdict.sense and case.status == "drift":
            set_meaning(case, verdict.sense, scrub(name))
        if old and new:
            case.given_changes = tuple(edited_between(old.golden.stages, new.golden.stages))
        run.cases.append(case)
        was, today = case.golden_templates_digest, case.templates_digest
        if old and new and was != today and not (was in run.templates and today in run.templates):
            run.templates[was] = scrub(name).plain.record(past.templates(old.suite, was) or {})
            known = planned.case.setup.templates if planned and not planned.prompt_is_unknown else None
            run.templates[today] = scrub(name).plain.record(known or store.templates(new.suite, today) or {})

    if stale := sum(case.status == "stale" for case in run.cases):
        run.verdict = "fail"
        add_reasons(run, reasons.GoldensLeftStale(stale))
    if missing := sum(planned.golden is None for name, planned in declared.items() if name in chosen):
        add_reasons(run, reasons.CasesWithoutGolden(missing))
    return run


def _judge(
    project: Project, pairs: Mapping[str, _Pair], declared: Mapping[str, PlannedCase], run: Run
) -> dict[str, CaseVerdict]:
    """The verdict on each golden that was recorded again. What is found about whole suites goes on the run."""
    versions = {
        name: (declared[name].case if name in declared else undeclared_case(*new), old.golden, new.golden)
        for name, (old, new) in pairs.items()
        if old and new and old.golden.samples != new.golden.samples
    }
    (verdicts, findings), habits = judge_versions(list(versions.values()), project.settings.false_alarm_rate)
    add_reasons(run, *findings)
    run.notes += sentences(habits)
    return dict(zip(versions, verdicts, strict=True))


def _paired(before: Sequence[_Stored], now: Sequence[_Stored]) -> list[_Pair]:
    went, came = ({stored.name: stored for stored in side} for side in (before, now))
    pairs: list[_Pair] = [(went.pop(name), came.pop(name)) for name in list(came) if name in went]
    for likeness in _LIKENESSES:
        candidates = {likeness(stored.golden): name for name, stored in went.items()}
        for name, stored in list(came.items()):
            if former := candidates.pop(likeness(stored.golden), None):
                pairs.append((went.pop(former), came.pop(name)))
    return [*pairs, *((old, None) for old in went.values()), *((None, new) for new in came.values())]


def _result(old: _Stored | None, new: _Stored | None, planned: PlannedCase | None, ruling: Ruling | None) -> CaseResult:
    stored = new or old
    assert stored
    if planned:
        case = unjudged(planned, ())
    else:
        prompt = stored.golden.approved_prompt()
        case = CaseResult(
            stored.suite, stored.golden.id, "pass", None, [], prompt.fingerprint.prompt_hash, None, False, []
        )
        case.templates_digest = prompt.templates_digest
    case.golden = old.golden.output if old and not (new and new.golden.output == old.golden.output) else None
    case.golden_digest = old.golden.digest if old else ""
    case.golden_templates_digest = old.golden.approved_prompt(case.prompt_hash).templates_digest if old else ""
    why = _other_changes(old, new, case.prompt_hash) if old and new else []
    case.status, case.behaviour = between_goldens(
        old.golden if old else None,
        new.golden if new else None,
        ruling,
        stale=bool(planned and planned.staleness),
        carried_over=reasons.CarriedOver() in why,
    )
    if new is None:
        set_reasons(case, [reasons.GoldenDeleted()])
        return case

    shown_samples = new.golden.samples if ruling or old is None else (new.golden.output,)
    case.output, case.replies = new.golden.output.text, tuple(Reply(each, new.golden.model) for each in shown_samples)
    case.similarity = 1.0 if old else None
    if old and ruling:
        why = [*ruling.moved, *([reasons.Undecided(ruling.error)] if ruling.error else []), *why]
        _add_ruling(case, ruling, old.golden)
    known = old.golden.known_failures if old else ()
    why += [reasons.ApprovedWithFailure(label) for label in new.golden.known_failures if label not in known]
    if planned and planned.staleness:
        why = [*planned.staleness, *why]
        # The golden's own output says nothing of what today's prompt does.
        if old and not case.golden:
            case.similarity, case.output, case.replies, case.golden = None, None, (), old.golden.output
    set_reasons(case, why)
    return case


def _add_ruling(case: CaseResult, ruling: Ruling, old: Golden) -> None:
    case.similarity = ruling.similarity and round(ruling.similarity, 6)
    case.usual_range, case.too_noisy = ruling.usual_range, ruling.too_noisy
    case.golden_samples, case.notes = old.other_samples, sentences(ruling.notes)


def _other_changes(old: _Stored, new: _Stored, prompt_hash: str) -> list[Reason]:
    was, now = old.golden, new.golden
    for_new_prompt = was.approved_prompt(prompt_hash).fingerprint != now.approved_prompt(prompt_hash).fingerprint
    changes = [
        (reasons.GoldenRenamed(old.name), old.name != new.name),
        (reasons.CarriedOver(), for_new_prompt and was.digest == now.digest),
        (reasons.ApprovedForNewPrompt(), for_new_prompt and was.digest != now.digest),
        (reasons.ProviderChanged(was.source.provider, now.source.provider), was.source.provider != now.source.provider),
        (reasons.ParamsChanged(was.source.params, now.source.params), was.source.params != now.source.params),
    ]
    return [reason for reason, holds in changes if holds]
