"""The hooks on httpx2 and httpx, which have the same interface."""

from collections.abc import AsyncIterator, Callable, Iterator
from types import ModuleType
from typing import Any

from snapgold import user_code
from snapgold.capture.attribution import owned_by, poll_for_call, recorder_for_call
from snapgold.capture.exchange import Exchange


class _CopiedStream:
    """A response's body, of which the exchange gets each chunk as the user's code reads it."""

    def __init__(self, stream: Any, exchange: Exchange) -> None:
        self._stream, self._exchange = stream, exchange

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __iter__(self) -> Iterator[bytes]:
        return self._exchange.copied(self._stream)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with self._exchange:
            async for chunk in self._stream:
                self._exchange.receive(chunk)
                yield chunk
        self._exchange.end()

    def close(self) -> None:
        self._stream.close()

    async def aclose(self) -> None:
        await self._stream.aclose()


class Library:
    def __init__(self, module: ModuleType) -> None:
        self.module = module
        # A response reads only from instances of its own library's classes.
        self._copied_stream = type("CopiedStream", (_CopiedStream, module.SyncByteStream, module.AsyncByteStream), {})

    def watching_send(self, send: Callable[..., Any]) -> Callable[..., Any]:
        def watched_send(client: Any, request: Any, **options: Any) -> Any:
            if not (exchange := self._begin(request)):
                return send(client, request, **options)
            with owned_by(None), exchange:
                return self._copy(send(client, self._to_send(request, exchange), **options), exchange)

        return watched_send

    def watching_async_send(self, send: Callable[..., Any]) -> Callable[..., Any]:
        async def watched_send(client: Any, request: Any, **options: Any) -> Any:
            if not (exchange := self._begin(request)):
                return await send(client, request, **options)
            request = self._to_send(request, exchange)
            if not user_code.on_shared_loop():
                # `run_sync` and `asyncio.run` give each case a loop of its own, and another case would fail on a
                # connection that a shared client had kept from this one.
                request.headers["connection"] = "close"
            # Owned by nobody from here on: the transport may be aiohttp, whose hook would count the call again.
            with owned_by(None), exchange:
                return self._copy(await send(client, request, **options), exchange)

        return watched_send

    def _begin(self, request: Any) -> Exchange | None:
        if request.method == "GET":
            return poll_for_call(str(request.url))
        # A body that is no `ByteStream` is an upload, which can be read only once.
        if request.method != "POST" or not isinstance(request.stream, self.module.ByteStream):
            return None
        recorder = recorder_for_call()
        return recorder.begin(str(request.url), request.headers, request.read()) if recorder else None

    def _to_send(self, request: Any, exchange: Exchange) -> Any:
        if not exchange.rewritten:
            return request
        return self.module.Request(
            "POST", exchange.url, headers=exchange.headers, content=exchange.content, extensions=request.extensions
        )

    def _copy(self, response: Any, exchange: Exchange) -> Any:
        if response.is_closed:
            exchange.respond(response.status_code)
            exchange.receive(response.content)
            exchange.end()
        else:
            exchange.respond(response.status_code, response.headers.get("content-encoding", ""))
            response.stream = self._copied_stream(response.stream, exchange)
        return response
