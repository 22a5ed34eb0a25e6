"""Turns the values that users' code returns into JSON data, the same in every process."""

import copy
import dataclasses
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec

from snapgold.text import canonical_json


def as_data(value: Any) -> Any:
    """Raises `TypeError` or `ValueError` for what JSON cannot hold."""
    return msgspec.to_builtins(_without_sets(value), enc_hook=_foreign, str_keys=True, order="deterministic")


def _foreign(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return _with_sets_sorted(value, value.model_dump(mode="json"))
    # A table's labels would be lost in a list.
    if hasattr(value, "to_dict"):
        raise TypeError(f"cannot store a {type(value).__name__}. Convert it first, as with .to_dict()")
    # numpy's numbers and arrays, and tensors.
    if hasattr(value, "tolist"):
        return as_data(value.tolist())
    raise TypeError(f"cannot store a {type(value).__name__}")


def _in_order(items: list[Any]) -> list[Any]:
    """The items of a set, as JSON data. A set's own order differs from one process to the next."""
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=canonical_json)


def _without_sets(value: Any) -> Any:
    """msgspec sorts a set with `<`, which cannot order mixed items, and for sets of sets only means "is part of"."""
    if isinstance(value, set | frozenset):
        return _in_order([as_data(item) for item in value])
    if isinstance(value, dict):
        return {key: _without_sets(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_sets(item) for item in value]
    if isinstance(value, tuple):
        return tuple(map(_without_sets, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _record_without_sets(value, [field.name for field in dataclasses.fields(value)], object.__setattr__)
    if isinstance(value, msgspec.Struct):
        return _record_without_sets(value, value.__struct_fields__, msgspec.structs.force_setattr)
    return value


def _record_without_sets(record: Any, names: Iterable[str], assign: Callable[[Any, str, Any], None]) -> Any:
    """A copy. `assign` must work on a frozen record too."""
    changed = copy.copy(record)
    for name in names:
        if hasattr(record, name):
            assign(changed, name, _without_sets(getattr(record, name)))
    return changed


def _with_sets_sorted(original: Any, dumped: Any) -> Any:
    """pydantic dumps a set as a list. The original is walked beside the dump to tell which lists those are."""
    if getattr(original, "__pydantic_root_model__", False):
        original = original.root
    if isinstance(dumped, list) and isinstance(original, set | frozenset | list | tuple | deque):
        if len(original) != len(dumped):
            return dumped
        items = list(map(_with_sets_sorted, original, dumped))
        return _in_order(items) if isinstance(original, set | frozenset) else items
    if not isinstance(dumped, dict):
        return dumped
    if isinstance(original, Mapping) and len(original) == len(dumped):
        return dict(zip(dumped, map(_with_sets_sorted, original.values(), dumped.values()), strict=True))
    fields = getattr(type(original), "model_fields", {})
    names = {field.serialization_alias: name for name, field in fields.items()}
    return {
        key: _with_sets_sorted(getattr(original, names.get(key) or key, None), item) for key, item in dumped.items()
    }
