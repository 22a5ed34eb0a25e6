"""The one JSON diff, which deepdiff makes. Verdicts are reached from it, and reports draw it."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from snapgold.scoring.paths import Location


class ValueDifference(NamedTuple):
    """What became of the value at one place. `old` means nothing if it was added, nor `new` if it was removed."""

    kind: Literal["same", "changed", "added", "removed"]
    location: Location
    old: Any
    new: Any


class Gap:
    """Stands in the new list where an item of the old one has no partner."""


def differences(old: Any, new: Any) -> Iterator[ValueDifference]:
    """The places where two values differ, in no particular order. Lists are compared by position."""
    if _are_equal(old, new):
        return
    from deepdiff import DeepDiff

    tree = DeepDiff(
        old,
        new,
        view="tree",
        ignore_private_variables=False,
        threshold_to_diff_deeper=0,
        # Aligning lists would use ==, to which true is 1.
        zip_ordered_iterables=True,
        # Otherwise it pairs added and removed items by their spelled paths, in which a key's quotes are not escaped.
        report_repetition=True,
        custom_operators=[_SkipEqualBranches()],
    )
    for name, levels in tree.items():
        for level in levels:
            location = tuple(level.path(output_format="list"))
            if name.endswith("_added"):
                yield ValueDifference("added", location, None, level.t2)
            elif name.endswith("_removed") or level.t2 is Gap:
                yield ValueDifference("removed", location, level.t1, None)
            else:
                yield ValueDifference("changed", location, level.t1, level.t2)


def _are_equal(old: Any, new: Any) -> bool:
    # To ==, true is 1.
    return bool(old == new) and repr(old) == repr(new)


class _SkipEqualBranches:
    """deepdiff spends some 40 microseconds on each value that it visits, equal or not."""

    def match(self, level: Any) -> bool:
        return _are_equal(level.t1, level.t2)

    def give_up_diffing(self, level: Any, diff_instance: Any) -> bool:
        return True


def laid_out(old: Any, new: Any) -> Iterator[ValueDifference]:
    """The differences with the unchanged values between them, in the old value's order, for a reader.

    An empty list or object that is filled, or one that is emptied, counts as one change.
    """
    found = {each.location: each for each in differences(old, new)}

    def below(old: Any, new: Any, at: Location) -> Iterator[ValueDifference]:
        if at in found:
            yield found[at]
        elif isinstance(old, dict | list) and old and new:
            before, after = _children(old), _children(new)
            for step in _merged_steps(before, after):
                yield from below(before.get(step), after.get(step), (*at, step))
        else:
            yield ValueDifference("changed" if bool(old) != bool(new) else "same", at, old, new)

    return below(old, new, ())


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
