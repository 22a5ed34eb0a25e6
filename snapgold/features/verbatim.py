"""What never varied at all. It makes sure that several samples miss nothing that one golden would show."""

from collections.abc import Hashable, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told
from snapgold.features.parts import Parts
from snapgold.text import shorten, to_json

_CALLS = ("", "calls")


class Verbatim(Family):
    """The exact text, all the values at each path in their order, and the calls."""

    name = "verbatim"
    nature = "style"
    reads = ("whole",)
    moves = ("unlike", "loss")
    telling = ("unlike",)
    anchors = False

    def read(self, parts: Parts) -> Features:
        if parts.rules.method == "exact":
            return {("",): {parts.identity}}
        values: dict[str, list[object]] = {"": [parts.text]} if parts.text else {}
        for leaf in parts.leaves:
            is_free = leaf.label is None and not (isinstance(leaf.value, str) and leaf.tolerance)
            values.setdefault(leaf.place, []).append(
                (leaf.location[bool(leaf.tool) :], None if is_free else leaf.value)
            )
        # Calls of one tool may come in any order.
        spelt = {where: sorted(map(repr, each)) if where.startswith("`") else each for where, each in values.items()}
        found: dict[Place, set[str]] = {
            (where,): {repr(each) if where else parts.text} for where, each in spelt.items()
        }
        return found | {_CALLS: {to_json(parts.spelt_rounds(lambda call: call.name))}}

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        """It is `unlike` where one golden at a fixed tolerance would have been red."""
        # A value of a call that is not made is no news of its own.
        if not went or (place[0].startswith("`") and not all(place[0] in each.places for each in after)):
            return []
        is_close = place == ("",) and any(each.similarity(before[0]) >= each.rules.tolerance for each in after)
        return ["unlike", "loss"] if len(set(before)) == 1 and not is_close else ["loss"]

    def subject(self, place: Place, value: str) -> Hashable:
        return place

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        if change.place == _CALLS:
            return Told("no longer makes the very same calls")
        where = change.place[0]
        return Told(f"{shorten(where, 100)} is no longer the same" if where else "no longer the same word for word")

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        return "the same word for word" if place == ("",) else ""
