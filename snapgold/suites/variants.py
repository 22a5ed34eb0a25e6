"""A case under another version of its prompt. The version exists only in memory: no file is touched."""

import dataclasses
import json
from typing import Any, Literal, NamedTuple

import msgspec

from snapgold.errors import Place, SnapgoldError
from snapgold.records import Source, Templates, Tool
from snapgold.scrubbing.scrubber import scrubber
from snapgold.suites.cases import Case
from snapgold.suites.fingerprint import fingerprint
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import read_text
from snapgold.suites.setup import DEPENDENCY, Setup, tool_data
from snapgold.suites.templates.rendering import Renderer, Template
from snapgold.suites.tool_results import read_tool_results
from snapgold.text import to_json

_MAIN_TEMPLATES = ("system", "prompt")
# The entries of `Templates` that are neither a template nor an included file.
_JSON = ("tools", "tool_results", "output_schema")
_NOT_TEXT = (*_JSON, "depends_on")
_SETTINGS = {"description": "tools", "tool": "tools", "tool_result": "tool_results", "param": "params"}


class PromptPart(NamedTuple):
    """One thing in a prompt that can be changed on its own."""

    kind: Literal["template", "include", "description", "tool", "tool_result", "output_schema", "param", "provider"]
    name: str = ""

    @property
    def is_prose(self) -> bool:
        return self.kind in ("template", "include", "description")


# All that is asked of the model, apart from what a case brings itself. An empty text means that the part is absent.
Version = dict[PromptPart, str]


def version_of(setup: Setup, source: Source) -> Version:
    """Today's version. Unlike the stored one, it is not redacted."""
    tools = [tool_data(tool) for tool in setup.tools]
    return _version(setup.template_texts, tools, setup.options.tool_results, setup.output_schema, source)


def stored_version(templates: Templates, source: Source) -> Version:
    texts = {
        name: text for name, text in templates.items() if name not in _NOT_TEXT and not name.startswith(DEPENDENCY)
    }
    try:
        tools, results, schema = (json.loads(templates.get(name, "{}")) for name in _JSON)
    except ValueError:
        raise SnapgoldError("a redaction has broken the stored copy of its tools or its output schema") from None
    return _version(texts, tools, results, schema, source)


def _version(texts: dict[str, str], tools: Any, results: Any, schema: Any, source: Source) -> Version:
    version = {PromptPart("template", "system"): "", PromptPart("template", "prompt"): "{{ input }}"}
    version |= {
        PromptPart("template" if name in _MAIN_TEMPLATES else "include", name): text for name, text in texts.items()
    }
    for tool in tools:
        version[PromptPart("description", tool["name"])] = tool.get("description", "")
        version[PromptPart("tool", tool["name"])] = to_json({key: tool[key] for key in tool if key != "description"})
    version |= {PromptPart("tool_result", name): to_json(result) for name, result in (results or {}).items()}
    version[PromptPart("output_schema")] = to_json(schema) if schema else ""
    version |= {PromptPart("param", name): to_json(value) for name, value in source.params.items()}
    return version | {PromptPart("provider"): source.provider}


def source_of(version: Version) -> Source:
    return Source(version[PromptPart("provider")], _values(version, "param"))


def _values(version: Version, kind: str) -> dict[str, Any]:
    return {part.name: json.loads(text) for part, text in version.items() if part.kind == kind and text}


class Variant:
    """One version, compiled once for all the cases that share `setup`. Raises if it is no valid template."""

    def __init__(self, project: Project, setup: Setup, version: Version) -> None:
        included = {part.name: text for part, text in version.items() if part.kind == "include"}
        self._renderer = Renderer(project.root, project.settings.prompts_dir, included)
        self.source, schema = source_of(version), version[PromptPart("output_schema")]
        prompt, results = version[PromptPart("template", "prompt")], _values(version, "tool_result")
        file = setup.prompt_file and setup.prompt_file.with_texts(included)
        self._setup = dataclasses.replace(
            setup,
            system=self._template(version[PromptPart("template", "system")], setup.system, setup),
            prompt=file.template if file else self._user_turn(prompt, setup),
            prompt_file=file,
            attachments=tuple(self._renderer.from_text(each.source, each.place) for each in setup.attachments),
            tools=tuple(_tool(version, part) for part, text in version.items() if part.kind == "tool" and text),
            output_schema=json.loads(schema) if schema else None,
            source=_with_credentials(self.source, setup),
            tool_results=read_tool_results(results, setup.options.max_steps) if results else None,
        )

    def _user_turn(self, source: str, setup: Setup) -> Template | None:
        return self._template(source, setup.prompt, setup) if setup.prompt or source != "{{ input }}" else None

    def _template(self, source: str, like: Template | None, setup: Setup) -> Template:
        return self._renderer.from_text(source, like.place if like else setup.place)

    def of(self, case: Case) -> Case:
        request = case.render_with(self._setup, self._renderer)
        loop = self._setup.tool_results
        prompt = fingerprint(request, self._setup.dependencies, loop.by_name if loop else None)
        return msgspec.structs.replace(case, setup=self._setup, request=request, fingerprint=prompt)


def _with_credentials(source: Source, setup: Setup) -> Source:
    """A version's source is scrubbed. Today's credentials go back in, but only for the provider that they are for."""
    today, scrubbed = setup.source, scrubber(setup.redactions, setup.rules.masks).record(setup.source)
    if source.provider != scrubbed.provider:
        return source
    unchanged = [name for name, value in scrubbed.params.items() if source.params.get(name, ...) == value]
    own = {name: value for name, value in today.params.items() if name in (*unchanged, "extra_headers")}
    return Source(today.provider, source.params | own)


def _tool(version: Version, part: PromptPart) -> Tool:
    return Tool(**json.loads(version[part]), description=version.get(PromptPart("description", part.name), ""))


def place_in(project: Project, setup: Setup, part: PromptPart, text: str = "", lines_above: int = 0) -> Place:
    """Where a user finds `text`, which has that many lines of its part above it."""
    if setup.prompt_file and part == PromptPart("include", setup.prompt_file.name):
        return _look_for(project, setup.prompt_file.template.place, text.partition("\n")[0])
    if part.kind == "include":
        file = Renderer(project.root, project.settings.prompts_dir).file_of(part.name)
        return Place(file, 1 + lines_above)
    if part.kind == "template" and getattr(setup.options, part.name):
        return Place(getattr(setup, part.name).place.file, 1 + lines_above)
    setting = f"{part.name}_text" if part.kind == "template" else _SETTINGS.get(part.kind, part.kind)
    start = setup.places.get(setting, setup.place)
    if setting in ("tools", "output_schema") and isinstance(file := getattr(setup.options, setting), str) and file:
        start = Place(file, 1)
    wanted = text.partition("\n")[0] if part.is_prose else part.name
    return _look_for(project, start, wanted) if wanted and (project.root / start.file).is_file() else start


def _look_for(project: Project, start: Place, text: str) -> Place:
    """YAML can fold and escape a value's lines, so counting them would not give its place in the file."""
    lines = read_text(project.root / start.file, project.root).split("\n")
    below = (number for number, line in enumerate(lines, 1) if number >= start.line and text[:40] in line)
    return Place(start.file, next(below, start.line))
