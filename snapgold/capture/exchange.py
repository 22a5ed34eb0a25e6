"""One model call as it went over HTTP. Bytes are only kept while the user's code runs, and read afterwards."""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote

import msgspec

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers import http
from snapgold.providers.base import output_limit
from snapgold.records import Reply
from snapgold.wire import formats, replies
from snapgold.wire.turns import Sent

# Google and Bedrock name the model in the path, and Azure its deployment.
_MODEL_IN_URL = re.compile(
    r"(?<=/models/)[^/:?]+(?=:)|(?<=/model/)[^/?]+(?=/(?:converse|invoke))|(?<=/deployments/)[^/?]+(?=/)"
)


class Exchange:
    def __init__(self, wire: formats.Format, url: str, content: bytes, body: dict[str, Any]) -> None:
        self.url, self.content = url, content
        # Whether `url` and `content` differ from what the user's code gave.
        self.rewritten = False
        # What to send with them if they do, by names in lower case.
        self.headers: dict[str, str] = {}
        self.began = time.monotonic()
        self.answered: float | None = None
        self.status = 0
        # The Content-Encoding of the chunks that it receives.
        self.encoding = ""
        # Whether the user's code read the response to its end.
        self.read_whole = False
        self._wire, self._body = wire, body
        self._chunks: list[bytes] = []
        self._broken_by = ""
        self._response_id = ""
        self._last_read: tuple[object, Reply | ProviderError | None] = (None, None)

    @property
    def model(self) -> str:
        in_url = _MODEL_IN_URL.search(self.url)
        return str(self._body.get("model") or (unquote(in_url[0]) if in_url else ""))

    def ask(self, model: str) -> None:
        """Sends the request to `model` instead."""
        self.url = _MODEL_IN_URL.sub(lambda match: quote(model, safe=""), self.url)
        if "model" in self._body:
            self.edit(lambda body: {**body, "model": model})
        self.rewritten = True

    def edit(self, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        """Sends another body instead."""
        if (body := change(self._body)) != self._body:
            self._body, self.content, self.rewritten = body, json.dumps(body).encode(), True
            vars(self).pop("sent", None)

    @property
    def response_id(self) -> str:
        return self._response_id if self.outcome else ""

    def poll(self, url: str) -> "Exchange | None":
        """A call in the background is answered by a later GET. If `url` is that, its response replaces the last."""
        path = url.partition("?")[0]
        if not (self._body.get("background") and self.outcome and path.endswith(f"/{self._response_id}")):
            return None
        self._chunks, self._broken_by, self.read_whole, self.rewritten = [], "", False, False
        self._last_read = (None, None)
        return self

    def respond(self, status: int, encoding: str = "") -> None:
        self.answered, self.status, self.encoding = time.monotonic(), status, encoding

    def receive(self, chunk: bytes) -> None:
        self._chunks.append(chunk)

    def end(self) -> None:
        self.read_whole = True

    def __enter__(self) -> None:
        """Around whatever sends the request or reads the response, so that a failure is noted."""

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception):
            self._broken_by = str(error) or type(error).__name__

    def copied(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """For a loop over all chunks of the response."""
        with self:
            for chunk in chunks:
                self._chunks.append(chunk)
                yield chunk
        self.end()

    @cached_property
    def sent(self) -> Sent:
        try:
            return self._wire.decode_request(self._body)
        except SnapgoldError as error:
            raise ProviderError(f"a captured request is not one that snapgold can read: {error}") from None

    @property
    def outcome(self) -> Reply | ProviderError | None:
        """What has come back so far. None if that is nothing readable yet, as for a call that was given up."""
        progress = (self.status, len(self._chunks), self.read_whole, self._broken_by)
        if self._last_read[0] != progress:
            self._last_read = (progress, self._read())
        return self._last_read[1]

    @property
    def reply(self) -> Reply | None:
        return outcome if isinstance(outcome := self.outcome, Reply) else None

    @property
    def cut_off(self) -> str:
        """Why the reply is incomplete, unless the code wanted no more of it."""
        if (reply := self.reply) is None or not (reply.cut_off or reply.lacks_finish_reason):
            return ""
        limit = output_limit(self.sent.params)
        was_left_unread = reply.cut_off == replies.STREAM_CUT_OFF and not self.read_whole
        # A classifier that asks for a single token always runs into that limit.
        return "" if was_left_unread or limit == 1 else replies.held_to(limit, reply).cut_off

    @property
    def may_be_charged(self) -> bool:
        """Only a server's refusal is surely free."""
        return self.status < 300

    def _read(self) -> Reply | ProviderError | None:
        if self._broken_by:
            return ProviderError(f"the connection failed ({self._broken_by}).")
        if self.status >= 300:
            return http.failure(self.status, {}, self._received())
        if not self._chunks:
            return None
        try:
            body = formats.response_body(self._wire, self._received())
            if isinstance(body, dict):
                self._response_id = str(body.get("id") or "")
                if self._body.get("background") and body.get("status") in ("queued", "in_progress"):
                    return ProviderError("it ran in the background, and the code did not wait for its end.")
            return self._wire.decode_response(_with_one_choice(body))
        except ProviderError as error:
            return error if self.read_whole else None

    def _received(self) -> bytes:
        content = b"".join(self._chunks)
        if not self.encoding:
            return content
        import httpx2

        return httpx2.Response(200, headers={"content-encoding": self.encoding}, content=content).content


def _with_one_choice(body: Any) -> Any:
    """Code may ask for several choices, as for a vote. The first stands for the turn."""
    for key in ("choices", "candidates") if isinstance(body, dict) else ():
        if isinstance(body.get(key), list):
            return {**body, key: body[key][:1]}
    return body


def as_exchange(url: str, content: bytes) -> Exchange | None:
    """None for a POST that is no model call."""
    if not formats.may_be_a_call(url):
        return None
    try:
        body = msgspec.json.decode(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    wire = formats.format_of_call(url, body)
    return Exchange(wire, url, content, body) if wire else None
