"""Collects the model calls of one run of the user's code."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import parse_qs, urlsplit

from snapgold.capture.exchange import Exchange, as_exchange
from snapgold.capture.signatures import signed_again
from snapgold.errors import SnapgoldError
from snapgold.records import Request
from snapgold.scrubbing.known import remember

_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key", "x-amz-security-token")

# Is given the calls so far, the new one last. Says why that one must not be made, or gives "".
Gate = Callable[[Sequence[Exchange]], str]
# Is given a request's body and what that says, and gives the body to send.
BodyEdit = Callable[[dict[str, Any], Request], dict[str, Any]]


class CallRefused(Exception):
    """Raised in the user's code in place of a model call."""


class Recorder:
    def __init__(self, model: str | None = None, gate: Gate | None = None, edit: BodyEdit | None = None) -> None:
        """`model` replaces the one that each request names, and `edit` changes each on its way."""
        self.exchanges: list[Exchange] = []
        # Why no more calls are let through, once that is so.
        self.refusal = ""
        # Threads that the user's code started, and that then called a model.
        self.threads: set[threading.Thread] = set()
        self._model, self._gate, self._edit = model, gate, edit
        self._lock = threading.Lock()

    def begin(self, url: str, headers: Mapping[str, str], content: bytes) -> Exchange | None:
        """Called before each POST is sent. None where it is no model call."""
        if (exchange := as_exchange(url, content)) is None:
            return None
        if self._edit:
            edit, request = self._edit, exchange.sent.request
            exchange.edit(lambda body: edit(body, request))
        if self._model:
            exchange.ask(self._model)
        remember(*_keys_in(url, headers))
        if exchange.rewritten:
            exchange.headers = self.headers_for("POST", exchange.url, headers, exchange.content)
        with self._lock:
            if self._gate and not self.refusal:
                self.refusal = self._gate([*self.exchanges, exchange])
            if self.refusal:
                raise CallRefused(f"snapgold did not make this model call: {self.refusal}")
            self.exchanges.append(exchange)
        return exchange

    def headers_for(self, method: str, url: str, given: Mapping[str, str], content: bytes) -> dict[str, str]:
        """For a request whose address or body is no longer the one that the code gave."""
        headers = {name.lower(): value for name, value in given.items() if name.lower() != "content-length"}
        try:
            return headers | signed_again(method, url, headers, content)
        except SnapgoldError as error:
            self.refusal = str(error)
            raise CallRefused(f"snapgold did not make this call: {error}") from None

    def poll(self, url: str) -> Exchange | None:
        """Called before each GET is sent. None unless it asks how a call in the background went."""
        return next(filter(None, (exchange.poll(url) for exchange in list(self.exchanges))), None)


def _keys_in(url: str, headers: Mapping[str, str]) -> set[str]:
    # The last word leaves out a scheme such as "Bearer".
    keys = {value.rpartition(" ")[2] for name, value in headers.items() if name.lower() in _KEY_HEADERS}
    return keys | set(parse_qs(urlsplit(url).query).get("key", ()) if "key=" in url else ())
