"""Puts typed reasons into words, and onto the stored records that reports are made from."""

from collections.abc import Iterable

from snapgold.engine.redaction import Redact
from snapgold.reasons import Reason, recalled
from snapgold.reports.reasons import comparison, verdict  # noqa: F401 (importing them registers their wordings)
from snapgold.reports.reasons.wording import Worded, worded
from snapgold.run import CaseResult, Cause, Run


def sentences(reasons: Iterable[Reason], redact: Redact | None = None) -> tuple[str, ...]:
    return tuple(_said(reason, redact).text for reason in reasons)


def set_notes(result: CaseResult, notes: Iterable[Reason], redact: Redact | None) -> None:
    said = [_said(note, redact) for note in notes]
    result.notes = tuple(each.text for each in said)
    result.note_causes = tuple(each.cause for each in said) if result.behaviour == "unclear" else ()


def set_reasons(record: CaseResult | Run, reasons: Iterable[Reason], redact: Redact | None = None) -> None:
    """Sets `reasons` and `causes`, which run in parallel. The same sentence is said only once."""
    causes = dict(_said(reason, redact) for reason in reasons)
    record.reasons, record.causes = list(causes), tuple(causes.values())


def add_reasons(record: CaseResult | Run, *reasons: Reason) -> None:
    set_reasons(record, [*recalled(record), *reasons])


def _said(reason: Reason, redact: Redact | None) -> Worded:
    """A reason may quote a golden that was stored before a `redact` rule was added."""
    text, cause = said = worded(reason)
    if redact is None:
        return said
    subject, gist, topic, *cited = map(redact, (cause.subject, cause.gist, cause.topic, *cause.cited))
    return Worded(redact(text), Cause(cause.kind, subject, gist, topic, tuple(cited)))
