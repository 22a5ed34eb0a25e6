"""A loopback server for every vendor's API. It refuses what the vendors refuse, and a test scripts its replies."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cloud_replies
from cloud_rules import cloud_refusal
from vendor_replies import Says, as_stream
from vendor_rules import refusal

_APIS = {"/v1/messages": "anthropic", "/chat/completions": "openai", "/responses": "responses"}
_CLOUD_APIS = {
    "gemini": (":generateContent", ":streamGenerateContent"),
    "interactions": ("/interactions",),
    "bedrock": ("/converse", "/converse-stream"),
    "claude": ("/invoke", "/invoke-with-response-stream", ":rawPredict", ":streamRawPredict"),
}


@dataclass
class Raw:
    """An HTTP response, sent as it is. The body is text, bytes or JSON data."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


def refused(message, status=400):
    return Raw(status, {"type": "error", "error": {"type": "invalid_request_error", "message": message}})


def cloud_error(path, status, message, **more):
    """In AWS's shape or in Google's, by the path that was asked."""
    if "/model/" in path:
        return Raw(status, {"message": message}, {"x-amzn-errortype": "ValidationException", **more})
    return Raw(status, {"error": {"code": status, "message": message, **more}})


def api_of(path):
    """The name of the method of `Says` that answers this path, if a model does."""
    return next((api for ending, api in _APIS.items() if path.partition("?")[0].endswith(ending)), None)


def cloud_api_of(path):
    """The name of the function in `cloud_replies` that answers this path, if one does."""
    is_call = "count-tokens" not in path
    return next((api for api, ends in _CLOUD_APIS.items() if is_call and path.partition("?")[0].endswith(ends)), None)


def last_prompt(body):
    """The content of a request's last turn: its text if it has any."""
    turns = body.get("messages") or body.get("contents") or body["input"]
    last = {"content": turns} if isinstance(turns, str) else turns[-1]
    content = next((last[key] for key in ("content", "parts", "output") if key in last), None)
    texts = [part["text"] for part in content if "text" in part] if isinstance(content, list) else []
    return "".join(texts) if texts else content


@dataclass
class Seen:
    """A request that the server got."""

    method: str
    path: str
    headers: dict
    content: bytes
    number: int

    @property
    def body(self):
        return json.loads(self.content)

    @property
    def prompt(self):
        return last_prompt(self.body)


def _in_shape(says, seen):
    if api := cloud_api_of(seen.path):
        body = getattr(cloud_replies, api)(says, seen.number)
        if "stream" not in seen.path.lower() and not seen.body.get("stream"):
            return Raw(200, body)
        content, content_type = cloud_replies.streamed(api, seen.path, body)
        return Raw(200, content, {"content-type": content_type})
    api = api_of(seen.path) or "openai"
    body = getattr(says, api)(seen.number)
    if api_of(seen.path) and seen.body.get("stream"):
        return Raw(200, as_stream(api, body), {"content-type": "text/event-stream"})
    return Raw(200, body)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with self.server.lock:
            seen = Seen(self.command, self.path, headers, content, len(self.server.requests))
            self.server.requests.append(seen)
        answer = self.server.refuse(seen) or self.server.answer(seen)
        if isinstance(answer, str):
            answer = Says(answer)
        if isinstance(answer, Says):
            answer = _in_shape(answer, seen)
        body = answer.body if isinstance(answer.body, str | bytes) else json.dumps(answer.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(answer.status)
        for name, value in {"content-type": "application/json", "content-length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *arguments):
        pass


class ModelServer(ThreadingHTTPServer):
    """Set `answer` to a function from a `Seen` to text, `Says` or `Raw`.

    Set `strict` to False for a compatible server that takes anything.
    """

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.lock = threading.Lock()
        self.requests = []
        self.strict = True
        self.answer = lambda seen: f"You said: {seen.prompt}"
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def refuse(self, seen):
        if self.strict and (api := cloud_api_of(seen.path)) and (why := cloud_refusal(api, seen)):
            return cloud_error(seen.path, *why)
        api = api_of(seen.path)
        if not (api and self.strict):
            return None
        if api == "anthropic" and "anthropic-version" not in seen.headers:
            return refused("anthropic-version: header is required")
        message = refusal(api, seen.body)
        return refused(message) if message else None

    def always(self, answer):
        self.answer = lambda seen: answer

    def in_turn(self, *answers):
        """Each answer once, and the last one from then on."""
        first = len(self.requests)
        self.answer = lambda seen: answers[min(seen.number - first, len(answers) - 1)]

    def handle_error(self, request, client_address):
        """Tests kill their clients on purpose, so a broken connection is no news."""
