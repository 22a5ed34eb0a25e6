"""The errors that snapgold shows to people."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from snapgold.text import and_more, some

_MOST_PROBLEMS_SHOWN = 50
_MOST_LINES_LISTED = 3


class SnapgoldError(Exception):
    """Bad usage, settings, suite or golden. The message names the place and the next step."""


class LimitError(SnapgoldError):
    """An input went past one of `snapgold.limits`."""


class ProviderError(Exception):
    """A call gave no reply.

    `retry` asks for another attempt, after `retry_after` seconds if that is given. `throttled` means that the provider
    wants fewer calls at once. `fatal` stops all calls to that provider.
    """

    def __init__(
        self,
        message: str,
        *,
        retry: bool = False,
        retry_after: float | None = None,
        throttled: bool = False,
        fatal: bool = False,
        gone: bool = False,
        advice: str = "",
        may_be_charged: bool = False,
        rejected: bool = False,
    ) -> None:
        super().__init__(f"{message} {advice}" if advice else message)
        # Kept apart, so that a server's long message can be cut without losing the next step.
        self.message, self.advice = message, advice
        # The model may have done the work, as when its reply came too late.
        self.may_be_charged = may_be_charged
        # The server is up, and will refuse this request every time.
        self.rejected = rejected
        self.retry = retry
        self.retry_after = retry_after
        self.throttled = throttled
        self.fatal = fatal
        # True if the thing that was asked for, such as a batch, no longer exists.
        self.gone = gone


class OutOfReplies(ProviderError):
    """A recording has no more replies for a case."""


class Place(NamedTuple):
    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class PlacedError(SnapgoldError):
    """An error that knows its file and line."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(f"{place}: {message}")
        self.place = place
        self.message = message


class Problems:
    """Collects the mistakes in a project, so that one run can report them all. A repeated mistake is reported once."""

    def __init__(self) -> None:
        # For each file and message, the lines that have that mistake. The inner dicts serve as ordered sets.
        self._lines: dict[tuple[str, str], dict[int, None]] = {}
        # For a mistake in something shared, such as a template, the cases that it affected.
        self._cases: dict[tuple[str, str], dict[str, None]] = {}
        self._added = 0

    def __len__(self) -> int:
        return self._added

    def add(self, place: Place, message: str, case: str = "") -> None:
        self._added += 1
        self._lines.setdefault((place.file, message), {})[place.line] = None
        if case:
            self._cases.setdefault((place.file, message), {})[case] = None

    def add_error(self, place: Place, error: SnapgoldError, case: str = "") -> None:
        if isinstance(error, PlacedError):
            self.add(error.place, error.message, case)
        else:
            self.add(place, str(error), case)

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Records a `SnapgoldError` raised inside the block as a mistake at `place`, and carries on after it."""
        try:
            yield
        except SnapgoldError as error:
            self.add_error(place, error)

    def raise_any(self) -> None:
        if not self._lines:
            return
        told = [self._tell(*mistake) for mistake in list(self._lines)[:_MOST_PROBLEMS_SHOWN]]
        told += and_more(len(self._lines) - len(told))
        raise SnapgoldError("\n".join(told))

    def _tell(self, file: str, message: str) -> str:
        first, *others = self._lines[file, message]
        notes = []
        if cases := self._cases.get((file, message)):
            notes.append(some(list(cases), 1))
        if others:
            notes.append(f"also on line {some(list(map(str, others)), _MOST_LINES_LISTED)}")
        return f"{Place(file, first)}: {message}" + (f" ({'; '.join(notes)})" if notes else "")


def nearest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    import difflib

    by_folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint for an unknown name: the name that was probably meant, or else a list of the valid ones."""
    names = sorted(known)
    if match := nearest(word, names):
        return f"Did you mean `{match}`?"
    if not names:
        return "None is defined."
    return f"Choose from: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."
