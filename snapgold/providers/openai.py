"""Chat completions, on OpenAI or any compatible server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from snapgold.providers import http
from snapgold.providers.base import Call, Provider, Target
from snapgold.records import Reply
from snapgold.wire import openai_chat as wire
from snapgold.wire.turns import without

_OPENAI_URL = "https://api.openai.com/v1"


class OpenAIProvider(Provider):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        base_url = http.check_base_url(target.base_url or os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI_URL)
        self._is_openai = base_url == _OPENAI_URL
        key = self.read_key("OPENAI_API_KEY", required=self._is_openai)

        import httpx2

        self.client = httpx2.Client(
            base_url=base_url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        )

    @classmethod
    def check_params(cls, params: dict[str, Any]) -> None:
        http.check_chat_params(params)

    def reply(self, call: Call) -> Reply:
        headers = call.params.get("extra_headers")
        answer = self.send("POST", wire.PATH, call.timeout, json=self.body(call), headers=headers)
        reply = wire.decode_response(answer)
        reply.verbatim = wire.model_turn(answer) if call.keep_turn else None
        return reply

    def send(self, method: str, path: str, timeout: float, **arguments: Any) -> Any:
        with self.failures(timeout), self.client.stream(method, path, timeout=timeout, **arguments) as response:
            body = http.read_body(response.iter_bytes(), timeout)
        if not response.is_success:
            raise http.failure(response.status_code, response.headers, body)
        return http.parse_body(body)

    @contextmanager
    def failures(self, timeout: float) -> Iterator[None]:
        import httpx2

        try:
            yield
        except httpx2.TimeoutException:
            raise http.timed_out(timeout) from None
        except httpx2.HTTPError as error:
            raise http.unreachable(error) from None

    def body(self, call: Call) -> dict[str, Any]:
        body = wire.encode_request(call.request, self.target.argument, without(call.params, "extra_headers"))
        # OpenAI's newer models refuse the old name, and some compatible servers ignore the new one.
        if self._is_openai and "max_tokens" in body:
            body.setdefault("max_completion_tokens", body.pop("max_tokens"))
        return body

    def close(self) -> None:
        self.client.close()
