"""A server's address, and requests to it that keep to a deadline and a size."""

import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from snapgold import limits
from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers import http
from snapgold.providers.headers import remember_tokens

_USUAL_HEADERS = {
    "user-agent": "snapgold",
    "accept": "application/json",
    "accept-encoding": "gzip, deflate",
    "connection": "keep-alive",
}
_WATCH_SECONDS = 0.1
_CONNECTED = ("connect_tcp.complete", "start_tls.complete")
_MOST_REDIRECTS = 3
_ERROR_BYTES = 64 * 2**10


def valid_url(address: str) -> httpx2.URL | None:
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(address)
        # Labels that are empty or too long would only fail in the name lookup, with the name in the error.
        has_host = url.host and url.raw_host.decode().encode("idna")
        if url.scheme in ("http", "https") and has_host and 0 < (url.port or 1) < 2**16:
            return url
    return None


def trusted_certificates() -> ssl.SSLContext:
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise SnapgoldError(
            f"cannot load the certificates that SSL_CERT_FILE or SSL_CERT_DIR names ({error}). Correct or unset it."
        ) from None


def new_client(certificates: ssl.SSLContext, **options: Any) -> httpx2.Client:
    with proxy_errors():
        return httpx2.Client(verify=certificates, **options)


@contextmanager
def proxy_errors() -> Iterator[None]:
    """Around the making of a client, which reads the proxy variables. Each HTTP library has errors of its own."""
    try:
        yield
    except Exception:
        # The error would show the proxy's password.
        raise SnapgoldError(
            "the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or a host in NO_PROXY, cannot be used. "
            "Write a proxy like http://HOST:PORT or socks5://HOST:PORT."
        ) from None


class _Line:
    """A client that makes one request at a time. In a shared pool, each request would scan every connection."""

    def __init__(self, certificates: ssl.SSLContext) -> None:
        self.client = new_client(certificates)
        # Set while a request is under way.
        self.deadline: float | None = None
        self._socket: socket.socket | None = None

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(_CONNECTED):
            self._socket = details["return_value"].get_extra_info("socket")

    def cut(self) -> None:
        """Ends the read or write that another thread waits in."""
        with suppress(OSError):
            if self._socket:
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


class Endpoint:
    """Safe to share between threads. Every failure is a `ProviderError`."""

    def __init__(self, base: httpx2.URL, headers: Mapping[str, str], auth: httpx2.Auth | None = None) -> None:
        self._base, self._auth = base, auth
        self._headers = {**_USUAL_HEADERS, **headers}
        self._urls: dict[str, httpx2.URL] = {}
        self._certificates = trusted_certificates()
        self._lines = [_Line(self._certificates)]
        self._idle = deque(self._lines)
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def url(self, path: str) -> httpx2.URL:
        """The base URL's query stays, since Azure has its `api-version` there."""
        if path not in self._urls:
            name, _, query = path.partition("?")
            url = self._base.copy_with(path=f"{self._base.path.rstrip('/')}/{name}")
            self._urls[path] = url.copy_merge_params(query) if query else url
        return self._urls[path]

    def send(
        self,
        method: str,
        path: str,
        timeout: float,
        headers: Mapping[str, str] | None = None,
        most_bytes: int = limits.REPLY_BYTES,
        **content: Any,
    ) -> bytes:
        """The body of a successful response. `content` is httpx2's `json`, or its `data` and `files`."""
        line = self._take_line()
        extensions = {"timeout": dict.fromkeys(("connect", "read", "write", "pool"), timeout), "trace": line.trace}
        all_headers = {**self._headers, **(headers or {})}
        line.deadline = deadline = time.monotonic() + timeout
        try:
            request = httpx2.Request(method, self.url(path), headers=all_headers, extensions=extensions, **content)
            response, body = self._exchange(line.client, request, most_bytes)
        except ProviderError:
            raise
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise http.unreachable(error) from None
        # Proxies and token providers raise errors of their own libraries.
        except Exception as error:
            is_late = isinstance(error, httpx2.TimeoutException) or time.monotonic() > deadline
            raise (http.timed_out(timeout) if is_late else http.broke_off(error)) from None
        finally:
            line.deadline = None
            self._idle.append(line)
        if response.is_success and time.monotonic() > deadline and "content-length" not in response.headers:
            # A body that ends when its connection does looks whole after a cut.
            raise http.timed_out(timeout)
        if not response.is_success:
            remember_tokens(request.headers)
            raise self.failure(response.status_code, response.headers, body)
        return body

    def failure(self, status: int, response_headers: Mapping[str, str], body: bytes) -> ProviderError:
        return http.failure(status, response_headers, body)

    def _take_line(self) -> _Line:
        try:
            return self._idle.pop()
        except IndexError:
            self._lines.append(line := _Line(self._certificates))
            return line

    def _exchange(
        self, client: httpx2.Client, request: httpx2.Request, most_bytes: int
    ) -> tuple[httpx2.Response, bytes]:
        for _ in range(_MOST_REDIRECTS + 1):
            response = client.send(request, stream=True, auth=self._auth or httpx2.USE_CLIENT_DEFAULT)
            try:
                body = _read(response, most_bytes)
            finally:
                response.close()
            # Keys travel in headers of any name, so a redirect to another host is not followed.
            onward = response.next_request
            if not (onward and onward.method == request.method and _is_same_server(request.url, onward.url)):
                break
            request = onward
        return response, body

    def _watch(self) -> None:
        """A client's own timeout restarts with every byte, so it never ends an answer that drips."""
        while not self._closed.wait(_WATCH_SECONDS):
            now = time.monotonic()
            for line in tuple(self._lines):
                if (deadline := line.deadline) and now > deadline:
                    line.cut()

    def close(self) -> None:
        self._closed.set()
        for line in tuple(self._lines):
            line.client.close()


def _is_same_server(here: httpx2.URL, there: httpx2.URL) -> bool:
    return there.host == here.host and there.port == here.port and there.scheme in (here.scheme, "https")


def _read(response: httpx2.Response, most_bytes: int) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if not response.is_success and len(body) > _ERROR_BYTES:
            break
        if len(body) > most_bytes:
            raise http.too_large()
    return bytes(body)
