"""Reads a suite's `cases` into entries that have only the case keys."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache
from pathlib import Path
from typing import Any

from snapgold.errors import Place, PlacedError, Problems, SnapgoldError, nearest, suggest
from snapgold.suites.case_ids import folded
from snapgold.suites.readers.json_file import json_items
from snapgold.suites.readers.table_file import table_rows
from snapgold.suites.readers.text_file import matching, read_text, shown
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.typed import place_of

CASE_KEYS = ("id", "input", "turns", "vars", "messages", "checks", "tags", "options")
# In an entry, the name of a file that holds just this case. It stands in for a missing id.
FILE_NAME = "file name"
_STRUCTURED_KEYS = ("turns", "vars", "messages", "checks", "options")
_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_ONLY_THE_LIST = "Remove `cases`, so that the file holds just the list."

Entry = tuple[Place, dict[str, Any]]


class CaseReader:
    """`used` holds the variables that the suite's templates and checks name; `used_by` adds those of one case."""

    def __init__(
        self, root: Path, used: Set[str], used_by: Callable[[dict[str, Any]], Set[str]], problems: Problems
    ) -> None:
        self._root = root
        self._used = used
        self._used_by = used_by
        self._problems = problems
        self._spellings = {folded(name): name for name in (*sorted(used), *CASE_KEYS)}
        # A template that shows `options` means a column of answers, not the case's settings.
        self._case_keys = set(CASE_KEYS) - (used & {"turns", "vars", "messages", "options"})
        self._variable_keys = used - {"id", "input"}
        self._names: dict[tuple[str, ...], list[str]] = {}

    def entries(self, cases: Any, place: Place) -> Iterator[Entry]:
        items = cases if isinstance(cases, list) else [cases]
        for index, item in enumerate(items):
            item_place = place_of(items, index, place)
            if not isinstance(item, str):
                yield from self._strict(item, item_place)
                continue
            with self._problems.at(item_place):
                for path in self._case_files(item):
                    with self._problems.at(item_place):
                        yield from self._file(path)

    def _case_files(self, pattern: str) -> list[Path]:
        """Beside case files, a folder may hold a README or the workbook that they came from."""
        if " " in pattern and not re.search(r"[/\\*]|\.\w+$", pattern) and not os.path.exists(self._root / pattern):
            raise SnapgoldError("text under `cases` names a file. A case has keys, such as `id` and `input`.")
        paths = matching(self._root, pattern)
        if readable := [path for path in paths if _suffix(path) in _SUFFIXES]:
            return readable
        raise SnapgoldError(
            f"{shown(paths[0], self._root)} is not a case file. Save it as .yaml, .json, .jsonl, .csv or .tsv."
        )

    def _file(self, path: Path) -> Iterator[Entry]:
        before, empty = len(self._problems), True
        for entry in self._read(read_text(path, self._root), shown(path, self._root), path):
            empty = False
            yield entry
        # After a failed export, its cases would quietly go unchecked.
        if empty and len(self._problems) == before:
            self._problems.add(Place(shown(path, self._root), 1), "this file has no cases. Add some, or delete it.")

    def _read(self, text: str, file: str, path: Path) -> Iterator[Entry]:
        suffix = _suffix(path)
        if suffix in (".yaml", ".yml"):
            document = read_yaml(text, file)
            items = document if isinstance(document, list) else [] if document is None else [document]
            for index, item in enumerate(items):
                for place, entry in self._strict(item, place_of(items, index, Place(file, 1))):
                    if entry is document:
                        entry[FILE_NAME] = path.stem
                    yield place, entry
        elif suffix in (".csv", ".tsv"):
            rows = table_rows(text, file, self._problems, self._is_known, self._used - {"id"})
            yield from self._loose_entries(rows, cells=True)
        elif suffix == ".json" and text.lstrip().startswith("{"):
            yield from self._json_objects(list(json_items(text, file)), path)
        else:
            yield from self._loose_entries(json_items(text, file))

    def _json_objects(self, objects: list[tuple[Place, Any]], path: Path) -> Iterator[Entry]:
        """One object is one case, unless it only wraps the list of cases, as `{"examples": [...]}` does."""
        if len(objects) > 1:
            yield from self._loose_entries(objects)
            return
        ((place, whole),) = objects
        if isinstance(whole.get("cases"), list) and "cases" not in self._used:
            raise PlacedError(place, f"a file that holds one object is one case. {_ONLY_THE_LIST}")
        lists = [value for value in whole.values() if isinstance(value, list) and value and self._is_case(value[0])]
        if len(lists) == 1 and not self._is_case(whole):
            yield from self._loose_entries((place, item) for item in lists[0])
        else:
            yield from ((place, {**entry, FILE_NAME: path.stem}) for _, entry in self._loose_entries(objects))

    def _is_known(self, name: str) -> bool:
        return folded(name) in self._spellings

    def _is_case(self, item: Any) -> bool:
        return isinstance(item, dict) and any(map(self._is_known, item))

    def _loose_entries(self, items: Iterable[tuple[Place, Any]], cells: bool = False) -> Iterator[Entry]:
        for place, item in items:
            try:
                yield place, self._loose(item, place, cells)
            except SnapgoldError as error:
                self._problems.add_error(place, error)

    def _strict(self, item: Any, place: Place) -> Iterator[Entry]:
        if not isinstance(item, dict):
            self._problems.add(place, "a case has keys and values, such as `id: outage` and `input: ...`.")
            return
        unknown = [key for key in item if key not in CASE_KEYS]
        for key in unknown:
            if key == "cases":
                hint = _ONLY_THE_LIST
            elif nearest(key, CASE_KEYS):
                hint = suggest(key, CASE_KEYS)
            else:
                hint = "Put variables under `vars`, checks under `checks` and settings under `options`."
            self._problems.add(place_of(item, key, place), f"a case has no key `{key}`. {hint}")
        if not unknown:
            yield place, item

    def _loose(self, item: Any, place: Place, cells: bool) -> dict[str, Any]:
        """Outside YAML, any other key is a variable."""
        if not isinstance(item, dict):
            raise SnapgoldError('a case is an object, such as {"id": "outage", "input": "..."}.')
        entry: dict[str, Any] = {}
        variables = {}
        for name, value in zip(self._names_of(tuple(item)), item.values(), strict=True):
            if name in self._case_keys:
                entry[name] = _from_cell(name, value, place) if cells and name in _STRUCTURED_KEYS else value
            if name not in self._case_keys or name in self._variable_keys:
                variables[name] = value
        for name in variables:
            if name not in self._used and (meant := near_case_key(name)) and name not in self._used_by(entry):
                raise SnapgoldError(f"no template uses `{name}`. Did you mean `{meant}`? If not, rename it.")
        if variables and isinstance(listed := entry.get("vars") or {}, dict):
            if twice := variables.keys() & listed.keys():
                raise SnapgoldError(f"`{min(twice)}` is given twice, by itself and under `vars`. Keep one.")
            entry["vars"] = variables | listed
        return entry

    def _names_of(self, keys: tuple[str, ...]) -> list[str]:
        """The case key or variable that each column or key stands for, whatever its letter case and spacing."""
        if keys not in self._names:
            names = [self._name_of(key, keys) for key in keys]
            if len(set(names)) < len(names):
                first, second, *_ = (key for key, name in zip(keys, names, strict=True) if names.count(name) > 1)
                raise SnapgoldError(f"`{first}` and `{second}` are read as the same name. Rename one.")
            self._names[keys] = names
        return self._names[keys]

    def _name_of(self, key: str, keys: tuple[str, ...]) -> str:
        name = key if key in self._used else self._spellings.get(folded(key), key)
        # Where a variable is there as the template spells it, a look-alike is another column.
        return key if name in keys and name not in CASE_KEYS else name


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@cache
def near_case_key(name: str) -> str | None:
    """The case key that `name` is one slip of the hand away from."""
    typed = name.strip().casefold()
    # `turn` and `turns` are common names of variables.
    keys = (key for key in CASE_KEYS if key not in ("id", "turns"))
    close = [key for key in keys if abs(len(key) - len(typed)) <= 1 and key[0] == typed[:1]]
    if not close:
        return None

    from rapidfuzz.distance import OSA

    return next((key for key in close if OSA.distance(key, typed) <= 1), None)


def _from_cell(name: str, cell: str, place: Place) -> Any:
    try:
        return read_yaml(cell, place.file, place.line)
    except PlacedError as error:
        raise SnapgoldError(f"the `{name}` cell is neither JSON nor YAML: {error.message}") from None
