"""Chat completions and Responses, on OpenAI or any compatible server."""

import os
import re
from typing import Any

from snapgold.providers import headers, media_sizes
from snapgold.providers.base import Call, Target
from snapgold.providers.hosted import HostedProvider, body_params
from snapgold.records import Request
from snapgold.wire import openai_chat, openai_responses, schemas
from snapgold.wire.turns import without

_ACCOUNT_HEADERS = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_REASONING_MODEL = re.compile(r"gpt-([5-9]|[12][0-9])|o[1-9]\b")


class OpenAIServer(HostedProvider):
    vendor_url = "https://api.openai.com/v1"
    url_variable, headers_variable = "OPENAI_BASE_URL", "OPENAI_CUSTOM_HEADERS"
    other_key_header = "api-key"
    media_limits = media_sizes.OPENAI

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        key = self.read_key("OPENAI_API_KEY", required=self.is_vendor)
        account = {name: os.environ.get(variable, "").strip() for name, variable in _ACCOUNT_HEADERS.items()}
        account = {name: value for name, value in account.items() if value and (self.is_vendor or not target.base_url)}
        self.connect(self.key_headers(key) | headers.checked(account, "OPENAI_ORG_ID or OPENAI_PROJECT_ID"))


class OpenAIProvider(OpenAIServer):
    wire = openai_chat
    path = openai_chat.PATH

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        is_azure = self.url.host.endswith(".azure.com") or "api-version" in self.url.params
        is_azure |= "/openai/deployments/" in self.url.path
        # OpenAI's newer models refuse `max_tokens`, and some compatible servers ignore its new name.
        self._has_new_name = self.is_vendor or is_azure or bool(_REASONING_MODEL.match(target.argument))

    def body(self, call: Call) -> dict[str, Any]:
        params = body_params(call.params)
        if "stop_sequences" in params:
            params.setdefault("stop", params.pop("stop_sequences"))
        if "max_tokens" in params and (self._has_new_name or "max_completion_tokens" in params):
            params.setdefault("max_completion_tokens", params.pop("max_tokens"))
        return openai_chat.encode_request(_with_strict_schemas(call), self.target.argument, params, call.strict_schema)


class ResponsesProvider(OpenAIServer):
    wire = openai_responses
    path = openai_responses.PATH
    object_params = (*OpenAIServer.object_params, "reasoning")

    def body(self, call: Call) -> dict[str, Any]:
        params = _in_responses_words(body_params(call.params))
        request = _with_strict_schemas(call)
        return openai_responses.encode_request(request, self.target.argument, params, call.strict_schema)


def _with_strict_schemas(call: Call) -> Request:
    return schemas.narrowed(call.request, schemas.strict, output=call.strict_schema)


def _in_responses_words(given: dict[str, Any]) -> dict[str, Any]:
    """Renames the params of chat completions, so that a suite can move between the two providers as it is."""
    params = without(
        given, "max_tokens", "max_completion_tokens", "reasoning_effort", "verbosity", "response_format", "n"
    )
    if (limit := given.get("max_completion_tokens", given.get("max_tokens"))) is not None:
        params.setdefault("max_output_tokens", limit)
    if "reasoning_effort" in given:
        params["reasoning"] = {"effort": given["reasoning_effort"], **params.get("reasoning", {})}
    if "verbosity" in given:
        params["text"] = {"verbosity": given["verbosity"], **params.get("text", {})}
    if "response_format" in given:
        params["text"] = {"format": _flat(given["response_format"], "json_schema"), **params.get("text", {})}
    if "tool_choice" in given:
        params["tool_choice"] = _flat(given["tool_choice"], "function")
    return params


def _flat(value: Any, key: str) -> Any:
    """Chat completions nests under `key` what Responses has beside the `type`."""
    is_nested = isinstance(value, dict) and isinstance(value.get(key), dict)
    return {**without(value, key), **value[key]} if is_nested else value
