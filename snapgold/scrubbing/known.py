"""The secrets whose values this process knows: those of its environment, and the credentials that it has sent."""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from snapgold.scrubbing.names import names_a_secret

SHORTEST_SECRET = 8
_SHORTEST_WORD = 12
# Some clients make a new token for every call, and each one that is kept slows every scrub.
_MOST_SENT = 256
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@]+)@")


def could_be_secret(value: str) -> bool:
    """Local servers get placeholders such as "x" or "anything", and taking those out would garble replies."""
    return len(value) >= (_SHORTEST_WORD if value.isalpha() else SHORTEST_SECRET)


class Known:
    """What is known at one moment. It never changes, so it can be a cache's key."""

    def __init__(self, environment: Mapping[str, str], sent: Iterable[str]) -> None:
        self.sent = frozenset(spelling for value in sent for spelling in _spellings(value))
        # By each spelling of a secret, the variables that hold it.
        self.variables: dict[str, list[str]] = {}
        for name, value in sorted(environment.items()):
            for secret in filter(could_be_secret, _secrets_in(name, value.strip())):
                for spelling in _spellings(secret):
                    self.variables.setdefault(spelling, []).append(name)
        self.values = (*self.sent, *self.variables)


def _secrets_in(name: str, value: str) -> Iterator[str]:
    if names_a_secret(name) and not (os.path.isabs(value) and os.path.exists(value)):
        yield value
    if "://" in value:
        yield from _URL_PASSWORD.findall(value)


def _spellings(value: str) -> set[str]:
    """As it is, inside a JSON string, and inside a URL."""
    return {value, json.dumps(value)[1:-1], quote(value, safe="", errors="replace")}


class _Memory:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sent: dict[str, None] = {}
        self._last: tuple[Any, Known] | None = None

    def remember(self, *credentials: str) -> None:
        """Call this with each key, token or password that is sent to a server, since a server may echo it."""
        if new := [value for value in credentials if value not in self._sent and could_be_secret(value)]:
            with self._lock:
                self._sent, self._last = dict.fromkeys([*self._sent, *new][-_MOST_SENT:]), None

    def known(self) -> Known:
        # The user's code may load a .env file at any time. Comparing the undecoded variables is a hundred times as
        # fast as reading them.
        environment = getattr(os.environ, "_data", os.environ)
        if (last := self._last) is None or last[0] != environment:
            with self._lock:
                last = self._last = dict(environment), Known(os.environ.copy(), self._sent)
        return last[1]


_memory = _Memory()
remember, known = _memory.remember, _memory.known
