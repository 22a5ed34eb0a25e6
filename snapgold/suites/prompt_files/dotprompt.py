"""Google's `.prompt` files. They are rendered by its own Handlebars library."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dotpromptz_handlebars import Handlebars, StrictModeError

from snapgold.errors import PlacedError, SnapgoldError, suggest
from snapgold.suites.prompt_files import picoschema
from snapgold.suites.prompt_files.base import (
    EarlierTurns,
    FilePiece,
    Marks,
    Media,
    PromptFile,
    TurnStart,
    front_matter,
    section,
    settings_of,
)
from snapgold.suites.readers.text_file import inside, read_text, shown
from snapgold.typed import plain
from snapgold.wire.media import ANY_IMAGE

_ROLES = {"system": "system", "user": "user", "model": "assistant"}
_SCHEMES = {"googleai": "gemini", "vertexai": "gemini-vertex", "openai": "openai", "anthropic": "anthropic"}
_TAG = re.compile(r"{{(?!~?!)(.*?)}}", re.DOTALL)
_NAME = re.compile(r"""(?:"[^"]*"|'[^']*'|[@.]\w+)|([^\W\d][\w-]*)""")
_PARTIAL = re.compile(r"{{~?\s*>\s*([\w./-]+)")
_INLINE_PARTIAL = re.compile(r"""{{~?#\*inline\s+["']([^"']+)""")


class Dotprompt(PromptFile):
    def compile(self) -> Iterable[str]:
        self._marks = Marks()
        handlebars = Handlebars(escape_html=False, strict=True)
        helpers = {
            "role": self._role,
            "media": self._media,
            # The model speaks next, unless the template says otherwise.
            "history": lambda *_: self._marks(EarlierTurns()) + self._marks(TurnStart("assistant")),
            "section": lambda *_: "",
            "json": _json,
            "ifEquals": lambda pair, block: block.fn() if pair[0] == pair[1] else block.inverse(),
            "unlessEquals": lambda pair, block: block.inverse() if pair[0] == pair[1] else block.fn(),
        }
        for name, helper in helpers.items():
            handlebars.register_helper(name, helper)
        try:
            for file, text in self.includes.items():
                for name in _names_of(file):
                    handlebars.register_partial(name, text)
            self._render = handlebars.compile(self.source)
        except ValueError as error:
            raise PlacedError(self.place_of(self.source), f"template error: {error}.") from None
        tags = _TAG.findall("\n".join([self.source, *self.includes.values()]))
        return {name for tag in tags for name in _NAME.findall(tag) if name}

    def _role(self, given: list[Any], _: Any) -> str:
        if (name := str(given[0])) not in _ROLES:
            raise ValueError(f"a turn's role cannot be `{name}`. {suggest(name, _ROLES).rstrip('.')}")
        return self._marks(TurnStart(_ROLES[name]))

    def _media(self, _: list[Any], options: Any) -> str:
        if not (address := options.hash_value("url")):
            raise ValueError("the `url` of {{media}} is empty. Add it to the case, or put {{#if}} around it")
        return self._marks(Media(str(address), str(options.hash_value("contentType") or ANY_IMAGE)))

    def render(self, values: dict[str, Any]) -> list[FilePiece]:
        self._marks = Marks()
        try:
            return [TurnStart("user"), *self._marks.split(self._render(plain(values)))]
        except StrictModeError as error:
            if not error.path.startswith("@"):
                raise self.missing(error.path, values) from None
            message = f"`{error.path}` is filled in by the application's code, so snapgold cannot send this prompt."
            raise PlacedError(
                self.place_of(error.path), f"{message} Use a `python:` provider with `capture`."
            ) from None
        except (ValueError, IndexError, TypeError) as error:
            helper = re.fullmatch('Missing helper: "(.+)"', str(error))
            if not helper:
                raise PlacedError(self.template.place, f"template error: {error}.") from None
            message = f"the helper `{helper[1]}` is defined in the application's code, so snapgold cannot run it."
            raise PlacedError(self.place_of(helper[1]), f"{message} Use a `python:` provider with `capture`.") from None


def _json(given: list[Any], options: Any) -> str:
    indent = int(options.hash_value("indent") or 0) or None
    return json.dumps(given[0], ensure_ascii=False, indent=indent, separators=None if indent else (",", ":"))


def _names_of(file: str) -> list[str]:
    """What a template may call the partial `prompts/shop/_tone.prompt`: `tone`, `shop/tone` and so on."""
    *folders, last = file.split("/")
    name = last.removeprefix("_").removesuffix(".prompt")
    return ["/".join([*folders[at:], name]) for at in range(len(folders) + 1)]


def read(text: str, name: str, root: Path) -> PromptFile:
    data, body = front_matter(text, name)
    source = body.strip() if data is not None else body
    data = plain(data or {})
    inputs, output, params = section(data, "input"), section(data, "output"), section(data, "config")
    needs, schema = {}, None
    try:
        schema = picoschema.json_schema(output["schema"]) if output.get("schema") else None
    except picoschema.NamedSchema as error:
        needs["output_schema"] = f"its output uses the schema `{error}`, which is defined in the application's code"
    if output.get("format") not in (None, "text", "json"):
        raise SnapgoldError(f"snapgold cannot ask for the output format `{output['format']}`. Use text or json.")
    if output.get("format") == "json" and not output.get("schema"):
        params["response_format"] = {"type": "json_object"}
    tools = _tools(data.get("toolDefs") or [])
    if named := data.get("tools"):
        needs["tools"] = f"its tools, {named}, are defined in the application's code"
    return Dotprompt(
        name,
        text,
        source,
        _partials(source, root / name, root),
        settings_of(_provider(data, params.pop("version", None)), params, tools=tools, output_schema=schema),
        needs,
        section(inputs, "default"),
        _optional(inputs.get("schema")),
    )


def _provider(data: dict[str, Any], version: Any) -> str:
    plugin, _, model = str(data.get("model")).partition("/")
    scheme = "anthropic-vertex" if plugin == "vertexai" and model.startswith("claude") else _SCHEMES.get(plugin)
    return f"{scheme}:{version or model}" if scheme and model else ""


def _tools(definitions: Any) -> list[dict[str, Any]]:
    if not (isinstance(definitions, list) and all(isinstance(each, dict) for each in definitions)):
        raise SnapgoldError("`toolDefs` is a list, each with a `name` and an `inputSchema`. Correct it.")
    return [
        {"name": each.get("name"), "description": each.get("description"), "input_schema": each.get("inputSchema")}
        for each in definitions
    ]


def _optional(schema: Any) -> frozenset[str]:
    if not isinstance(schema, dict):
        return frozenset()
    if isinstance(schema.get("properties"), dict):
        return frozenset(name for name in schema["properties"] if name not in (schema.get("required") or ()))
    names = (key.partition("(")[0] for key in schema)
    return frozenset(name.removesuffix("?") for name in names if name.endswith("?"))


def _partials(source: str, prompt: Path, root: Path, within: tuple[str, ...] = ()) -> dict[str, str]:
    """`{{> tone}}` is the file `_tone.prompt`, beside the prompt or in a folder above it."""
    found: dict[str, str] = {}
    for name in dict.fromkeys(_PARTIAL.findall(source)):
        if name in _INLINE_PARTIAL.findall(source):
            continue
        if name in within:
            raise SnapgoldError(f"the partial `{name}` includes itself. Remove that.")
        file = Path(name).with_name(f"_{Path(name).name}.prompt") if Path(name).name else Path(name)
        folders = (folder for folder in prompt.parents if folder.is_relative_to(root))
        path = next((folder / file for folder in folders if (folder / file).is_file()), None)
        if path is None:
            raise SnapgoldError(f"the partial `{name}` has no file. Save it as {shown(prompt.parent / file, root)}.")
        path = inside(root, shown(path, root))
        text = found[shown(path, root)] = read_text(path, root)
        found |= _partials(text, prompt, root, (*within, name))
    return found
