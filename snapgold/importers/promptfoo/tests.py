"""promptfoo's tests: from the config, its files and its scenarios, with `defaultTest` merged in."""

import json
from collections.abc import Iterator
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from snapgold.errors import Place, SnapgoldError
from snapgold.importers.draft import Unsupported, listed
from snapgold.importers.promptfoo.assertions import from_cell
from snapgold.importers.promptfoo.config import Config
from snapgold.importers.promptfoo.javascript import as_javascript, printed
from snapgold.importers.source_files import as_object, read_table
from snapgold.suites.readers.text_file import shown
from snapgold.suites.templates.tags import has_placeholder
from snapgold.text import slug
from snapgold.typed import place_of

_MOST_COMBINATIONS = 10_000
_KEYS = ("description", "vars", "assert", "options", "metadata", "threshold")
_OPTIONS = ("provider", "transform", "disableVarExpansion", "disableDefaultAsserts")


class EntryOfTest(NamedTuple):
    """One of the entries that add up to a test: `defaultTest`, a scenario's `config`, and the test itself."""

    place: Place
    given: dict[str, Any]
    # Where the paths under `vars` start, if not at the config.
    folder: Path | None = None


class Test(NamedTuple):
    place: Place
    name: str
    variables: dict[str, Any]
    options: dict[str, Any]
    # The parts whose assertions apply.
    asserting: list[EntryOfTest]


def read_tests(config: Config, columns: set[str]) -> list[Test]:
    place = place_of(config.document, "defaultTest", config.place)
    default = EntryOfTest(place, {})
    with config.draft.carrying(place, "`defaultTest`"):
        default = EntryOfTest(
            place, as_object(config.resolved(config.document.get("defaultTest")), place, "`defaultTest`")
        )
    tests: list[Test] = []
    for number, parts in enumerate(_own_parts(config, columns), 1):
        for part in (default, *parts):
            _report_other_keys(config, part)
        with config.draft.carrying(parts[-1].place, "this test"):
            tests += list(_expanded(config, default, parts, number))
    return tests


def _own_parts(config: Config, columns: set[str]) -> Iterator[list[EntryOfTest]]:
    tests, scenarios = listed(config.document.get("tests")), listed(config.document.get("scenarios"))
    # With neither, promptfoo runs the prompts once, on `defaultTest` alone.
    for test in _parts(config, tests or ([] if scenarios else [{}]), config.place, columns):
        yield [test]
    for scenario in _parts(config, scenarios, config.place, columns):
        config.draft.drop_other_keys(scenario.place, scenario.given, ("description", "config", "tests"))
        settings, own = (listed(scenario.given.get(key)) or [{}] for key in ("config", "tests"))
        both = (_parts(config, entries, scenario.place, columns) for entries in (settings, own))
        yield from map(list, product(*both))


def _parts(
    config: Config, entries: list[Any], file: Place, columns: set[str], folder: Path | None = None
) -> Iterator[EntryOfTest]:
    for at, entry in enumerate(entries):
        place = place_of(entries, at, file)
        with config.draft.carrying(place, "a list of tests"):
            if isinstance(entry, dict) and "path" in entry:
                entry = entry["path"]
            if not isinstance(entry, str):
                yield EntryOfTest(place, as_object(config.resolved(entry), place, "a test"), folder)
                continue
            if folder:
                raise Unsupported("a file of tests names another")
            for path in config.files(entry):
                if path.suffix.lower() in (".csv", ".tsv"):
                    rows = read_table(path, config.draft.root, columns)
                    yield from (EntryOfTest(line, _from_row(row)) for line, row in rows)
                else:
                    inner = Place(shown(path, config.draft.root))
                    yield from _parts(config, listed(config.content(path)), inner, columns, path.parent)


def _from_row(row: dict[str, str]) -> dict[str, Any]:
    test: dict[str, Any] = {"vars": {}, "assert": []}
    for column, cell in row.items():
        if not column.startswith("__"):
            test["vars"][column] = cell
        elif column.lower().startswith("__expected"):
            test["assert"] += [from_cell(cell)] if cell.strip() else []
        elif cell.strip() and not column.lower().startswith(("__metric", "__metadata")):
            test[column[2:].lower()] = cell
    return test


def _report_other_keys(config: Config, part: EntryOfTest) -> None:
    place, given, _ = part
    options = as_object(given.get("options"), place, "`options`")
    config.draft.drop_other_keys(place, given, _KEYS)
    config.draft.drop_other_keys(place, options, _OPTIONS)
    if given.get("threshold") is not None:
        config.draft.drop(place, "the test's `threshold` is left out: every check must now hold")
    if options.get("transform"):
        config.draft.drop(place, "`transform` is left out: the checks now see the reply as it came")


def _expanded(config: Config, default: EntryOfTest, parts: list[EntryOfTest], number: int) -> Iterator[Test]:
    """A variable that lists texts makes a test for each."""
    place = parts[-1].place
    options = {key: value for part in (default, *parts) for key, value in (part.given.get("options") or {}).items()}
    own = [_vars(config, part) for part in parts]
    given = {name: value for each in (_vars(config, default), *own) for name, value in each.items()}
    varied = {
        name: value
        for name, value in given.items()
        if isinstance(value, list) and value and isinstance(value[0], str) and not options.get("disableVarExpansion")
    }
    if prod(map(len, varied.values())) > _MOST_COMBINATIONS:
        raise SnapgoldError(f"{place}: its lists make more than {_MOST_COMBINATIONS:,} cases. Shorten them.")
    descriptions = [part.given["description"] for part in parts if part.given.get("description")]
    asserting = parts if options.get("disableDefaultAsserts") else [default, *parts]
    for chosen in product(*varied.values()):
        variables = _variables(config, {**given, **dict(zip(varied, chosen, strict=True))})
        firsts = [variables[next(iter(each))] for each in own if each]
        words = [*descriptions, *chosen] if descriptions else chosen or firsts
        name = "-".join(filter(None, (slug(config.draft.scrubbed(printed(word))) for word in words)))
        yield Test(place, name or f"test-{number}", variables, options, asserting)


def _vars(config: Config, part: EntryOfTest) -> dict[str, Any]:
    """Given in place, or by one or more paths or globs whose files are merged."""
    given = part.given.get("vars")
    if not (isinstance(given, str | list) and all(isinstance(name, str) for name in listed(given))):
        return as_object(given, part.place, "`vars`")
    merged: dict[str, Any] = {}
    for name in listed(given):
        for path in config.files(name, part.folder):
            merged |= as_object(config.content(path), shown(path, config.draft.root), "a file of variables")
    return merged


def _variables(config: Config, given: dict[str, Any]) -> dict[str, Any]:
    variables = {}
    for name, value in given.items():
        if isinstance(value, str):
            value = config.resolved(value)
            value = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
            value = value.removesuffix("\n")
        variables[name] = as_javascript(value)
    # promptfoo fills variables into each other, and snapgold renders once.
    for _ in range(5):
        for name, value in variables.items():
            if isinstance(value, str) and has_placeholder(value):
                variables[name] = _filled(config, name, variables)
    return variables


def _filled(config: Config, name: str, variables: dict[str, Any]) -> str:
    text: str = variables[name]
    try:
        if config.variables_in(text) <= variables.keys() - {name}:
            return config.render_as_promptfoo(text, variables)
    except Unsupported:
        pass
    config.draft.note(f"the variable `{name}` holds a placeholder that no other variable fills; it is sent as text")
    return text
