"""promptfoo's providers, as specs and params."""

import re
from typing import Any, NamedTuple

from snapgold.errors import SnapgoldError
from snapgold.importers.draft import Unsupported, listed
from snapgold.importers.promptfoo.config import Config
from snapgold.importers.source_files import as_json_schema, as_object
from snapgold.suites.conversation import read_tools
from snapgold.suites.setup import tool_data
from snapgold.suites.templates.tags import has_placeholder
from snapgold.typed import place_of
from snapgold.wire.gemini import snake_name

# The start of each id, and snapgold's provider for it. The longest that fits counts.
_SCHEMES = {
    **dict.fromkeys(("openai:", "openai:chat:"), "openai"),
    **dict.fromkeys(("anthropic:", "anthropic:messages:"), "anthropic"),
    **dict.fromkeys(("google:", "google:chat:"), "gemini"),
    **dict.fromkeys(("vertex:", "vertex:chat:"), "gemini-vertex"),
    **dict.fromkeys(("bedrock:", "bedrock:converse:"), "bedrock"),
    "openai:responses:": "openai-responses",
}
_OTHER_API = re.compile(
    r"(?:completion|responses|embeddings?|assistant|agents?|image|video|moderation|realtime|live|chat|kb|chatkit"
    r"|knowledge-base|transcription|codex-sdk|claude-agent-sdk|claude-code)(?::|$)"
)
_SAMPLING = ("temperature", "top_p")
_GEMINIS = (*_SAMPLING, "max_output_tokens", "top_k", "stop_sequences", "seed", "generation_config", "safety_settings")
_PARAMS = {
    "anthropic": ("max_tokens", "stop_sequences", "thinking", "tool_choice"),
    "openai": (
        *("max_tokens", "max_completion_tokens", *_SAMPLING, "seed", "stop"),
        *("frequency_penalty", "presence_penalty", "response_format", "reasoning_effort"),
        *("tool_choice", "parallel_tool_calls"),
    ),
    "openai-responses": (
        *("max_tokens", "max_output_tokens", *_SAMPLING, "reasoning", "reasoning_effort", "response_format"),
        *("verbosity", "tool_choice", "parallel_tool_calls"),
    ),
    "gemini": (*_GEMINIS, "tool_config"),
    "bedrock": ("max_tokens", *_SAMPLING, "stop", "stop_sequences", "thinking", "tool_choice"),
}


class Model(NamedTuple):
    label: str
    spec: str
    params: dict[str, Any]
    tools: list[dict[str, Any]]


def read_providers(config: Config) -> list[Model]:
    entries = listed(config.document.get("providers", config.document.get("targets")))
    models = []
    for at, entry in enumerate(entries):
        place = place_of(entries, at, config.place)
        with config.draft.carrying(place, "a provider"):
            for each in listed(config.resolved(entry)):
                with config.draft.carrying(place, "a provider"):
                    models.append(read_provider(config, each, place))
    return models


def read_provider(config: Config, entry: Any, where: object) -> Model:
    given = entry if isinstance(entry, dict) else {"id": entry}
    if "id" not in given and len(given) == 1:
        ((name, settings),) = given.items()
        given = {**as_object(settings, where, "a provider"), "id": name}
    spec = str(given.get("id"))
    scheme, model = _scheme_and_model(spec)
    config.draft.drop_other_keys(where, given, ("id", "label", "config"))
    settings = as_object(given.get("config"), where, "`config`")
    if scheme and settings.keys() & {"apiBaseUrl", "apiHost"}:
        # Without its address, the prompts would go to the vendor.
        raise Unsupported(f"{spec} has a server of its own. Define it under [providers], and name it with --provider")
    taken = _PARAMS.get(scheme) or _PARAMS.get(scheme.partition("-")[0], ())
    params, tools = {}, []
    for key, value in settings.items():
        with config.draft.carrying(where, f"`{key}` of {spec}"):
            if re.match("apiKey|region|profile|projectId|accessKeyId|secretAccessKey|sessionToken", key):
                raise Unsupported("set it in the environment, or under [providers] in the settings")
            if key == "tools" and scheme:
                tools = _read_tools(config, value)
            elif snake_name(key) in taken and not has_placeholder(value):
                params[snake_name(key)] = config.resolved(value)
            else:
                raise Unsupported("it is not a param that can be sent to this provider")
    return Model(str(given.get("label") or model), f"{scheme}:{model}" if scheme else spec, params, tools)


def _scheme_and_model(spec: str) -> tuple[str, str]:
    """`echo` has no scheme."""
    if spec == "echo":
        return "", spec
    start = max((start for start in _SCHEMES if spec.startswith(start)), key=len, default="")
    scheme, model = _SCHEMES.get(start, ""), spec.removeprefix(start)
    if scheme == "gemini-vertex" and not model.startswith("gemini"):
        scheme = "anthropic-vertex" if model.startswith("claude") else ""
    if not (scheme and model) or _OTHER_API.match(model) or has_placeholder(spec):
        # The rest of an id can be a URL with a key in it.
        raise Unsupported(f"`{spec.partition(':')[0]}` names no chat model that snapgold can call. Use --provider")
    return scheme, model


def _read_tools(config: Config, given: Any) -> list[dict[str, Any]]:
    entries = [tool for entry in listed(given) for tool in listed(config.resolved(entry))]
    # Gemini groups its tools, and Bedrock wraps each.
    entries = [each for tool in entries for each in _declared(tool)]
    if has_placeholder(entries):
        raise Unsupported("a tool holds a placeholder")
    try:
        tools = read_tools(entries)
    except SnapgoldError as error:
        raise Unsupported(str(error)) from None
    config.draft.note("promptfoo's assertions see a tool call as JSON text. Here only `tool_called` sees it")
    return list(map(tool_data, tools))


def _declared(tool: Any) -> list[Any]:
    match tool:
        case {"functionDeclarations": list(group)} | {"function_declarations": list(group)}:
            return list(map(as_json_schema, group))
        case {"toolSpec": {"inputSchema": {"json": schema}, **others}}:
            return [{**others, "input_schema": schema}]
    return [tool]
