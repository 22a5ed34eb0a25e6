"""Why a verdict is what it is. A reason is a typed value; only `reports/reasons/` puts it into words."""

from itertools import chain, repeat

from msgspec import Struct

from snapgold.run import CaseResult, Cause, Run


class Reason(Struct, frozen=True):
    """Each kind is a subclass, defined beside the code that finds it."""


class Recalled(Reason, frozen=True):
    """A reason that was read back from a saved result, where it is already in words."""

    text: str
    cause: Cause


def recalled(record: CaseResult | Run) -> list[Recalled]:
    """The reasons of a stored record, each with its cause."""
    causes = chain(record.causes, repeat(Cause()))
    return [Recalled(text, cause) for text, cause in zip(record.reasons, causes, strict=False)]


def doubts(result: CaseResult) -> list[Recalled]:
    """Those of its notes that say why a case is `unclear`."""
    notes = zip(result.notes, result.note_causes, strict=False)
    return [Recalled(text, cause) for text, cause in notes if cause.kind != "other"]
