"""The one writer of goldens. It redacts all that it stores, by today's rules, wherever the output came from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from snapgold.engine.redaction import redactor
from snapgold.providers.caller import known_keys
from snapgold.records import Fingerprint, Golden, Source, Templates
from snapgold.run import CaseResult
from snapgold.scoring.normalise import Mask
from snapgold.store.goldens import GoldenStore


class Approval(NamedTuple):
    """A golden that is ready to be written."""

    suite: str
    golden: Golden
    templates: Templates | None
    redactions: Sequence[Mask]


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
    )


def write(store: GoldenStore, approvals: Iterable[Approval]) -> list[bool]:
    """Whether each one changed a file. The caller holds the store's lock."""
    # All are redacted first, so that a rule which fails on one output leaves every golden as it was.
    ready = list(map(_redacted, approvals))
    return [store.write(each.suite, each.golden, each.templates) for each in ready]


def _redacted(approval: Approval) -> Approval:
    if (redact := redactor(approval.redactions, known_keys())) is None:
        return approval
    golden = approval.golden
    output, *others = (sample.with_strings(redact) for sample in golden.samples)
    golden = msgspec.structs.replace(
        golden, output=output, other_samples=tuple(others), redacted=golden.redacted or output != golden.output
    )
    templates = {name: redact(text) for name, text in (approval.templates or {}).items()}
    return approval._replace(golden=golden, templates=templates)
