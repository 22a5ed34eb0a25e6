"""The one JSON diff. Verdicts are reached from it, and reports draw it."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from snapgold.scoring.paths import Location


class Difference(NamedTuple):
    """What became of the value at one place. `old` means nothing if it was added, nor `new` if it was removed."""

    kind: Literal["same", "changed", "added", "removed"]
    location: Location
    old: Any
    new: Any


class Gap:
    """Stands in the new list where an item of the old one has no partner."""


def json_diff(old: Any, new: Any, *, open_empty: bool = True, at: Location = ()) -> Iterator[Difference]:
    """Every place of both values, in the old one's order. Lists are compared by position.

    `[]` against `[1]` is one added item, or without `open_empty` a change of the whole list.
    """
    if new is Gap:
        yield Difference("removed", at, old, None)
    elif not _can_open(old, new, open_empty):
        # To ==, true is 1.
        same = type(old) is type(new) and old == new
        yield Difference("same" if same else "changed", at, old, new)
    else:
        before, after = _children(old), _children(new)
        for step in _merged_steps(before, after):
            place = (*at, step)
            if step not in before:
                yield Difference("added", place, None, after[step])
            else:
                yield from json_diff(before[step], after.get(step, Gap), open_empty=open_empty, at=place)


def _can_open(old: Any, new: Any, open_empty: bool) -> bool:
    if type(old) is not type(new) or not isinstance(old, dict | list):
        return False
    return bool(old or new) if open_empty else bool(old and new)


def _children(container: dict[str, Any] | list[Any]) -> dict[Any, Any]:
    return container if isinstance(container, dict) else dict(enumerate(container))


def _merged_steps(before: dict[Any, Any], after: dict[Any, Any]) -> Iterator[str | int]:
    """The old keys in their order, with each new key behind the one that it follows."""
    followers: dict[Any, list[str | int]] = {}
    previous = None
    for step in after:
        if step in before:
            previous = step
        else:
            followers.setdefault(previous, []).append(step)
    for step in before:
        if step in after:
            yield from followers.pop(None, ())
        yield step
        yield from followers.get(step, ())
    yield from followers.get(None, ())
