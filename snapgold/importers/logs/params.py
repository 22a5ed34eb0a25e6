"""The logged params that can be sent again, as the provider takes them."""

import re
from collections.abc import Callable
from typing import Any

from snapgold.importers.logs.calls import unpacked
from snapgold.importers.logs.examples import Example
from snapgold.importers.logs.formats.spans import unwrapped
from snapgold.importers.logs.models import provider_of
from snapgold.wire.gemini import snake_name

_COMMON = ("max_tokens", "tool_choice")
_SAMPLING = ("temperature", "top_p")
_PENALTIES = ("frequency_penalty", "presence_penalty")
# Only what is listed is carried over, so that no header, address or key of a log ends up in a suite.
# `tools` holds only the vendor's built-in ones by now.
_SENT_TO = {
    "anthropic": (*_COMMON, "stop", "thinking", "output_config"),
    "openai": (
        *(*_COMMON, *_SAMPLING, *_PENALTIES, "seed", "stop", "logit_bias", "response_format"),
        *("reasoning_effort", "verbosity", "parallel_tool_calls"),
    ),
    "openai-responses": (*_COMMON, *_SAMPLING, "reasoning", "reasoning_effort", "text", "parallel_tool_calls"),
    "gemini": (
        *(*_COMMON, *_SAMPLING, *_PENALTIES, "top_k", "seed", "stop", "response_mime_type"),
        *("thinking_config", "safety_settings", "tool_config"),
    ),
    "bedrock": (*_COMMON, *_SAMPLING, "stop", "thinking"),
}
# Leaving one of these out is worth a note.
_STEERING = {"tools", "function_call", "guardrail_config", *(name for names in _SENT_TO.values() for name in names)}
_OTHER_NAMES = {"max_completion_tokens": "max_tokens", "max_output_tokens": "max_tokens", "stop_sequences": "stop"}
# These refuse every way to steer their sampling. gpt-5.1 to 5.5 do so only while they are told to reason.
_ALWAYS_REASONS = re.compile(r"o\d|gpt-5(?:-(?!chat)|$)|gpt-5\.[6-9]|gpt-[6-9]")


def _within(least: float, most: float, *kinds: type) -> Callable[[Any], bool]:
    return lambda value: type(value) in kinds and least <= value <= most


def _is(kind: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kind)


# Integrations log -1 for no limit, the name of a Python class for a format, and more of the kind.
_VALID: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("max_tokens", "top_k"), _within(1, 10**7, int)),
    **dict.fromkeys(_PENALTIES, _within(-2, 2, int, float)),
    **dict.fromkeys(("reasoning_effort", "verbosity", "response_mime_type"), _is(str)),
    "temperature": _within(0, 2, int, float),
    "top_p": _within(0, 1, int, float),
    "seed": _within(0, 2**63, int),
    "parallel_tool_calls": _is(bool),
    "safety_settings": _is(list),
    "stop": lambda value: isinstance(value, str) or (isinstance(value, list) and all(map(_is(str), value))),
    "tool_choice": bool,
}


def params_for(provider: str, example: Example) -> tuple[dict[str, Any], list[str]]:
    """The params to send, and the names of those that steer a model but do not fit this provider."""
    api = _api_of(provider) or _api_of(provider_of(example)) or "openai"
    taken = set(_SENT_TO[api])
    if api.startswith("openai") and _reasons(provider.partition(":")[2], example):
        taken -= {*_SAMPLING, *_PENALTIES, "stop", "logit_bias"}
    params, left_out = {}, []
    for logged, given in sorted(example.params.items()):
        name, value = _OTHER_NAMES.get(snake_name(logged), snake_name(logged)), _typed(given)
        if name not in _STEERING or value in (None, {}, []) or _is_default(name, value, example):
            continue
        if name == "stop":
            value = value if isinstance(value, list | dict) else str(given)
        elif name == "tool_choice":
            value = _tool_choice(value, api)
        if name not in taken or not _VALID.get(name, _is(dict))(value):
            left_out.append(logged)
        elif name == "stop" and api == "anthropic":
            params["stop_sequences"] = value if isinstance(value, list) else [value]
        else:
            params[name] = value
    return params, left_out


def _api_of(provider: str) -> str:
    """Empty for a provider that the settings name, or that runs code."""
    scheme = provider.partition(":")[0]
    return next((api for api in (scheme, scheme.partition("-")[0]) if api in _SENT_TO), "")


def _reasons(model: str, example: Example) -> bool:
    reasoning = _typed(example.params.get("reasoning"))
    effort = example.params.get("reasoning_effort") or (isinstance(reasoning, dict) and reasoning.get("effort"))
    return effort != "none" and bool(_ALWAYS_REASONS.match(model) or (effort and model.startswith("gpt-5")))


def _typed(value: Any) -> Any:
    """Some exports write every param as text, or every number with a point, or leave OTLP's wrapping on it."""
    if isinstance(value, str) and re.fullmatch(r"true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?", value):
        value = unpacked(f"[{value}]")[0]
    value = unwrapped(unpacked(value))
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


def _is_default(name: str, value: Any, example: Example) -> bool:
    if name in ("tool_choice", "parallel_tool_calls"):
        return not example.request.tools or value in ("auto", {"type": "auto"}, {"auto": {}}, True)
    if name == "response_mime_type":
        return bool(example.request.output_schema) or value == "text/plain"
    return name == "response_format" and value == {"type": "text"}


def _tool_choice(given: Any, api: str) -> Any:
    """Every provider but Anthropic's takes it as chat completions writes it. None if it cannot be read."""
    match given:
        case (
            {"name": str(name)}
            | {"toolName": str(name)}
            | {"function": {"name": str(name)}}
            | {"tool": {"name": str(name)}}
        ):
            return (
                {"type": "tool", "name": name}
                if api == "anthropic"
                else {"type": "function", "function": {"name": name}}
            )
        case "required" | "any" | {"type": "required" | "any"} | {"any": _}:
            return {"type": "any"} if api == "anthropic" else "required"
        case "none" | {"type": "none"} if api != "bedrock":
            return {"type": "none"} if api == "anthropic" else "none"
    return None
