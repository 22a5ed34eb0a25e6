"""promptfoo's providers, as specs and params."""

import re
from typing import Any, NamedTuple

from snapgold.errors import SnapgoldError
from snapgold.importers.draft import Unsupported, listed
from snapgold.importers.promptfoo.config import Config
from snapgold.importers.reading import as_object
from snapgold.suites.conversation import read_tools
from snapgold.suites.setup import tool_data
from snapgold.suites.templates.tags import has_placeholder
from snapgold.typed import place_of

_CHAT_MODEL = re.compile(r"(openai|anthropic):(?:chat:|messages:)?(.+)")
_OTHER_API = re.compile(r"(?:completion|responses|embeddings?|assistant|agents|image|moderation|realtime|chat)(?::|$)")
_PARAMS = {
    "anthropic": ("max_tokens", "stop_sequences", "thinking", "tool_choice"),
    "openai": (
        *("max_tokens", "max_completion_tokens", "temperature", "top_p", "seed", "stop"),
        *("frequency_penalty", "presence_penalty", "response_format", "reasoning_effort"),
        *("tool_choice", "parallel_tool_calls"),
    ),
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
    match = _CHAT_MODEL.fullmatch(spec)
    if spec != "echo" and (not match or _OTHER_API.match(match[2]) or has_placeholder(spec)):
        # The rest of an id can be a URL with a key in it.
        raise Unsupported(f"`{spec.partition(':')[0]}` is not an OpenAI or Anthropic chat model here. Use --provider")
    config.draft.drop_other_keys(where, given, ("id", "label", "config"))
    params, tools = {}, []
    for key, value in as_object(given.get("config"), where, "`config`").items():
        with config.draft.carrying(where, f"`{key}` of {spec}"):
            if re.match("api(?:BaseUrl|Host|Key)", key):
                raise Unsupported("set it in the environment, or under [providers] in the settings")
            if key == "tools" and match:
                tools = _read_tools(config, value)
                continue
            if not match or key not in _PARAMS[match[1]] or has_placeholder(value):
                raise Unsupported("it is not a param that can be sent to this provider")
            params[key] = config.resolved(value)
    spec, model = (f"{match[1]}:{match[2]}", match[2]) if match else (spec, spec)
    return Model(str(given.get("label") or model), spec, params, tools)


def _read_tools(config: Config, given: Any) -> list[dict[str, Any]]:
    entries = [tool for entry in listed(given) for tool in listed(config.resolved(entry))]
    if has_placeholder(entries):
        raise Unsupported("a tool holds a placeholder")
    try:
        tools = read_tools(entries)
    except SnapgoldError as error:
        raise Unsupported(str(error)) from None
    config.draft.note("promptfoo's assertions see a tool call as JSON text. Here only `tool_called` sees it")
    return list(map(tool_data, tools))
