"""The server of `review --web`. It writes goldens, so it obeys only the one browser that was given its link."""

import secrets
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import msgspec

from snapgold.engine.approval.review import Review
from snapgold.errors import SnapgoldError
from snapgold.reports.wording import some_names
from snapgold.text import count, visible

_MOST_BYTES = 1 << 20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Wishes(msgspec.Struct):
    # Places in `Review.changes`.
    cases: list[int] = []
    force: bool = False


class _Answer(msgspec.Struct):
    decisions: dict[int, str]
    can_undo: bool
    message: str
    failed: bool


class ReviewServer(ThreadingHTTPServer):
    """`tell` prints a line for the person who started it."""

    def __init__(self, review: Review, page: str, port: int, tell: Callable[[str], None]) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise SnapgoldError(
                f"cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from None
        self.page, self.tell = page.encode(), tell
        self.hosts = [f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")]
        # Browsers send a cookie to every port of a host. Under a secret path, no other local server gets it.
        self.home, self.cookie = f"/{secrets.token_urlsafe(16)}/", f"snapgold={secrets.token_urlsafe(32)}"
        self._review, self._token = review, secrets.token_urlsafe(32)
        self._lock, self._finished = threading.Lock(), threading.Event()

    @property
    def link(self) -> str:
        return f"http://{self.hosts[0]}/?token={self._token}"

    def serve_until_finished(self) -> None:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        # With a timeout, since Ctrl-C does not end a plain wait on Windows.
        with suppress(KeyboardInterrupt):
            while not self._finished.wait(0.5):
                pass
        self.shutdown()
        # An approval that is under way is written whole, and none begins after it.
        with self._lock:
            self._finished.set()

    def finish(self) -> None:
        self._finished.set()

    def redeem(self, token: str) -> bool:
        """A link works once, as it stays behind in the terminal and in the list of processes."""
        with self._lock:
            if fits := _same(token, self._token):
                self._token = secrets.token_urlsafe(32)
                self.tell(f"Opened. To open it in another browser: {self.link}")
            return fits

    def act(self, action: str, wishes: _Wishes) -> _Answer:
        with self._lock:
            review = self._review
            try:
                message, failed = self._carry_out(action, wishes)
            except SnapgoldError as error:
                message, failed = f"Not done: {error}", True
            decisions = {
                at: str(review.decisions[each]) for at, each in enumerate(review.changes) if each in review.decisions
            }
            return _Answer(decisions, bool(decisions), visible(message), failed)

    def _carry_out(self, action: str, wishes: _Wishes) -> tuple[str, bool]:
        review = self._review
        if self._finished.is_set():
            raise SnapgoldError("this review has ended.")
        if action == "undo":
            undone = review.undo()
            return f"Took back {count(len(undone), 'approval')}." if undone else "There is nothing to undo.", False
        if action != "approve":
            return "", False
        places = set(wishes.cases)
        asked = [each for at, each in enumerate(review.changes) if at in places and each not in review.decisions]
        moved = review.outdated(asked)
        left = review.approve([each for each in asked if each not in moved], wishes.force)
        parts = [f"Approved {count(len(asked) - len(moved) - len(left), 'case')}."]
        for changes, why in ((moved, "whose golden changed during this review"), (left, "which cannot be a golden")):
            if changes:
                parts.append(f"Not approved: {some_names([each.result for each in changes])}, {why}. Check again.")
        return " ".join(parts), bool(moved or left)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is no news."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        server = self.server
        if self.headers["Host"] not in server.hosts:
            self._refuse()
        elif self.path.startswith("/?token=") and server.redeem(self.path.removeprefix("/?token=")):
            cookie = f"{server.cookie}; Path={server.home}; HttpOnly; SameSite=Lax"
            self._send(HTTPStatus.SEE_OTHER, b"", "text/plain", {"Location": server.home, "Set-Cookie": cookie})
        elif self._action() == "":
            self._send(HTTPStatus.OK, server.page, "text/html")
        else:
            self._refuse()

    def do_POST(self) -> None:
        host, length = self.headers["Host"], self.headers.get("Content-Length", "")
        is_our_page = host in self.server.hosts and self.headers["Origin"] == f"http://{host}"
        if not (is_our_page and (action := self._action()) in ("decisions", "approve", "undo", "finish")):
            return self._refuse()
        try:
            wishes = msgspec.json.decode(self.rfile.read(max(0, min(int(length), _MOST_BYTES))), type=_Wishes)
        except (ValueError, msgspec.DecodeError):
            return self._send(HTTPStatus.BAD_REQUEST, b"This is not a request of the page.", "text/plain")
        self._send(HTTPStatus.OK, msgspec.json.encode(self.server.act(action, wishes)), "application/json")
        if action == "finish":
            self.server.finish()
        return None

    def _action(self) -> str | None:
        """What follows the secret path, if the request has both that and the cookie."""
        home, cookies = self.server.home, self.headers.get("Cookie", "").split("; ")
        known = _same(self.path[: len(home)], home) and any(_same(each, self.server.cookie) for each in cookies)
        return self.path[len(home) :] if known else None

    def _refuse(self) -> None:
        text = b"Open the last link that `snapgold review --web` printed. Each link works once."
        self._send(HTTPStatus.FORBIDDEN, text, "text/plain")

    def _send(self, status: HTTPStatus, body: bytes, kind: str, more: dict[str, str] | None = None) -> None:
        self.send_response(status)
        about = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | about | (more or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The paths are secrets."""


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
