"""The hook on aiohttp, which google-genai uses for its async calls wherever it is installed."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from snapgold.capture.attribution import owned_by, poll_for_call, recorder_for_call
from snapgold.capture.exchange import Exchange

_READING = ("read", "readany", "readline", "readuntil", "readexactly")


class _CopiedReader:
    """A response's `content`, of which the exchange gets each chunk as the user's code reads it."""

    def __init__(self, reader: Any, exchange: Exchange) -> None:
        self._reader, self._exchange = reader, exchange

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._reader, name)
        return partial(self._read, found) if name in _READING else found

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks(self._reader.readline)

    def iter_any(self) -> AsyncIterator[bytes]:
        return self._chunks(self._reader.readany)

    def iter_chunked(self, size: int) -> AsyncIterator[bytes]:
        return self._chunks(partial(self._reader.read, size))

    async def _chunks(self, read: Callable[[], Awaitable[bytes]]) -> AsyncIterator[bytes]:
        while chunk := await self._read(read):
            yield chunk

    async def _read(self, read: Callable[..., Awaitable[bytes]], *arguments: Any, **keywords: Any) -> bytes:
        with self._exchange:
            chunk = await read(*arguments, **keywords)
        self._exchange.receive(chunk)
        if self._reader.at_eof():
            self._exchange.end()
        return chunk


def watching_request(request: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `ClientSession._request`, which `post`, `request` and the others all call."""

    async def watched_request(session: Any, method: str, url: Any, **options: Any) -> Any:
        if not (exchange := _begin(session, method, url, options)):
            return await request(session, method, url, **options)
        if exchange.rewritten:
            from yarl import URL

            # As it is, since a signature covers how the path is spelt.
            url, headers = URL(exchange.url, encoded=True), {"content-type": "application/json", **exchange.headers}
            options |= {"json": None, "data": exchange.content, "headers": headers}
        with owned_by(None), exchange:
            response = await request(session, method, url, **options)
        exchange.respond(response.status)
        response.content = _CopiedReader(response.content, exchange)
        return response

    return watched_request


def _begin(session: Any, method: str, url: Any, options: dict[str, Any]) -> Exchange | None:
    if method.upper() == "GET":
        return poll_for_call(str(url))
    if method.upper() != "POST" or not (recorder := recorder_for_call()):
        return None
    body = options.get("data") if options.get("json") is None else json.dumps(options["json"], default=str)
    if not isinstance(body, str | bytes):
        return None
    headers = {**session.headers, **dict(options.get("headers") or {})}
    return recorder.begin(str(url), headers, body.encode() if isinstance(body, str) else body)
