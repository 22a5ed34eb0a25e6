"""Captures a program in any language: its base URLs point at a server on loopback, which passes the calls on."""

import json
import secrets
import socket
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, NamedTuple
from urllib.parse import unquote

import httpx2

from snapgold.capture.exchange import Exchange
from snapgold.capture.recorder import CallRefused, Recorder
from snapgold.errors import SnapgoldError
from snapgold.providers.endpoint import new_client, trusted_certificates, valid_url

_HOST = "127.0.0.1"
_CHUNK_BYTES = 2**16
# These describe one connection, and the forwarder has two.
_NOT_PASSED_ON = frozenset(
    {"host", "connection", "keep-alive", "content-length", "transfer-encoding", "te", "trailer", "upgrade", "expect"}
    | {"proxy-authorization", "proxy-connection", "accept-encoding", "content-encoding"}
)


class _Route(NamedTuple):
    variable: str
    server: httpx2.URL
    recorder: Recorder
    timeout: float

    def url(self, path: str, query: str) -> str:
        base, _, base_query = str(self.server).partition("?")
        # Some clients take ANTHROPIC_BASE_URL to end in /v1, and the address that they were given does not show that.
        if self.variable.startswith("ANTHROPIC") and path.startswith("messages") and "/v1" not in self.server.path:
            path = f"v1/{path}"
        whole_query = "&".join(filter(None, [base_query, query]))
        return f"{base.rstrip('/')}/{path}" + (f"?{whole_query}" if whole_query else "")


class Forwarder(ThreadingHTTPServer):
    """A request's path starts with a secret that picks its case and its server. Nothing else in it can."""

    request_queue_size = 1024

    def __init__(self, servers: Mapping[str, str], environment: Mapping[str, str]) -> None:
        """`servers` holds the real base URLs, by the variables that a program reads them from."""
        self.servers = {variable: _server_url(address, variable) for variable, address in servers.items()}
        self.routes: dict[str, _Route] = {}
        self.client = new_client(trusted_certificates(), limits=httpx2.Limits(max_connections=None))
        # A proxy that the environment names could not reach this machine's loopback.
        unproxied = ",".join(filter(None, [environment.get("no_proxy") or environment.get("NO_PROXY"), _HOST]))
        self._without_proxy = {"NO_PROXY": unproxied, "no_proxy": unproxied}
        super().__init__((_HOST, 0), _Handler)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True, name="snapgold-forwarder").start()

    def server_bind(self) -> None:
        # `HTTPServer` would also look up the machine's name, which can take seconds.
        TCPServer.server_bind(self)

    @contextmanager
    def serving(self, recorder: Recorder, timeout: float) -> Iterator[dict[str, str]]:
        """The variables for one run of a program. Its URLs stop working when that run ends."""
        tokens = {variable: secrets.token_hex(16) for variable in self.servers}
        for variable, token in tokens.items():
            self.routes[token] = _Route(variable, self.servers[variable], recorder, timeout)
        try:
            address = f"http://{_HOST}:{self.server_address[1]}"
            yield self._without_proxy | {variable: f"{address}/{token}" for variable, token in tokens.items()}
        finally:
            for token in tokens.values():
                del self.routes[token]

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        self.client.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A program may hang up at any moment. What that means for its case is told with the case."""


def _server_url(address: str, variable: str) -> httpx2.URL:
    if (url := valid_url(address)) is None:
        raise SnapgoldError(f"{variable} is not the address of a server. Write it like http://localhost:8080/v1.")
    return url


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # Buffered, so that the head of a response leaves in one packet with its first chunk.
    wbufsize = -1
    server: Forwarder

    def forward(self) -> None:
        content = self._read_body()
        target, _, query = self.path.partition("?")
        token, _, path = target.removeprefix("/").partition("/")
        route = self.server.routes.get(token)
        if route is None or ".." in unquote(path).split("/"):
            self._refuse(404, "snapgold forwards only to the configured server, and only while the case runs")
            return
        url = route.url(path, query)
        try:
            headers = route.recorder.headers_for(self.command, url, dict(_passed_on(self.headers.items())), content)
            exchange = route.recorder.poll(url) if self.command == "GET" else None
            if self.command == "POST":
                exchange = route.recorder.begin(url, headers, content)
            response = self._send(url, headers, content, route.timeout, exchange)
        except CallRefused as error:
            self._refuse(400, str(error))
        except httpx2.HTTPError as error:
            self._refuse(502, f"snapgold cannot reach the server: {error}")
        else:
            with closing(response):
                if response.status_code == 101:
                    self._tunnel(response)
                else:
                    self._pass_back(response, exchange)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def _read_body(self) -> bytes:
        if "chunked" not in self.headers.get("transfer-encoding", "").lower():
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def _send(
        self, url: str, headers: dict[str, str], content: bytes, timeout: float, exchange: Exchange | None
    ) -> httpx2.Response:
        if exchange and exchange.rewritten:
            url, headers, content = exchange.url, exchange.headers, exchange.content
        if encoding := self.headers.get("content-encoding"):
            headers["content-encoding"] = encoding
        if self.headers.get("upgrade", "").lower() == "websocket":
            headers |= {"connection": "upgrade", "upgrade": "websocket"}
        limits = {"timeout": httpx2.Timeout(timeout).as_dict()}
        request = httpx2.Request(self.command, url, headers=headers, content=content, extensions=limits)
        with exchange or nullcontext():
            return self.server.client.send(request, stream=True)

    def _pass_back(self, response: httpx2.Response, exchange: Exchange | None) -> None:
        """Each chunk goes out as it arrives, so that a stream stays a stream."""
        self.send_response_only(response.status_code)
        for name, value in _passed_on(response.headers.multi_items()):
            self.send_header(name, value)
        if response.status_code in (204, 304):
            self.end_headers()
            return
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for chunk in _copied(response, exchange) if exchange else response.iter_bytes():
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.flush()
        self.wfile.write(b"0\r\n\r\n")

    def _tunnel(self, response: httpx2.Response) -> None:
        """A WebSocket is passed through unread, until either side hangs up."""
        self.send_response_only(101)
        for name, value in response.headers.multi_items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.flush()
        self.close_connection, server = True, response.extensions["network_stream"]

        def to_program() -> None:
            with suppress(Exception):
                while chunk := server.read(_CHUNK_BYTES):
                    self.connection.sendall(chunk)
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)

        threading.Thread(target=to_program, daemon=True, name="snapgold-tunnel").start()
        try:
            while chunk := self.connection.recv(_CHUNK_BYTES):
                server.write(chunk)
        finally:
            with suppress(OSError):
                server.get_extra_info("socket").shutdown(socket.SHUT_RDWR)

    def _refuse(self, status: int, message: str) -> None:
        # AWS's clients look for the message at the top.
        body = json.dumps({"error": {"message": message}, "message": message}).encode()
        self.send_response_only(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def log_message(self, format: str, *arguments: Any) -> None:
        """A request's line can hold a key."""


def _passed_on(headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers if name.lower() not in _NOT_PASSED_ON]


def _copied(response: httpx2.Response, exchange: Exchange) -> Iterator[bytes]:
    exchange.respond(response.status_code)
    return exchange.copied(response.iter_bytes())
