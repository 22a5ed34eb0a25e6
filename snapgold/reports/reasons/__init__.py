"""Puts typed reasons into words, and onto the stored records that reports are made from."""

from collections.abc import Iterable

from snapgold.meaning.reasons import Difference, Sense
from snapgold.reasons import Reason, Recalled, recalled
from snapgold.reports.reasons import comparison, meaning, stages, swaps, unchecked, verdict  # noqa: F401 (importing them registers their wordings)
from snapgold.reports.reasons.registry import Worded, worded
from snapgold.run import CaseResult, Cause, Run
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


def set_meaning(result: CaseResult, sense: Sense, scrub: Scrubber | None = None) -> None:
    """What went and what came is the first reason. What agrees, or is in doubt, is the first note."""
    result.meaning, said = sense.meaning, [_said(reason, scrub) for reason in sense.reasons]
    if sense.meaning == "changed":
        others = recalled(result)
        told = [
            next((other for other in others if _tells(other, reason, each)), Recalled(*each))
            for reason, each in zip(sense.reasons, said, strict=True)
        ]
        set_reasons(result, [*told, *others])
        return
    fresh = [each for each in said if each.text not in result.notes]
    result.notes = (*(each.text for each in fresh), *result.notes)
    result.note_causes = result.note_causes and (*(Cause() for _ in fresh), *result.note_causes)


def _tells(reason: Recalled, found: Reason, change: Worded) -> bool:
    """Whether the comparison has already named that change."""
    own, other = reason.cause, change.cause
    if own.kind not in ("fact", "form", "flaw"):
        return False
    if len(own.cited) == 2 and own.cited == other.cited:
        return True
    # The comparison says more about a call, such as its step and how many runs made it.
    if isinstance(found, Difference) and found.tool:
        return found.tool in reason.text
    if other.kind == "form":
        return own.kind != "fact" and own.subject == other.subject
    return all(words in reason.text for words in other.cited) and own.subject in (other.subject, *other.cited, "")


def _said(reason: Reason, scrub: Scrubber | None = None) -> Worded:
    """A reason may quote an error or a setting, which nothing has scrubbed yet."""
    return (scrub or scrubber()).record(worded(reason))
