"""What an importer makes of a source, before anything is written."""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from snapgold.checks.registry import read_contracts
from snapgold.errors import SnapgoldError
from snapgold.scrubbing.stand_ins import StandIns
from snapgold.suites.templates.tags import has_placeholder
from snapgold.text import count, slug
from snapgold.typed import as_text

# Gets a flag's name and a question, and answers or raises.
Ask = Callable[[str, str], str]
_Value = TypeVar("_Value")
_NOUNS = {"e-mail address": ("e-mail address", "e-mail addresses"), "rule": ("redacted value",)}


class Unsupported(Exception):
    """A part of the source cannot be carried over with its meaning."""


class DraftPrompt(NamedTuple):
    """A template that gets a file of its own, unless the project's `original` already holds just this text."""

    name: str
    text: str
    original: Path | None = None


@dataclass
class DraftSuite:
    name: str
    settings: dict[str, Any]
    cases: list[dict[str, Any]]
    # Approved outputs by case id, and the model that wrote them.
    goldens: dict[str, str] = field(default_factory=dict)
    model: str = ""


@dataclass
class Draft:
    root: Path
    # The command's flags, by name.
    given: dict[str, str]
    ask: Ask
    suites: list[DraftSuite] = field(default_factory=list)
    # Dicts, as ordered sets: one fault of a shared default is met once for each test.
    dropped: dict[str, None] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    # Counts every drop, the repeated ones too.
    drops: int = 0
    # None with --keep-personal-data.
    stand_ins: StandIns | None = None
    # The files of an earlier import that was cut short, and that has now been finished.
    finished: tuple[str, ...] = ()

    def scrubbed(self, value: _Value) -> _Value:
        return self.stand_ins.record(value) if self.stand_ins else value

    def replaced_in(self, written: str) -> list[str]:
        """The notes on what became of personal data and keys."""
        if self.stand_ins is None:
            return ["personal data and keys were kept as they were. Read the files before you commit them"]
        found = self.stand_ins.found_in(written).most_common()
        kinds = [count(values, *_NOUNS.get(kind, (kind,))) for kind, values in found]
        return [f"replaced with stand-ins: {', '.join(kinds)}"] if kinds else []

    def name(self, default: str) -> str:
        return slug(self.given.get("name") or default) or "imported"

    def provider(self, found: str | None = None) -> str:
        if not (self.given.get("provider") or found):
            self.given["provider"] = self.ask("provider", "Which provider, such as anthropic:claude-haiku-5-5?")
        return self.given.get("provider") or found or ""

    def drop(self, where: object, what: str) -> None:
        self.dropped[f"{where}: {what}"] = None
        self.drops += 1

    def note(self, text: str) -> None:
        self.notes[text] = None

    def drop_other_keys(self, where: object, item: dict[str, Any], known: Container[str]) -> None:
        for key, value in item.items():
            if key not in known and value not in (None, "", [], {}):
                self.drop(where, f"`{key}` is left out")

    @contextmanager
    def carrying(self, where: object, what: str) -> Iterator[None]:
        try:
            yield
        except Unsupported as reason:
            self.drop(where, f"{what} is left out: {reason}")


def usable(check: dict[str, Any]) -> dict[str, Any]:
    """The check as it is written in a suite, where its text must stay text."""
    try:
        read_contracts(check)
    except SnapgoldError as error:
        raise Unsupported(str(error)) from None
    written: dict[str, Any] = literal_data(check)
    return written


def literal(text: str) -> str:
    """A template that renders as `text`."""
    if not re.search(r"{[{%]|{# ", text):
        return text
    return text.replace("{", "{{ '{' }}") if "endraw" in text else f"{{% raw %}}{text}{{% endraw %}}"


def literal_data(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: literal_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(literal_data, value))
    return literal(value) if has_placeholder(value) else value


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def texts(value: Any) -> list[str]:
    items = listed(value)
    if not items or any(item is None or isinstance(item, list | dict) for item in items):
        raise Unsupported("its value is not text")
    return list(map(as_text, items))


def one_or_all(items: list[str]) -> str | list[str]:
    return items[0] if len(items) == 1 else items


def word_bounds(least: Any, most: Any) -> dict[str, Any]:
    """Other tools count every stretch between spaces, where `max_words` would skip dashes and bullets."""
    bounds = {key: bound for key, bound in (("min", least), ("max", most)) if bound is not None}
    span = f"at most {most}" if least is None else f"at least {least}" if most is None else f"{least} to {most}"
    return {"name": f"{most if least == most else span} words", "count": r"\S+", **bounds}


def new_case(case_id: str, variables: dict[str, Any], checks: list[dict[str, Any]]) -> dict[str, Any]:
    others = {name: value for name, value in variables.items() if name != "input" or value is None}
    case = {"id": case_id, "input": variables.get("input"), "vars": others or None, "checks": checks or None}
    return {key: value for key, value in case.items() if value is not None}


def numbered_apart(names: list[str]) -> list[str]:
    """The second `a` becomes `a-2`."""
    taken, last, result = set(names), dict[str, int](), []
    for name in names:
        free = name
        while name in last and free in taken:
            last[name] += 1
            free = f"{name}-{last[name]}"
        last.setdefault(name, 1)
        taken.add(free)
        result.append(free)
    return result
