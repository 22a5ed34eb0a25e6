"""Params in the words of OpenAI or Anthropic, read for a third API, so that a suite can try any model as it is."""

from typing import Any, NamedTuple

from snapgold.errors import SnapgoldError
from snapgold.providers.base import output_limit
from snapgold.wire.turns import without

_NAMES = (
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "maxTokens", "stop", "stop_sequences"),
    *("tool_choice", "reasoning_effort", "n", "extra_headers", "extra_body"),
)


class CommonParams(NamedTuple):
    max_tokens: int | None
    stop: Any
    # One of auto, any and none, or empty. With `any`, a `tool` may be named.
    tool_mode: str
    tool: str
    effort: Any
    # All other params, but for `extra_headers` and `extra_body`.
    others: dict[str, Any]


def read(params: dict[str, Any]) -> CommonParams:
    stop = params.get("stop", params.get("stop_sequences"))
    limit = output_limit(params)
    if limit is None and params.get("max_tokens") is not None:
        raise SnapgoldError("`max_tokens` in `params` is a whole number. Correct it.")
    return CommonParams(
        limit,
        [stop] if isinstance(stop, str) else stop,
        *_tool_choice(params.get("tool_choice")),
        params.get("reasoning_effort"),
        without(params, *_NAMES),
    )


def _tool_choice(given: Any) -> tuple[str, str]:
    match given:
        case None:
            return "", ""
        case {"name": str(name)} | {"function": {"name": str(name)}}:
            return "any", name
        case str(mode) | {"type": str(mode)} if mode in ("auto", "any", "none", "required"):
            return mode.replace("required", "any"), ""
    raise SnapgoldError("`tool_choice` in `params` is auto, required, none or `{name: TOOL}`. Correct it.")


def given_only(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, {}, [], "")}
