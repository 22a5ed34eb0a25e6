"""Users' regular expressions, which run against a clock."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from snapgold import limits
from snapgold.errors import LimitError, SnapgoldError
from snapgold.text import shorten

_Result = TypeVar("_Result")


def _unrolled_size(source: str) -> int:
    """Compiling writes out each required repeat, and cannot be timed. This assumes that all counted groups nest."""
    counts = re.findall(r"(\)?)\{(\d{1,20})[,}]", source)
    longest_run = max((int(times) for group, times in counts if not group), default=1)
    return math.prod((max(1, int(times)) for group, times in counts if group), start=max(1, longest_run))


class TimedRegex:
    """A multiline regex. A search that takes too long raises `LimitError`."""

    def __init__(self, source: str, ignore_case: bool) -> None:
        import regex

        self.source = source
        self._too_slow = False
        if _unrolled_size(source) > limits.REGEX_REPEATS:
            raise LimitError(
                f"`{shorten(source)}` is past the regex repeat limit of {limits.REGEX_REPEATS:,}. Lower its counts."
            )
        try:
            self._compiled = regex.compile(source, regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0))
        except (regex.error, RecursionError) as error:
            raise SnapgoldError(f"`{shorten(source)}` is not a valid regex: {error}. Escape literals with \\") from None
        if "\b" in source:
            raise SnapgoldError("this regex holds a backspace: in YAML's double quotes \\b is one. Use single quotes.")

    def first(self, text: str) -> str | None:
        match = self._timed(self._compiled.search, text)
        return match[0] if match else None

    def captures(self, text: str) -> list[str]:
        """Group 1 of every match, or the whole match where the pattern has no group."""
        group = 1 if self._compiled.groups else 0
        return self._timed(lambda timeout: [m[group] or "" for m in self._compiled.finditer(text, timeout=timeout)])

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each match that is not empty starts and ends."""
        return self._timed(lambda timeout: [m.span() for m in self._compiled.finditer(text, timeout=timeout) if m[0]])

    def replace(self, text: str, replacement: str) -> str:
        # A function, so that backslashes in the replacement stay text and empty matches add nothing.
        return self._timed(self._compiled.sub, lambda match: match[0] and replacement, text)

    def _timed(self, search: Callable[..., _Result], *arguments: Any) -> _Result:
        # Once is enough: a thousand cases must not each wait out the limit.
        if not self._too_slow:
            try:
                return search(*arguments, timeout=limits.REGEX_SECONDS)
            except TimeoutError:
                self._too_slow = True
        raise LimitError(
            f"the regex `{shorten(self.source)}` ran past the regex time limit of {limits.REGEX_SECONDS:g} s. "
            "Remove its nested repeats."
        )


@cache
def pattern(source: str, ignore_case: bool = False) -> TimedRegex:
    return TimedRegex(source, ignore_case)
