"""`diff --base`: today's prompts and goldens against those of a git revision. Makes no calls."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from snapgold.engine import reasons
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.engine.planned import PlannedCase
from snapgold.engine.redaction import redactor
from snapgold.errors import LimitError
from snapgold.reasons import Reason
from snapgold.records import Golden, Reply, Templates
from snapgold.reports.reasons import add_reasons, set_reasons
from snapgold.run import CaseResult, Flags, Run
from snapgold.scoring.compare import compare
from snapgold.scoring.rules import Rules
from snapgold.store import golden_format
from snapgold.store.git import Revision
from snapgold.store.golden_reader import DATA_FOLDER, SUFFIX
from snapgold.store.goldens import GoldenStore
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import shown
from snapgold.suites.selection import Selection
from snapgold.text import canonical_json
from snapgold.workflows.results import unjudged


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
    files, store = Revision(project.root, base).files(project.goldens), GoldenStore(project)
    folder = shown(project.goldens, project.root)
    before = [
        _Stored(path.partition("/")[0], golden_format.parse(content, f"{base}:{folder}/{path}")[0])
        for path, content in files.items()
        if path.endswith(SUFFIX) and path.count("/") == 1
    ]
    now = [
        _Stored(suite, golden_format.parse(path.read_bytes(), shown(path, project.root))[0])
        for suite in store.suites()
        for path in store.files(suite)
    ]
    declared = {t.case.name: t for t in plan(project, RunOptions(offline=True))} if suite_files(project) else {}

    started = datetime.now(UTC).isoformat(timespec="seconds")
    run = Run("", "diff", started, flags=Flags(selectors=tuple(selectors), base=(base,), offline=True))
    pairs = {stored.name: (old, new) for old, new in _paired(before, now) if (stored := new or old)}
    chosen = Selection(selectors).choose([*pairs, *declared])
    for name in sorted(chosen.intersection(pairs)):
        old, new = pairs[name]
        planned = declared.get(name)
        case = _result(old, new, planned)
        run.cases.append(case)
        was, today = case.golden_templates_digest, case.templates_digest
        if old and new and was != today and not (was in run.templates and today in run.templates):
            run.templates[was] = _templates(files.get(f"{old.suite}/{DATA_FOLDER}/{was}.json", b""))
            run.templates[today] = planned.case.setup.templates if planned else store.templates(new.suite, today) or {}

    if stale := sum(case.status == "stale" for case in run.cases):
        run.verdict = "fail"
        add_reasons(run, reasons.GoldensLeftStale(stale))
    if missing := sum(planned.golden is None for name, planned in declared.items() if name in chosen):
        add_reasons(run, reasons.CasesWithoutGolden(missing))
    return run


def _templates(content: bytes) -> Templates:
    """A file that was lost or damaged back then only costs the prompt's diff."""
    try:
        return msgspec.json.decode(content.decode("utf-8-sig"), type=Templates)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return {}


def _paired(before: Sequence[_Stored], now: Sequence[_Stored]) -> list[_Pair]:
    went, came = ({stored.name: stored for stored in side} for side in (before, now))
    pairs: list[_Pair] = [(went.pop(name), came.pop(name)) for name in list(came) if name in went]
    for likeness in _LIKENESSES:
        candidates = {likeness(stored.golden): name for name, stored in went.items()}
        for name, stored in list(came.items()):
            if former := candidates.pop(likeness(stored.golden), None):
                pairs.append((went.pop(former), came.pop(name)))
    return [*pairs, *((old, None) for old in went.values()), *((None, new) for new in came.values())]


def _result(old: _Stored | None, new: _Stored | None, planned: PlannedCase | None) -> CaseResult:
    stored = new or old
    assert stored
    if planned:
        case = unjudged(planned, (), redactor(planned.case.setup.redactions))
    else:
        prompt_hash = stored.golden.fingerprint.prompt_hash
        case = CaseResult(stored.suite, stored.golden.id, "pass", None, [], prompt_hash, None, False, [])
        case.templates_digest = stored.golden.templates_digest
    case.golden = old.golden.output if old and not (new and new.golden.output == old.golden.output) else None
    case.golden_digest, case.golden_templates_digest = (
        (old.golden.digest, old.golden.templates_digest) if old else ("", "")
    )
    if new is None:
        set_reasons(case, [reasons.GoldenDeleted()])
        case.status = "skipped"
        return case

    case.output, case.replies = new.golden.output.text, (Reply(new.golden.output, new.golden.model),)
    why: list[Reason] = []
    if old is None:
        case.status = "new"
    else:
        case.status, why = "drift" if case.golden else "pass", _other_changes(old, new)
        with suppress(LimitError):
            moved = compare(old.golden.output, new.golden.output, _offline_rules(planned))
            case.similarity = round(moved.similarity, 6)
            why += moved.reasons
    known = old.golden.known_failures if old else ()
    why += [reasons.ApprovedWithFailure(label) for label in new.golden.known_failures if label not in known]
    if planned and planned.staleness:
        case.status, why = "stale", [*planned.staleness, *why]
        # The golden's own output says nothing of what today's prompt does.
        if old and not case.golden:
            case.similarity, case.output, case.replies, case.golden = None, None, (), old.golden.output
    set_reasons(case, why)
    return case


def _other_changes(old: _Stored, new: _Stored) -> list[Reason]:
    was, now = old.golden, new.golden
    changes = [
        (reasons.GoldenRenamed(old.name), old.name != new.name),
        (reasons.ApprovedForNewPrompt(), was.fingerprint.prompt_hash != now.fingerprint.prompt_hash),
        (reasons.ProviderChanged(was.source.provider, now.source.provider), was.source.provider != now.source.provider),
        (reasons.ParamsChanged(was.source.params, now.source.params), was.source.params != now.source.params),
    ]
    return [reason for reason, holds in changes if holds]


def _offline_rules(planned: PlannedCase | None) -> Rules:
    """The suite's masks and ignored paths, but no method that runs the user's code or loads a model."""
    rules = planned.case.setup.rules if planned else Rules()
    return msgspec.structs.replace(rules, method="auto")
