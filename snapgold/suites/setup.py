"""Merges the settings from every source into a `Setup`, which the cases of a suite share."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snapgold.errors import Place, Problems, SnapgoldError
from snapgold.records import Source, Templates, Tool
from snapgold.scoring.normalise import Mask
from snapgold.scoring.paths import validate_path
from snapgold.scoring.rules import DEFAULT_TOLERANCE, Rules
from snapgold.scrubbing.scrubber import REDACTED, scrubber
from snapgold.suites.conversation import read_tools
from snapgold.suites.options import DEFAULT_SAMPLES, Options, read_masks, read_passes
from snapgold.suites.project import Layer, Project
from snapgold.suites.prompt_files.loading import read_prompt_file, with_defaults
from snapgold.suites.readers.data_file import read_data
from snapgold.suites.readers.text_file import inside, matching, read_bytes, shown
from snapgold.suites.templates.rendering import Renderer, Template
from snapgold.suites.tool_results import ToolResults, read_tool_results
from snapgold.text import canonical_json, digest, to_json
from snapgold.typed import convert

if TYPE_CHECKING:
    from snapgold.suites.prompt_files.base import PromptFile

# Among a prompt's templates, this comes before the name of a file of `depends_on`.
DEPENDENCY = "depends_on/"
_MOST_COPIED_BYTES = 256 * 2**10
_PRIVATE_FILE = re.compile(r"(?:^|/)\.|\.(?:env|pem|key)$|secret|credential", re.IGNORECASE)
_ALTERNATIVES = {"system": "system_text", "system_text": "system", "prompt": "prompt_text", "prompt_text": "prompt"}


@dataclass(frozen=True, eq=False)
class Setup:
    """Merged settings, with the files that they name already read. Only a case with `options` has its own."""

    # The first line of the suite's file, for errors that belong to no particular line.
    place: Place
    options: Options
    places: dict[str, Place]
    rules: Rules
    # How many outputs to record. Only where `options.samples` is written does a golden have to hold them all.
    samples: int
    redactions: tuple[Mask, ...]
    # `passes: 4 of 5` is (4, 5).
    passes: tuple[int, int]
    source: Source
    system: Template | None = None
    # None if the suite sets no prompt. The user turn is then the case's `input`.
    prompt: Template | None = None
    tools: tuple[Tool, ...] = ()
    output_schema: dict[str, Any] | None = None
    # A line for each file of `depends_on`: its name and its hash.
    dependencies: str = ""
    # The text of those files, so that a report can show how one changed.
    dependency_texts: Templates = field(default_factory=dict)
    attachments: tuple[Template, ...] = ()
    # None unless snapgold runs the tool loop.
    tool_results: ToolResults | None = None
    # Under `capture`, once the code has run: the texts of its prompt, which take the place of the suite's.
    captured: Templates | None = None
    # The provider is an endpoint, which shows no steps.
    answers_only: bool = False
    # Where `prompt` is another tool's file, which gives whole turns.
    prompt_file: "PromptFile | None" = None

    @property
    def calibrated(self) -> bool:
        return self.samples > 1 and self.options.compare != "none" and not isinstance(self.options.tolerance, float)

    @cached_property
    def variables(self) -> frozenset[str]:
        """The variables that the system prompt, the user turn and the attachments' paths use."""
        templates = filter(None, (self.system, self.prompt, *self.attachments))
        names = frozenset(name for template in templates for name in template.variables)
        return names if self.prompt else names | {"input"}

    @property
    def template_texts(self) -> dict[str, str]:
        """By name, with the files that they include. Another tool's prompt file goes by its own name."""
        templates = {"system": self.system, self.prompt_file.name if self.prompt_file else "prompt": self.prompt}
        texts = {name: template.source for name, template in templates.items() if template}
        return texts | {name: text for each in templates.values() if each for name, text in each.includes.items()}

    @cached_property
    def templates(self) -> Templates:
        """The prompt's source texts, redacted. They are stored with the goldens, to show later how it changed."""
        if self.captured is not None:
            return (
                self.captured | ({"depends_on": self.dependencies} if self.dependencies else {}) | self.dependency_texts
            )
        texts = {
            **self.template_texts,
            "tools": to_json([tool_data(tool) for tool in self.tools], indent=2) if self.tools else "",
            "tool_results": to_json(self.tool_results.by_name, indent=2) if self.tool_results else "",
            "output_schema": to_json(self.output_schema, indent=2) if self.output_schema else "",
            "depends_on": self.dependencies,
            **self.dependency_texts,
        }
        return scrubber(self.redactions).plain.record({name: text for name, text in texts.items() if text})

    @cached_property
    def templates_digest(self) -> str:
        return digest(canonical_json(self.templates))


def tool_data(tool: Tool) -> dict[str, Any]:
    data = {
        "name": tool.name,
        "description": tool.description,
        "input_schema": tool.input_schema,
        "strict": tool.strict,
    }
    return {key: value for key, value in data.items() if value or key == "input_schema"}


def merge(layers: Sequence[Layer]) -> Layer:
    """Later layers win, but `params`, `extract` and `tool_results` merge by key, and `redact` lists add up."""
    values: dict[str, Any] = {}
    places: dict[str, Place] = {}
    written_tolerance = None
    for layer in layers:
        for key, value in layer.values.items():
            if key not in Options.__struct_fields__:
                continue
            values.pop(_ALTERNATIVES.get(key, ""), None)
            if key in ("params", "extract", "tool_results"):
                value = {**values.get(key, {}), **value}
            elif key == "redact":
                value = (*values.get(key, ()), *value)
            values[key], places[key] = value, layer.places[key]
            if key == "tolerance" and not places[key].file.startswith("--"):
                written_tolerance = value
    return Layer(values, places, written_tolerance)


def build_setup(
    project: Project, renderer: Renderer, layer: Layer, fallback: Place, problems: Problems, like: Setup | None = None
) -> Setup:
    """Builds a `Setup` from merged settings. A bad setting is reported to `problems` and left at its default.

    `like` is an earlier setup. Files that it has already read are not read again.
    """
    root, prompt_file, is_broken = project.root, None, False
    if name := layer.values.get("prompt"):
        try:
            prompt_file = like.prompt_file if like and like.options.prompt == name else read_prompt_file(root, name)
        except SnapgoldError as error:
            problems.add_error(layer.places["prompt"], error)
            is_broken = True
    if prompt_file:
        layer = with_defaults(layer, prompt_file, project.settings.providers, problems)
    options = Options(**layer.values)

    def read(key: str, reader: Any, default: Any = None) -> Any:
        if value := getattr(options, key):
            with problems.at(layer.places.get(key, fallback)):
                return reader(value)
        return default

    def reuse(part: str, key: str, reader: Any, default: Any = None) -> Any:
        if like and getattr(like.options, key) == getattr(options, key):
            return getattr(like, part)
        return read(key, reader, default)

    def template(name: str) -> Template | None:
        if name == "prompt" and (prompt_file or is_broken):
            found = prompt_file.template if prompt_file else None
        elif getattr(options, name):
            found = reuse(name, name, lambda file: _template_file(renderer, root, name, file))
        elif getattr(options, f"{name}_text"):
            place = layer.places.get(f"{name}_text", fallback)
            found = read(f"{name}_text", lambda text: renderer.from_text(text, _first_line(text, place)))
        else:
            return None
        # A broken template has been reported already. An empty one takes its place, so that it causes no further
        # errors.
        return found or renderer.from_text("", fallback)

    def path_templates(paths: tuple[str, ...]) -> tuple[Template, ...]:
        return tuple(renderer.from_text(path, layer.places.get("attachments", fallback)) for path in paths)

    def data(value: Any) -> Any:
        return read_data(root, value) if isinstance(value, str) else value

    for key in ("ignore", "unordered", "paths"):
        read(key, _validate_paths)
    read("endpoint", lambda endpoint: _validate_paths(filter(None, [endpoint.answer])))
    samples = options.samples or _default_samples(options, layer.written_tolerance)
    if options.tolerance == "auto" and samples == 1 and options.compare != "none":
        problems.add(layer.places["tolerance"], "`tolerance: auto` needs stored samples. Add `samples: 5`.")
    if options.compare == "fields" and not options.extract:
        problems.add(layer.places["compare"], "`compare: fields` needs fields. Add `extract`.")

    fixed = options.tolerance if isinstance(options.tolerance, float) else None
    named = project.settings.providers.get(options.provider)
    return Setup(
        place=Place(fallback.file, 1),
        options=options,
        places=layer.places,
        rules=Rules(
            method=options.compare,
            tolerance=DEFAULT_TOLERANCE if fixed is None else fixed,
            masks=read("masks", read_masks, ()),
            ignore=options.ignore,
            unordered=options.unordered,
            numeric_tolerance=options.numeric_tolerance,
            paths=tuple(options.paths.items()),
            embedding_model=read("embedding_model", lambda name: _model_or_folder(root, name), ""),
        ),
        samples=samples,
        redactions=read("redact", lambda entries: read_masks(entries, REDACTED), ()),
        passes=read("passes", read_passes, (1, 1)),
        source=Source(options.provider, {**(named.params if named else {}), **options.params}),
        system=template("system"),
        prompt=template("prompt"),
        prompt_file=prompt_file,
        tools=reuse("tools", "tools", lambda value: read_tools(data(value)), ()),
        tool_results=read("tool_results", lambda given: read_tool_results(given, options.max_steps)),
        output_schema=reuse(
            "output_schema", "output_schema", lambda value: convert(data(value), dict[str, Any], "output_schema")
        ),
        dependencies=reuse("dependencies", "depends_on", lambda patterns: _hash_files(root, patterns), ""),
        dependency_texts=reuse("dependency_texts", "depends_on", lambda patterns: _texts_of_files(root, patterns), {}),
        attachments=read("attachments", path_templates, ()),
    )


def _default_samples(options: Options, written_tolerance: Any) -> int:
    """One where samples would never be used. `--tolerance 0.8` lasts for one run, so it does not count."""
    fixed = isinstance(written_tolerance, float) and options.tolerance != "auto"
    return 1 if fixed or options.compare in ("exact", "none") else DEFAULT_SAMPLES


def _model_or_folder(root: Path, name: str) -> str:
    return str(inside(root, name)) if os.path.isdir(root / name) else name


def _validate_paths(paths: Any) -> None:
    for path in () if paths is True else paths:
        validate_path(path)


def _first_line(text: str, key_place: Place) -> Place:
    """Where an inline template starts. One that ends in a newline is a YAML block, which starts below its key."""
    return Place(key_place.file, key_place.line + text.endswith("\n"))


def _template_file(renderer: Renderer, root: Path, key: str, name: str) -> Template:
    if "\n" in name or "{{" in name or (" " in name and not Path(name).suffix[1:].isalnum()):
        raise SnapgoldError(f"`{key}` names a file. For text written here, use `{key}_text`.")
    if key == "system" and read_prompt_file(root, name):
        raise SnapgoldError(f"{name} holds whole turns and settings. Name it under `prompt`.")
    return renderer.from_file(name)


def _files(root: Path, patterns: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Without their kind of line end, byte order mark or final newlines, which vary between checkouts."""
    for name in sorted({shown(path, root) for pattern in patterns for path in matching(root, pattern)}):
        yield name, read_bytes(root / name, root).removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip(b"\n")


def _hash_files(root: Path, patterns: Sequence[str]) -> str:
    return "\n".join(f"{name} {hashlib.sha256(content).hexdigest()}" for name, content in _files(root, patterns))


def _texts_of_files(root: Path, patterns: Sequence[str]) -> Templates:
    """The smallest first, as far as there is room. A file such as `.env` is never copied."""
    texts, room = {}, _MOST_COPIED_BYTES
    for name, content in sorted(_files(root, patterns), key=lambda file: len(file[1])):
        if len(content) <= room and b"\0" not in content and not _PRIVATE_FILE.search(name):
            texts[f"{DEPENDENCY}{name}"], room = content.decode(errors="replace"), room - len(content)
    return texts
