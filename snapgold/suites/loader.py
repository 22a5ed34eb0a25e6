"""Loads a project's suites. Everything that is wrong with them is reported together."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from snapgold import user_code
from snapgold.errors import Place, PlacedError, Problems, SnapgoldError, suggest
from snapgold.run import PYTEST_SUITE
from snapgold.suites.case_files import CaseReader, Entry
from snapgold.suites.cases import Case, CaseBuilder, given_id
from snapgold.suites.options import Options
from snapgold.suites.project import NO_OPTIONS, Layer, Project, read_layer
from snapgold.suites.readers.text_file import inside, read_text, shown
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.suites.selection import Selection
from snapgold.suites.templates.rendering import Renderer
from snapgold.text import nfc
from snapgold.typed import place_of


class SuiteFile(Options, frozen=True):
    description: Annotated[str, Meta(description="What the suite is for. Only people read it.")] = ""
    checks: Any = None
    cases: Any = None


def suite_files(project: Project) -> dict[str, Path]:
    files: dict[str, Path] = {}
    folder = project.fixtures
    for path in sorted(folder.iterdir(), key=lambda path: path.name) if folder.is_dir() else ():
        if path.suffix.lower() not in (".yaml", ".yml") or path.name.startswith((".", "~$")) or path.is_dir():
            continue
        name, place = nfc(path.stem), Place(shown(path, project.root))
        if name.casefold() == PYTEST_SUITE:
            raise PlacedError(place, f"the name {PYTEST_SUITE} is kept for the goldens of pytest tests. Rename it.")
        if twin := next((other for known, other in files.items() if known.casefold() == name.casefold()), None):
            raise PlacedError(place, f"this suite and {twin.name} would share a folder of goldens. Rename one.")
        files[name] = path
    return files


def load_plugins(project: Project) -> None:
    for plugin in project.settings.plugins:
        user_code.load_module(plugin, project.root)


def load_cases(
    project: Project,
    selectors: Sequence[str] = (),
    tags: Sequence[str] = (),
    *,
    flags: Layer = NO_OPTIONS,
    forced: Layer = NO_OPTIONS,
    run_code: bool = True,
    problems: Problems | None = None,
) -> list[Case]:
    """Loads the selected cases, and raises one error that lists every mistake found.

    If `problems` is given, the mistakes are added to it instead, so that the caller can add more before it raises.
    """
    files = suite_files(project)
    if not files:
        raise SnapgoldError(
            f"there is no suite in {project.settings.fixtures_dir}/. Add a YAML file, or run: snapgold init"
        )
    if run_code:
        load_plugins(project)

    found = Problems() if problems is None else problems
    selection = Selection(selectors)
    renderer = Renderer(project.root, project.settings.prompts_dir)
    cases: list[Case] = []
    for name, path in files.items():
        if selection.wants_suite(name):
            place = Place(shown(path, project.root), 1)
            with found.at(place):
                document = _read_suite(path, project.root, place)
                layers = [project.defaults, read_layer(document, place, found, SuiteFile), flags]
                skipped = bool(project.settings.plugins) and not run_code
                builder = CaseBuilder(
                    project,
                    renderer,
                    name,
                    place_of(document, "checks", place),
                    layers,
                    forced,
                    document.get("checks"),
                    found,
                    skipped,
                )
                cases += _build_cases(builder, document.get("cases"), place_of(document, "cases", place))
    if problems is None:
        found.raise_any()
    if selectors:
        chosen = selection.choose([case.name for case in cases], files, strict=not found)
        cases = [case for case in cases if case.name in chosen]
    if tags:
        wanted = {tag.casefold() for tag in tags}
        tagged = [case for case in cases if any(tag.casefold() in wanted for tag in case.tags)]
        if not tagged and not found:
            hint = suggest(tags[0], {tag for case in cases for tag in case.tags})
            raise SnapgoldError(f"no selected case has the tag {' or '.join(tags)}. {hint}")
        return tagged
    return cases


def _read_suite(path: Path, root: Path, place: Place) -> dict[str, Any]:
    document = read_yaml(read_text(inside(root, place.file), root), place.file)
    if isinstance(document, list):
        raise SnapgoldError(
            f"each YAML file in {shown(path.parent, root)}/ is a suite, and this is a list. "
            "Put it under `cases:`, or move it to a subfolder and name it in a suite."
        )
    if not isinstance(document, dict):
        found = "this file is empty" if document is None else "this file holds only text"
        raise SnapgoldError(f"{found}. A suite needs keys and values, with at least `cases`.")
    return document


class _Ids:
    """Keeps the ids of one suite apart."""

    def __init__(self, builder: CaseBuilder) -> None:
        self._builder = builder
        self._first: dict[str, Entry] = {}
        self._copies: Counter[str] = Counter()

    def claim(self, place: Place, entry: dict[str, Any]) -> str:
        case_id, from_content = self._builder.id_of(place, entry)
        if case_id not in self._first:
            self._first[case_id] = place, entry
            return case_id
        first_place, first = self._first[case_id]
        if not from_content:
            fix = "Rename one." if given_id(entry) else "Give one an `id`, or add a variable to `case_id`."
            raise SnapgoldError(f"the id `{case_id}` is already used at {first_place}. {fix}")
        if any(entry.get(key) != first.get(key) for key in ("checks", "tags", "options")):
            raise SnapgoldError(f"this case has the same variables as the one at {first_place}. Give one an `id`.")
        # Published files repeat rows. The copies are alike, so it does not matter which gets which number.
        self._copies[case_id] += 1
        return f"{case_id}-{self._copies[case_id] + 1}"


def _build_cases(builder: CaseBuilder, listed: Any, place: Place) -> list[Case]:
    problems = builder.problems
    before = len(problems)
    cases: list[Case] = []
    ids = _Ids(builder)
    reader = CaseReader(builder.project.root, builder.used, builder.used_by, problems)
    for case_place, entry in reader.entries(listed or [], place):
        try:
            cases.append(builder.build(case_place, entry, ids.claim(case_place, entry)))
        except SnapgoldError as error:
            problems.add_error(case_place, error)
    if not cases and len(problems) == before:
        problems.add(place, "this suite has no cases. List them under `cases`, or name a case file there.")
    return cases
