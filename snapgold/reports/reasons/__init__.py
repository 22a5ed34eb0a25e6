"""Puts typed reasons into words, and onto the stored records that reports are made from."""

from collections.abc import Iterable

from snapgold.reasons import Reason, recalled
from snapgold.reports.reasons import comparison, meaning, stages, unchecked, verdict  # noqa: F401 (importing them registers their wordings)
from snapgold.reports.reasons.wording import Worded, worded
from snapgold.run import CaseResult, Run
from snapgold.scrubbing.scrubber import Scrubber, scrubber


def sentences(reasons: Iterable[Reason]) -> tuple[str, ...]:
    return tuple(_said(reason).text for reason in reasons)


def set_notes(result: CaseResult, notes: Iterable[Reason], scrub: Scrubber) -> None:
    said = [_said(note, scrub) for note in notes]
    result.notes = tuple(each.text for each in said)
    result.note_causes = tuple(each.cause for each in said) if result.behaviour == "unclear" else ()


def set_reasons(record: CaseResult | Run, reasons: Iterable[Reason], scrub: Scrubber | None = None) -> None:
    """Sets `reasons` and `causes`, which run in parallel. The same sentence is said only once."""
    causes = dict(_said(reason, scrub) for reason in reasons)
    record.reasons, record.causes = list(causes), tuple(causes.values())


def add_reasons(record: CaseResult | Run, *reasons: Reason) -> None:
    set_reasons(record, [*recalled(record), *reasons])


def _said(reason: Reason, scrub: Scrubber | None = None) -> Worded:
    """A reason may quote an error or a setting, which nothing has scrubbed yet."""
    return (scrub or scrubber()).record(worded(reason))
