"""The one writer of goldens. It redacts all that it stores, by today's rules, wherever the output came from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from snapgold.errors import SnapgoldError
from snapgold.records import Conditions, Fingerprint, Golden, Source, Templates
from snapgold.run import CaseResult
from snapgold.scoring.normalise import Mask
from snapgold.scrubbing.scrubber import scrubbed_golden, scrubber
from snapgold.store.carry_format import CarriedGolden
from snapgold.store.goldens import GoldenStore
from snapgold.text import canonical_json, digest


class Approval(NamedTuple):
    """A golden that is ready to be written."""

    suite: str
    golden: Golden
    templates: Templates | None
    redactions: Sequence[Mask]
    # The digest of the golden that it was judged against. Empty where there was none.
    replaces: str = ""


class CarryOver(NamedTuple):
    """Approves a new prompt or model for a stored golden, whose output and samples stay as they are."""

    suite: str
    id: str
    golden_digest: str
    fingerprint: Fingerprint
    provider: str
    conditions: Conditions | None
    templates: Templates | None
    redactions: Sequence[Mask]


class Written(NamedTuple):
    # The names of the cases for which a file changed.
    changed: set[str]
    carry_file: Path | None
    # The names of those that were left, because their golden is no longer the one that was judged.
    overtaken: set[str]


def golden_of(result: CaseResult, samples: int) -> Golden:
    """The output that was shown, with other draws of the same attempt as its samples."""
    shown = result.replies[result.shown]
    others = [reply for at, reply in enumerate(result.replies) if at >= result.set_aside and at != result.shown]
    return Golden(
        id=result.id,
        output=shown.output,
        fingerprint=Fingerprint(result.prompt_hash, result.prompt_parts or {}),
        source=result.source or Source(""),
        model=shown.model,
        other_samples=tuple(reply.output for reply in others[: samples - 1]),
        known_failures=tuple(sorted(result.broken)),
        redacted=shown.redacted,
        stages=result.stages,
        conditions=result.conditions,
    )


def carry_over_of(result: CaseResult, templates: Templates | None, redactions: Sequence[Mask]) -> CarryOver:
    fingerprint = Fingerprint(result.prompt_hash, result.prompt_parts or {})
    provider = result.source.provider if result.source else ""
    return CarryOver(
        result.suite, result.id, result.golden_digest, fingerprint, provider, result.conditions, templates, redactions
    )


def write(store: GoldenStore, approvals: Sequence[Approval | CarryOver], afresh: bool = False) -> Written:
    """The caller holds the store's lock. With `afresh`, a golden that another update has just written is replaced."""
    overtaken = {name_of(each) for each in approvals if _is_overtaken(store, each, afresh)}
    approvals = [each for each in approvals if name_of(each) not in overtaken]
    # All are redacted first, so that a rule which fails on one output leaves every golden as it was.
    goldens = [_redacted(each) for each in approvals if isinstance(each, Approval)]
    entries, templates = _entries(store, [each for each in approvals if isinstance(each, CarryOver)])
    changed = {name_of(each) for each in goldens if store.write(each.suite, each.golden, each.templates)}
    carry_file = store.write_carry_over(entries, templates) if entries else None
    return Written(changed | entries.keys(), carry_file, overtaken)


def name_of(approval: Approval | CarryOver) -> str:
    return f"{approval.suite}/{approval.golden.id if isinstance(approval, Approval) else approval.id}"


def _is_overtaken(store: GoldenStore, approval: Approval | CarryOver, afresh: bool) -> bool:
    """A person, git or another process may have changed the file since it was judged."""
    try:
        now = store.read(*name_of(approval).split("/", 1))
    except SnapgoldError:
        return True
    if isinstance(approval, CarryOver):
        return now is None or now.digest != approval.golden_digest
    if now is None or now.digest == approval.replaces:
        return False
    was_recorded = now.conditions is not None and not now.edited
    return not (was_recorded and (afresh or now.samples == approval.golden.samples))


def _entries(
    store: GoldenStore, carry_overs: Sequence[CarryOver]
) -> tuple[dict[str, CarriedGolden], dict[str, Templates]]:
    entries, templates = {}, {}
    for each in carry_overs:
        golden = store.read(each.suite, each.id)
        assert golden
        texts = scrubber(tuple(each.redactions)).plain.record(each.templates or {})
        templates[name := digest(canonical_json(texts))] = texts
        prompt, edit = each.fingerprint, golden.approved_prompt().edit + 1
        entry = CarriedGolden(
            golden.digest, edit, prompt.prompt_hash, prompt.parts, name, each.provider, each.conditions
        )
        entries[name_of(each)] = entry
    return entries, templates


def _redacted(approval: Approval) -> Approval:
    scrub = scrubber(tuple(approval.redactions))
    golden, templates = scrubbed_golden(approval.golden, scrub), scrub.plain.record(approval.templates)
    return approval._replace(golden=golden, templates=templates)
