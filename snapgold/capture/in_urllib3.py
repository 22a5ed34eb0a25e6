"""The hook on urllib3, through which requests and boto3 call."""

from collections.abc import Callable, Iterator
from typing import Any

from snapgold.capture.attribution import owned_by, poll_for_call, recorder_for_call
from snapgold.capture.exchange import Exchange

_USUAL_PORTS = {"http": 80, "https": 443}


def watching_urlopen(urlopen: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `HTTPConnectionPool.urlopen`. Its `url` is a path, unless the pool leads to a proxy."""

    def watched_urlopen(
        pool: Any, method: str, url: str, body: Any = None, headers: Any = None, *more: Any, **options: Any
    ) -> Any:
        origin = _origin(pool) if url.startswith("/") else ""
        given = pool.headers if headers is None else headers
        if not (exchange := _begin(method, origin + url, given, body)):
            return urlopen(pool, method, url, body, headers, *more, **options)
        if exchange.rewritten:
            url, body, headers = exchange.url.removeprefix(origin), exchange.content, exchange.headers
        # Owned by nobody from here on: `urlopen` calls itself to retry.
        with owned_by(None), exchange:
            response = urlopen(pool, method, url, body, headers, *more, **options)
        if options.get("preload_content", True):
            _Copier(response, exchange).take(response.data or b"", options.get("decode_content"))
        else:
            _Copier(response, exchange).attach()
        return response

    return watched_urlopen


def _origin(pool: Any) -> str:
    host = f"[{pool.host}]" if ":" in pool.host else pool.host
    port = "" if pool.port in (None, _USUAL_PORTS.get(pool.scheme)) else f":{pool.port}"
    return f"{pool.scheme}://{host}{port}"


def _begin(method: str, url: str, headers: Any, body: Any) -> Exchange | None:
    if method.upper() == "GET":
        return poll_for_call(url)
    # Any other body is an upload, which can be read only once.
    if method.upper() != "POST" or not isinstance(body, str | bytes) or not (recorder := recorder_for_call()):
        return None
    as_text = {_text(name): _text(value) for name, value in headers.items()}
    return recorder.begin(url, as_text, body.encode() if isinstance(body, str) else body)


def _text(value: Any) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


class _Copier:
    """Gives the exchange each chunk of a response as the user's code reads it."""

    def __init__(self, response: Any, exchange: Exchange) -> None:
        self._response, self._exchange = response, exchange
        exchange.respond(response.status)

    def attach(self) -> None:
        """All other ways to read a response go through these."""
        response = self._response
        for name in ("read", "read1"):
            if hasattr(response, name):
                setattr(response, name, self._copying(getattr(response, name)))
        response.read_chunked = self._copying_chunks(response.read_chunked)

    def take(self, chunk: bytes, is_decoded: bool | None) -> None:
        """requests has a compressed body decoded, and botocore does not."""
        if not (self._response.decode_content if is_decoded is None else is_decoded):
            self._exchange.encoding = self._response.headers.get("content-encoding", "")
        self._exchange.receive(chunk)
        if self._response.isclosed():
            self._exchange.end()

    def _copying(self, read: Callable[..., bytes]) -> Callable[..., bytes]:
        def copied_read(
            amt: int | None = None, decode_content: bool | None = None, *more: Any, **options: Any
        ) -> bytes:
            with self._exchange:
                chunk = read(amt, decode_content, *more, **options)
            self.take(chunk or b"", decode_content)
            return chunk

        return copied_read

    def _copying_chunks(self, read_chunked: Callable[..., Iterator[bytes]]) -> Callable[..., Iterator[bytes]]:
        def copied_chunks(amt: int | None = None, decode_content: bool | None = None) -> Iterator[bytes]:
            with self._exchange:
                for chunk in read_chunked(amt, decode_content):
                    self.take(chunk, bool(decode_content))
                    yield chunk
            self._exchange.end()

        return copied_chunks
