"""Values as JavaScript prints, tests and compares them, and the Nunjucks filters that work on them."""

import json
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from msgspec import UNSET

from snapgold.importers.draft import Unsupported
from snapgold.typed import as_text

UNDEFINED = UNSET
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


def as_javascript(value: Any) -> Any:
    """JavaScript prints 1.10 as 1.1, and 2.0 as 2."""
    if isinstance(value, list):
        return list(map(as_javascript, value))
    if isinstance(value, dict):
        return {key: as_javascript(item) for key, item in value.items()}
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(value)
    return value


def printed(value: Any) -> str:
    return as_text(as_javascript(value))


def is_nothing(value: Any) -> bool:
    return value is None or value is UNDEFINED


def to_string(value: Any) -> str:
    if isinstance(value, list):
        return _join(value, ",")
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, float) and not math.isfinite(value):
        raise Unsupported("a calculation in it gives no number")
    return "undefined" if value is UNDEFINED else printed(value)


def to_number(value: Any) -> float:
    if value is None or isinstance(value, int | float):
        return value or 0
    text = to_string(value).strip() or "0"
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def is_true(value: Any) -> bool:
    """Unlike in Jinja, an empty list or object is true."""
    return isinstance(value, list | dict) or (bool(value) and value == value)


def equal(left: Any, right: Any) -> bool:
    """JavaScript's `==`."""
    if is_nothing(left) or is_nothing(right):
        return is_nothing(left) and is_nothing(right)
    if isinstance(left, list | dict) and isinstance(right, list | dict):
        return left is right
    return ordered(operator.eq, left, right)


def ordered(relation: Callable[[Any, Any], Any], left: Any, right: Any) -> bool:
    """Two texts compare as text, and anything else as numbers."""
    if isinstance(left, str | list | dict) and isinstance(right, str | list | dict):
        return bool(relation(to_string(left), to_string(right)))
    return bool(relation(to_number(left), to_number(right)))


def plus(left: Any, right: Any) -> Any:
    if isinstance(left, str | list | dict) or isinstance(right, str | list | dict):
        return to_string(left) + to_string(right)
    return to_number(left) + to_number(right)


def contains(container: Any, item: Any) -> bool:
    if isinstance(container, list):
        return any(type(each) is type(item) and equal(each, item) for each in container)
    return to_string(item) in container


def member(value: Any, key: Any) -> Any:
    if isinstance(value, dict):
        return value.get(to_string(key), UNDEFINED)
    if isinstance(value, str | list) and key == "length":
        return _length(value)
    if isinstance(value, str | list) and to_string(key).isdecimal() and int(key) < len(value):
        return value[int(key)]
    return UNDEFINED


def _text(value: Any) -> str:
    if is_nothing(value) or value is False:
        return ""
    if not isinstance(value, str):
        raise Unsupported("a filter for text is given something else")
    return value


def _length(value: Any) -> int:
    return len(value) if isinstance(value, list | dict) else len(_text(value).encode("utf-16-le")) // 2


def _join(items: list[Any], separator: str = "", key: Any = None) -> str:
    if not isinstance(items, list):
        raise Unsupported("`join` is given no list")
    values = [member(item, key) for item in items] if key else items
    return separator.join("" if is_nothing(value) else to_string(value) for value in values)


def _default(value: Any, fallback: Any, if_false: bool = False) -> Any:
    return fallback if value is UNDEFINED or (if_false and not is_true(value)) else value


FILTERS: dict[str, Callable[..., Any]] = {
    "abs": lambda value: abs(to_number(value)),
    "capitalize": lambda value: _text(value).capitalize(),
    "d": _default,
    "default": _default,
    "dump": lambda value: json.dumps(value, ensure_ascii=False, separators=(",", ":")),
    "first": lambda items: member(items, 0),
    "float": float,
    "int": lambda value: int(float(value)),
    "join": _join,
    "last": lambda items: member(items, len(items) - 1),
    "length": _length,
    "lower": lambda value: _text(value).lower(),
    "replace": lambda value, old, new: _text(value).replace(old, new),
    "reverse": lambda items: items[::-1],
    "round": lambda value, digits=0: math.floor(to_number(value) * 10**digits + 0.5) / 10**digits,
    "safe": lambda value: "" if is_nothing(value) else to_string(value),
    "string": to_string,
    "title": lambda value: " ".join(word.capitalize() for word in _text(value).split(" ")),
    "trim": lambda value: _text(value).strip(),
    "upper": lambda value: _text(value).upper(),
}

TESTS: dict[str, Callable[[Any], bool]] = {
    "defined": lambda value: value is not UNDEFINED,
    "undefined": lambda value: value is UNDEFINED,
    "none": lambda value: value is None,
    "string": lambda value: isinstance(value, str),
    "number": lambda value: type(value) in (int, float),
}
