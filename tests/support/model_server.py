"""A loopback server that speaks the Anthropic and OpenAI APIs, with replies that a test scripts."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """An HTTP response, sent as it is."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Says:
    """A model's reply, put in the shape of whichever API was called."""

    text: str = ""
    calls: tuple = ()
    stop: str = ""
    model: str = "served-model"
    tokens: tuple = (10, 5)

    def anthropic(self, number):
        blocks = [{"type": "text", "text": self.text}] if self.text else []
        blocks += [
            {"type": "tool_use", "id": f"toolu_{number}_{at}", "name": name, "input": arguments}
            for at, (name, arguments) in enumerate(self.calls)
        ]
        return {
            "id": f"msg_{number}",
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": blocks,
            "stop_reason": self.stop or ("tool_use" if self.calls else "end_turn"),
            "stop_sequence": None,
            "usage": {"input_tokens": self.tokens[0], "output_tokens": self.tokens[1]},
        }

    def openai(self, number):
        message = {"role": "assistant", "content": self.text or None}
        if self.calls:
            message["tool_calls"] = [
                {
                    "id": f"call_{number}_{at}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for at, (name, arguments) in enumerate(self.calls)
            ]
        stop = {"max_tokens": "length", "refusal": "content_filter"}.get(self.stop, self.stop)
        return {
            "id": f"chatcmpl-{number}",
            "object": "chat.completion",
            "created": number,
            "model": self.model,
            "choices": [
                {"index": 0, "message": message, "finish_reason": stop or ("tool_calls" if self.calls else "stop")}
            ],
            "usage": {"prompt_tokens": self.tokens[0], "completion_tokens": self.tokens[1]},
        }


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
        return self.body["messages"][-1]["content"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with self.server.lock:
            seen = Seen(self.command, self.path, headers, content, len(self.server.requests))
            self.server.requests.append(seen)
        answer = self.server.answer(seen)
        if isinstance(answer, str):
            answer = Says(answer)
        if isinstance(answer, Says):
            answer = Raw(200, answer.anthropic(seen.number) if "/messages" in self.path else answer.openai(seen.number))
        body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        for name, value in {"content-type": "application/json", "content-length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *arguments):
        pass


class ModelServer(ThreadingHTTPServer):
    """Set `answer` to a function from a `Seen` to text, `Says` or `Raw`."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.lock = threading.Lock()
        self.requests = []
        self.answer = lambda seen: f"You said: {seen.prompt}"
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def always(self, answer):
        self.answer = lambda seen: answer

    def in_turn(self, *answers):
        """Each answer once, and the last one from then on."""
        first = len(self.requests)
        self.answer = lambda seen: answers[min(seen.number - first, len(answers) - 1)]

    def handle_error(self, request, client_address):
        """Tests kill their clients on purpose, so a broken connection is no news."""
