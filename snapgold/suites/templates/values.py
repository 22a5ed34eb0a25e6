"""Prepares variables for templates. They print as they were typed, and a template cannot change them."""

import re
from html import escape
from typing import Any

from snapgold.text import to_json
from snapgold.typed import Spelled

# Jinja would turn a longer whole number into a rounded float.
_LARGEST_INTEGER = 2**127
# A missing variable with the name of a Jinja function, such as `range`, would print as that function.
_ENGINE_FUNCTION = re.compile(r"minijinja[\w:]*::(\w+)")
_READING_METHODS = frozenset({"items", "keys", "values", "get", "index", "count"})


class _Digits(str):
    """A number kept as text to preserve its spelling, such as 19.90. Inside JSON it prints without quotes."""

    __slots__ = ()


class _ReadOnly:
    """Hides the methods that change a value. A loop over `list.extend(list)` could otherwise evade the work limit."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name in _READING_METHODS or name.startswith("_"):
            return super().__getattribute__(name)
        raise AttributeError(f"a variable has no method `{name}`")

    def __str__(self) -> str:
        return _json(self)


class _List(_ReadOnly, list[Any]):
    __slots__ = ()


class _Dict(_ReadOnly, dict[str, Any]):
    __slots__ = ()


def for_template(value: Any) -> Any:
    if isinstance(value, dict):
        return _Dict({key: for_template(item) for key, item in value.items()})
    if isinstance(value, list):
        return _List(map(for_template, value))
    if isinstance(value, Spelled):
        return _Digits(value.text)
    return _Digits(value) if isinstance(value, int) and abs(value) >= _LARGEST_INTEGER else value


def printed(value: Any) -> str:
    """What `{{ value }}` gives."""
    return value if isinstance(value, str) else "" if value is None else _json(value)


def finalize(value: Any) -> Any:
    if isinstance(value, str):
        if function := _ENGINE_FUNCTION.fullmatch(value):
            raise ValueError(f"`{function[1]}` is not defined. Add it to the case")
        return value
    if callable(value):
        # A method would print with its memory address, which would change the prompt hash on every run.
        name = getattr(value, "__name__", "it")
        raise ValueError(f"there is no key `{name}`. If you mean the method, write `{name}()`")
    return printed(value) if value is None or isinstance(value, list | dict | bool) else NotImplemented


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join([f"{to_json(str(key))}: {_json(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_json, value)) + "]"
    return re.sub(r"^(-?)\.", r"\g<1>0.", value) if isinstance(value, _Digits) else to_json(value)


FILTERS = {
    "xml": lambda value: escape(printed(value), quote=False),
    "regex_escape": lambda value: re.escape(printed(value)),
}
