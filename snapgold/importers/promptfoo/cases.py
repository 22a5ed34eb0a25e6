"""promptfoo's tests, with `defaultTest` merged in, as cases."""

import json
import re
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from snapgold.errors import Place, SnapgoldError
from snapgold.importers.draft import Unsupported, listed, new_case
from snapgold.importers.promptfoo.assertions import from_cell, read_checks
from snapgold.importers.promptfoo.config import Config, as_javascript, printed
from snapgold.importers.promptfoo.providers import read_provider
from snapgold.importers.reading import as_object, read_table
from snapgold.suites.readers.text_file import shown
from snapgold.suites.templates.tags import has_placeholder
from snapgold.text import slug
from snapgold.typed import place_of

_MOST_COMBINATIONS = 10_000
_LIKE_EXPECTED = re.compile("_?expected", re.IGNORECASE)
_KEYS = ("description", "vars", "assert", "options", "metadata", "threshold")
_OPTIONS = ("provider", "transform", "disableVarExpansion", "disableDefaultAsserts")

Test = tuple[Place, dict[str, Any]]


def read_cases(config: Config, templates: list[str]) -> list[dict[str, Any]]:
    place = place_of(config.document, "defaultTest", config.place)
    default: dict[str, Any] = {}
    with config.draft.carrying(place, "`defaultTest`"):
        default = as_object(config.resolved(config.document.get("defaultTest")), place, "`defaultTest`")
    _report_other_keys(config, (place, default))
    columns = {name for template in templates for name in config.variables_in(template)}
    entries = listed(config.document.get("tests")) or [{}]
    cases = []
    for number, test in enumerate(_tests(config, entries, config.place, columns), 1):
        _report_other_keys(config, test)
        with config.draft.carrying(test[0], "this test"):
            cases += list(_cases(config, (place, default), test, templates, number))
    return cases


def _tests(config: Config, entries: list[Any], file: Place, columns: set[str]) -> Iterator[Test]:
    for at, entry in enumerate(entries):
        place = place_of(entries, at, file)
        with config.draft.carrying(place, "a list of tests"):
            if isinstance(entry, dict) and "path" in entry:
                entry = entry["path"]
            if not isinstance(entry, str):
                yield place, as_object(config.resolved(entry), place, "a test")
                continue
            if file != config.place:
                raise Unsupported("a file of tests names another")
            for path in config.files(entry):
                if path.suffix.lower() in (".csv", ".tsv"):
                    yield from ((line, _from_row(row)) for line, row in read_table(path, config.draft.root, columns))
                else:
                    yield from _tests(
                        config, listed(config.content(path)), Place(shown(path, config.draft.root)), columns
                    )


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


def _report_other_keys(config: Config, test: Test) -> None:
    place, given = test
    options = as_object(given.get("options"), place, "`options`")
    config.draft.drop_other_keys(place, given, _KEYS)
    config.draft.drop_other_keys(place, options, _OPTIONS)
    if given.get("threshold") is not None:
        config.draft.drop(place, "the test's `threshold` is left out: every check must now hold")
    if options.get("transform"):
        config.draft.drop(place, "`transform` is left out: the checks now see the reply as it came")


def _cases(config: Config, default: Test, test: Test, templates: list[str], number: int) -> Iterator[dict[str, Any]]:
    place, own = test
    options = {**(default[1].get("options") or {}), **(own.get("options") or {})}
    given = {**_vars(config, default), **_vars(config, test)}
    varied = {
        name: value
        for name, value in given.items()
        if isinstance(value, list) and value and isinstance(value[0], str) and not options.get("disableVarExpansion")
    }
    if prod(map(len, varied.values())) > _MOST_COMBINATIONS:
        raise SnapgoldError(f"{place}: its lists make more than {_MOST_COMBINATIONS:,} cases. Shorten them.")
    for chosen in product(*varied.values()):
        variables = _variables(config, {**given, **dict(zip(varied, chosen, strict=True))})
        checks = [
            check
            for where, each in ([test] if options.get("disableDefaultAsserts") else [default, test])
            for check in read_checks(config, each.get("assert"), variables, where)
        ]
        for check in checks:
            if "judge" in check and "provider" not in check and options.get("provider"):
                with config.draft.carrying(place, "the grader"):
                    check["provider"] = read_provider(config, options["provider"], place).spec
        for name in filter(_LIKE_EXPECTED.match, variables):
            if name.startswith("_") or not checks:
                config.draft.note(f"`{name}` is a variable and checks nothing. A column of assertions is `__expected`")
        for template in templates:
            config.render(template, variables)
        first = [variables[name] for name in _vars(config, test)][:1]
        words = [own["description"], *chosen] if own.get("description") else chosen or first
        name = "-".join(filter(None, (slug(printed(word)) for word in words)))
        yield new_case(name or f"test-{number}", variables, checks)


def _vars(config: Config, test: Test) -> dict[str, Any]:
    given = test[1].get("vars")
    if isinstance(given, str):
        given = config.content(config.files(given)[0])
    return as_object(given, test[0], "`vars`")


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
            return config.render(text, dict(variables))
    except Unsupported:
        pass
    config.draft.note(f"the variable `{name}` holds a placeholder that no other variable fills; it is sent as text")
    return text
