"""Which tools are called, how often, and which arguments they are given."""

from collections import Counter
from collections.abc import Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, by_place, listed
from snapgold.features.parts import Parts
from snapgold.text import count, shorten


class Calls(Family):
    """A tool that is called three times has the values 1, 2 and 3: at least once, at least twice, and so on."""

    name = "calls"
    reads = ("calls",)
    moves = telling = ("loss", "gain")
    firm = True

    def read(self, parts: Parts) -> Features:
        times = {("", tool): set(map(str, range(1, times + 1))) for tool, times in _times_called(parts).items()}
        given = (
            (("", leaf.tool, "given"), str(leaf.location[1]))
            for leaf in parts.leaves
            if leaf.tool and leaf.location[1:]
        )
        return {**by_place(given), **{tuple(place): values for place, values in times.items()}}

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        """Arguments only count for a tool that all outputs call."""
        if len(place) > 2 and not all(place[:2] in self.features(each) for each in (*before, *after)):
            return []
        return ["loss" if went else "gain"]

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        tool = change.place[1]
        if len(change.place) > 2:
            names = sorted(change.went or change.came)
            return Told(
                f"`{shorten(tool)}` is {'no longer' if change.went else 'now'} given {listed(names, '`')}", (*names,)
            )
        was, now = (sorted(_times_called(each)[tool] for each in side) for side in (before, after))
        if not (was[-1] and now[-1]):
            return Told(f"{'now' if now[-1] else 'no longer'} calls `{shorten(tool)}`", (tool,))
        return Told(f"calls `{shorten(tool)}` {_times(now)}, not {_times(was)}", (tool,))

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        return "" if len(place) > 2 else f"{count(max(map(int, values)), 'call')} of `{shorten(place[1])}`"


def _times_called(parts: Parts) -> Counter[str]:
    return Counter(call.name for call in parts.calls)


def _times(ascending: list[int]) -> str:
    fewest, most = ascending[0], ascending[-1]
    return f"{fewest} to {most} times" if fewest < most else {1: "once", 2: "twice"}.get(most, f"{most} times")
