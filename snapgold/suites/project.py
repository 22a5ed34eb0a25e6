"""Finds a project and reads its settings file."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from snapgold.errors import LimitError, Place, PlacedError, Problems, SnapgoldError
from snapgold.root import SETTINGS_FILE as SETTINGS_FILE
from snapgold.root import is_pytest_root
from snapgold.root import settings_file as settings_file
from snapgold.scoring.shape import check_nesting, too_deep
from snapgold.suites.options import Options, Settings
from snapgold.suites.readers.text_file import inside, pasting_hint, read_text
from snapgold.typed import LinedDict, place_of, read_settings


class Layer(NamedTuple):
    """The settings from one source, such as the settings file or a suite, and where each was written."""

    values: dict[str, Any]
    places: dict[str, Place]
    # Of merged layers: the `tolerance` that the files give, whatever a flag says.
    written_tolerance: Any = None


NO_OPTIONS = Layer({}, {})


def read_layer(given: dict[str, Any], place: Place, problems: Problems, record: type[Options] = Options) -> Layer:
    """Reads the settings that `record` defines, and reports any other key to `problems`."""
    misplaced = set(Settings.__struct_fields__).difference(record.__struct_fields__).intersection(given)
    for key in sorted(misplaced):
        problems.add(place_of(given, key, place), f"`{key}` holds for a whole run. Move it to {SETTINGS_FILE}.")
    # As in Docker Compose files, keys that start with x- are ignored, so that they can hold YAML anchors.
    values = read_settings(given, record, place, problems, skip=misplaced | {k for k in given if k.startswith("x-")})
    for name in ("system", "prompt"):
        if name in values and f"{name}_text" in values:
            problems.add(place_of(given, name, place), f"`{name}` and `{name}_text` are both set. Keep one.")
    return Layer(values, {key: place_of(given, key, place) for key in values})


@dataclass(frozen=True)
class Project:
    root: Path
    settings: Settings = field(default_factory=Settings)
    defaults: Layer = NO_OPTIONS

    @property
    def fixtures(self) -> Path:
        return inside(self.root, self.settings.fixtures_dir)

    @property
    def goldens(self) -> Path:
        return inside(self.root, self.settings.goldens_dir)

    @property
    def state(self) -> Path:
        return self.root / ".snapgold"


def open_project(start: Path | None = None) -> Project:
    start = (start or Path.cwd()).resolve()
    path = settings_file(start)
    if path is None:
        if any((start / Settings().fixtures_dir).glob("*.y*ml")):
            return Project(start)
        if root := next(filter(is_pytest_root, (start, *start.parents)), None):
            return Project(root)
        raise SnapgoldError(f"no {SETTINGS_FILE} in this folder or above it. To start a project, run: snapgold init")
    text = read_text(path, path.parent)
    problems = Problems()
    layer = read_layer(_with_lines(_read_table(text, path.name), text), Place(path.name), problems, Settings)
    project = Project(path.parent, Settings(**layer.values), layer)
    for key in ("prompts_dir", "fixtures_dir", "goldens_dir"):
        with problems.at(layer.places.get(key, Place(path.name))):
            inside(project.root, getattr(project.settings, key))
    problems.raise_any()
    return project


def _read_table(text: str, file: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
        check_nesting(table)
    except (RecursionError, LimitError):
        raise PlacedError(Place(file), str(too_deep())) from None
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else text.count("\n") + 1
        hint = (
            pasting_hint(text, line)
            or "Write key = value. Text needs quotes; a regex or a Windows path, 'single' ones."
        )
        raise PlacedError(Place(file, line), f"not valid TOML: {error}. {hint}") from None
    # snapgold.toml has no heading, unless someone copied `[tool.snapgold]` into it from pyproject.toml.
    if file == SETTINGS_FILE and table.keys() != {"tool"}:
        return table
    ours = table["tool"].get("snapgold") if isinstance(table.get("tool"), dict) else None
    if not isinstance(ours, dict):
        raise PlacedError(Place(file), "the settings are not where they belong. Put them under [tool.snapgold].")
    return ours


def _with_lines(table: dict[str, Any], text: str) -> LinedDict:
    """Adds each key's line number, which is found by searching the text because tomllib does not keep it."""
    lined = LinedDict(table)
    lined.line, lined.lines = 1, {}
    start = max(0, text.find("tool.snapgold"))
    for key in table:
        if match := re.compile(rf"^[ \t\[]*(?:tool\.snapgold\.)?{re.escape(key)}\b", re.MULTILINE).search(text, start):
            lined.lines[key] = text.count("\n", 0, match.start()) + 1
    return lined
