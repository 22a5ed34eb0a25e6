"""The provider that a logged call went to, and the params that can be sent to it again."""

import re
from typing import Any

from snapgold.importers.logs.examples import Example
from snapgold.importers.logs.payloads import unpacked

_SAMPLING = ("max_tokens", "temperature", "top_p", "tool_choice")
# Only what is listed is carried over, so that no header, address or key of a log ends up in a suite.
_SENT_TO = {
    "anthropic": (*_SAMPLING, "top_k", "stop_sequences", "thinking", "output_config"),
    "openai": (
        *(*_SAMPLING, "seed", "stop", "frequency_penalty", "presence_penalty", "logit_bias", "response_format"),
        *("reasoning_effort", "verbosity", "parallel_tool_calls"),
    ),
    "openai-responses": (*_SAMPLING, "reasoning", "reasoning_effort", "text", "parallel_tool_calls"),
}
# Leaving one of these out is worth a note. `tools` holds only the vendor's built-in ones by now.
_STEERING = {"tools", "function_call", *(name for names in _SENT_TO.values() for name in names)}
_OTHER_NAMES = {
    **dict.fromkeys(("max_completion_tokens", "max_output_tokens", "maxTokens"), "max_tokens"),
    "topP": "top_p",
    "stop_sequences": "stop",
}
_ANTHROPIC_CHOICES = ("auto", "any", "none", "tool")


def api_of(example: Example) -> str:
    """Empty for a model that snapgold has no provider for."""
    model = _model(example)
    if example.vendor == "openai-responses":
        return example.vendor
    if model.startswith("claude") or example.vendor.startswith("anthropic"):
        return "anthropic"
    return "openai" if re.match(r"(?:ft:)?(?:gpt|chatgpt|o\d)", model) or example.vendor == "openai" else ""


def provider_of(example: Example) -> str:
    api, model = api_of(example), _model(example)
    return f"{api}:{model}" if api and model else ""


def _model(example: Example) -> str:
    """Gateways put the vendor before the model's name."""
    return re.sub(r"^(?:openai|anthropic)/", "", example.model.strip())


def params_for(provider: str, example: Example) -> tuple[dict[str, Any], list[str]]:
    """The params to send, and the names of those that steer a model but do not fit this provider."""
    scheme = provider.partition(":")[0]
    api = scheme if scheme in _SENT_TO else api_of(example) or "openai"
    params, left_out = {}, []
    for logged, given in sorted(example.params.items()):
        name, value = _OTHER_NAMES.get(logged, logged), _typed(given)
        if name == "stop" and api == "anthropic":
            name, value = "stop_sequences", value if isinstance(value, list) else [given]
        if name not in _STEERING or value in (None, {}, []) or _is_default(name, value, example):
            continue
        if name in _SENT_TO[api] and _fits(name, value, api):
            params[name] = given if name == "stop" and not isinstance(value, list) else value
        else:
            left_out.append(logged)
    return params, left_out


def _typed(value: Any) -> Any:
    """Some exports write every param as text, or every number with a point."""
    if isinstance(value, str) and re.fullmatch(r"true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?", value):
        value = unpacked(f"[{value}]")[0]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    value = unpacked(value)
    return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


def _is_default(name: str, value: Any, example: Example) -> bool:
    if name in ("tool_choice", "parallel_tool_calls"):
        return not example.request.tools or value in ("auto", {"type": "auto"}, True)
    return name == "response_format" and value == {"type": "text"}


def _fits(name: str, value: Any, api: str) -> bool:
    if name == "tool_choice":
        is_anthropics = isinstance(value, dict) and value.get("type") in _ANTHROPIC_CHOICES
        return is_anthropics == (api == "anthropic")
    # Some integrations log the name of a Python class.
    return name != "response_format" or isinstance(value, dict)
