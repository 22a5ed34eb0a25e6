"""Checks JSON against the TypedDicts that the vendors' SDKs declare for their requests."""

from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict


@cache
def _fields(kind):
    return get_type_hints(kind, include_extras=True)


def _is_required(hint):
    return get_origin(hint) is Required or (get_origin(hint) is Annotated and _is_required(get_args(hint)[0]))


def mismatches(value, kind, at="body"):
    """Each way in which `value` is not a `kind`. An unknown key is one, as it is for the vendors."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, object):
        return []
    if hasattr(kind, "__value__"):
        return mismatches(value, kind.__value__, at)
    if origin in (Annotated, Required, NotRequired):
        return mismatches(value, arguments[0], at)
    if origin in (Union, UnionType):
        # The choice that fits best gives the most telling message.
        return min((mismatches(value, each, at) for each in arguments), key=lambda found: _misfit(found, at))
    if origin is Literal:
        return [] if value in arguments else [f"{at}: Input should be one of {arguments}"]
    if is_typeddict(kind):
        return _in_object(value, _fields(kind), at) if isinstance(value, dict) else [f"{at}: Input should be an object"]
    if origin in (dict, Mapping):
        if not isinstance(value, dict):
            return [f"{at}: Input should be an object"]
        return [each for key, item in value.items() for each in mismatches(item, arguments[1], f"{at}.{key}")]
    if arguments:
        if not isinstance(value, list):
            return [f"{at}: Input should be a list"]
        return [each for index, item in enumerate(value) for each in mismatches(item, arguments[0], f"{at}.{index}")]
    fits = type(value) in {float: (int, float), None: (NoneType,)}.get(kind, (kind,))
    return [] if fits else [f"{at}: Input should be a valid {getattr(kind, '__name__', kind)}"]


def _misfit(found, at):
    is_another_kind = any(each.startswith((f"{at}: ", f"{at}.type: ", f"{at}.role: ")) for each in found)
    return is_another_kind, len(found)


def _in_object(value, fields, at):
    found = [f"{at}.{key}: Field required" for key, hint in fields.items() if _is_required(hint) and key not in value]
    for key, item in value.items():
        if key in fields:
            found += mismatches(item, fields[key], f"{at}.{key}")
        else:
            found.append(f"{at}.{key}: Extra inputs are not permitted")
    return found
