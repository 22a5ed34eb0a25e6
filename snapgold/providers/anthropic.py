"""The Messages API, through the anthropic SDK."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from snapgold.errors import SnapgoldError
from snapgold.providers import http
from snapgold.providers.base import Call, Provider, Target
from snapgold.records import Reply
from snapgold.wire import anthropic as wire
from snapgold.wire.turns import without

_DEFAULT_MAX_TOKENS = 4096


class AnthropicProvider(Provider):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        key = self.read_key("ANTHROPIC_API_KEY", required=True)
        base_url = target.base_url or os.environ.get("ANTHROPIC_BASE_URL", "").strip() or "https://api.anthropic.com"

        import anthropic

        # An explicit key keeps the SDK from looking for other credentials, and the retries are snapgold's own.
        self.client = anthropic.Anthropic(
            api_key=key or "none", base_url=http.check_base_url(base_url), max_retries=0, open_telemetry=False
        )

    @classmethod
    def check_params(cls, params: dict[str, Any]) -> None:
        http.check_chat_params(params)
        for name in ("temperature", "top_p", "top_k"):
            if name in params:
                raise SnapgoldError(
                    f"Anthropic's API no longer takes `{name}`. Remove it, and set `samples: 5` "
                    "so that the goldens measure the model's own variation."
                )

    def most_output_tokens(self, params: dict[str, Any]) -> int | None:
        return super().most_output_tokens(params) or _DEFAULT_MAX_TOKENS

    def reply(self, call: Call) -> Reply:
        body = self.body(call)
        required = {name: body.pop(name) for name in ("model", "messages", "max_tokens")}
        headers = call.params.get("extra_headers")
        create = self.client.messages.with_streaming_response.create
        with (
            self.failures(call.timeout),
            create(**required, extra_body=body, extra_headers=headers, timeout=call.timeout) as response,
        ):
            answer = http.parse_body(http.read_body(response.iter_bytes(), call.timeout))
        reply = wire.decode_response(answer)
        reply.verbatim = wire.model_turn(answer) if call.keep_turn else None
        return reply

    def body(self, call: Call) -> dict[str, Any]:
        params = {"max_tokens": _DEFAULT_MAX_TOKENS, **without(call.params, "extra_headers")}
        return wire.encode_request(call.request, self.target.argument, params, call.cache_system)

    @contextmanager
    def failures(self, timeout: float) -> Iterator[None]:
        import anthropic
        import httpx2

        try:
            yield
        except anthropic.APIStatusError as error:
            raise http.failure(error.status_code, error.response.headers, error.response.content) from None
        except (anthropic.APITimeoutError, httpx2.TimeoutException):
            raise http.timed_out(timeout) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            raise http.unreachable(error) from None

    def close(self) -> None:
        self.client.close()
