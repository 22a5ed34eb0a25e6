"""Lines up two runs of an agent: step against step, and within a step call against call."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from snapgold.records import Step, ToolCall, earlier_steps
from snapgold.scoring.tokens import jaccard
from snapgold.scoring.trees import tree_features
from snapgold.text import canonical_json


class Pair(NamedTuple):
    """Two positions that belong together. One is None where the other has no partner."""

    old: int | None
    new: int | None


def call_identity(call: ToolCall) -> tuple[str, str]:
    return call.name, canonical_json(call.arguments)


def step_identity(step: Step) -> Hashable:
    """Equal for two steps that make the same calls, in any order."""
    return tuple(sorted(map(call_identity, step.tool_calls)))


def _tools(step: Step) -> Hashable:
    return frozenset(call.name for call in step.tool_calls)


def align_steps(old: Sequence[Step], new: Sequence[Step]) -> list[Pair]:
    """Equal steps are paired first, then those between them that use the same tools, then those that share one."""
    if all(step.after is None and not step.stage for step in (*old, *new)):
        return _aligned_as_listed(old, new)
    old_order, new_order = _in_matching_order(old, new)
    pairs = _aligned_as_listed([old[at] for at in old_order], [new[at] for at in new_order])
    return [
        Pair(None if was is None else old_order[was], None if now is None else new_order[now]) for was, now in pairs
    ]


def _in_matching_order(old: Sequence[Step], new: Sequence[Step]) -> tuple[list[int], list[int]]:
    """Both runs in the orders that are most alike, of those in which each step follows all that it had to."""
    orders: tuple[list[int], list[int]] = ([], [])
    earlier = [
        earlier_steps(steps) if any(step.tool_calls for step in steps) else [frozenset[int]()] * len(steps)
        for steps in (old, new)
    ]
    while len(orders[0]) < len(old) or len(orders[1]) < len(new):
        ready = [
            [at for at, before in enumerate(side) if at not in done and before <= done]
            for side, done in zip(earlier, map(set, orders), strict=True)
        ]
        pair = max(product(*ready), key=lambda pair: _likeness(old[pair[0]], new[pair[1]]), default=None)
        if pair and any(_likeness(old[pair[0]], new[pair[1]])):
            chosen = [[at] for at in pair]
        else:
            # A step that has no partner anywhere goes first, since the steps that wait for it may have one.
            left = [
                {_tools(s) for at, s in enumerate(steps) if at not in done}
                for steps, done in zip((old, new), orders, strict=True)
            ]
            chosen = [
                [at for at in ready[side] if _tools(steps[at]) not in left[1 - side]]
                for side, steps in enumerate((old, new))
            ]
            chosen = chosen if any(chosen) else [each[:1] for each in ready]
        for order, steps in zip(orders, chosen, strict=True):
            order += steps
    return orders


def _likeness(old: Step, new: Step) -> tuple[bool, ...]:
    if _tools(old) != _tools(new):
        return (False,)
    return True, old.stage == new.stage, step_identity(old) == step_identity(new), old.text == new.text


def _aligned_as_listed(old: Sequence[Step], new: Sequence[Step]) -> list[Pair]:

    def align(before: range, after: range, keys: Sequence[Callable[[Step], Hashable]]) -> Iterator[Pair]:
        if not (keys and before and after):
            yield from _by_shared_tool(old, new, before, after)
            return
        key, *looser = keys
        old_start = new_start = 0
        for old_at, new_at in _common_subsequence([key(old[at]) for at in before], [key(new[at]) for at in after]):
            yield from align(before[old_start:old_at], after[new_start:new_at], looser)
            yield Pair(before[old_at], after[new_at])
            old_start, new_start = old_at + 1, new_at + 1
        yield from align(before[old_start:], after[new_start:], looser)

    return list(align(range(len(old)), range(len(new)), (step_identity, _tools)))


def _common_subsequence(old: list[Hashable], new: list[Hashable]) -> Iterator[tuple[int, int]]:
    from rapidfuzz.distance import Indel

    # The library compares hashes. Small numbers are their own, so no two keys can collide.
    numbers = {key: number for number, key in enumerate([*old, *new])}
    for block in Indel.opcodes([numbers[key] for key in old], [numbers[key] for key in new]).as_matching_blocks():
        yield from ((block.a + offset, block.b + offset) for offset in range(block.size))


def _by_shared_tool(old: Sequence[Step], new: Sequence[Step], before: range, after: range) -> Iterator[Pair]:
    for old_at in before:
        names = {call.name for call in old[old_at].tool_calls}
        sharing = (at for at in after if any(call.name in names for call in new[at].tool_calls))
        partner = next(sharing, None)
        if partner is not None:
            yield from (Pair(None, at) for at in range(after.start, partner))
            after = range(partner + 1, after.stop)
        yield Pair(old_at, partner)
    yield from (Pair(None, at) for at in after)


def pair_calls(old: Sequence[ToolCall], new: Sequence[ToolCall]) -> list[Pair]:
    """Each old call with the new call of its tool whose arguments are most alike, and then the new calls left over."""
    old_features, new_features = ([tree_features(call.arguments) for call in side] for side in (old, new))

    def likeness(pair: tuple[int, int]) -> tuple[bool, float]:
        old_at, new_at = pair
        return old[old_at].arguments == new[new_at].arguments, jaccard(old_features[old_at], new_features[new_at])

    candidates = [pair for pair in product(range(len(old)), range(len(new))) if old[pair[0]].name == new[pair[1]].name]
    partners: dict[int, int] = {}
    spare = set(range(len(new)))
    for old_at, new_at in sorted(candidates, key=likeness, reverse=True):
        if old_at not in partners and new_at in spare:
            partners[old_at] = new_at
            spare.remove(new_at)
    return [*(Pair(at, partners.get(at)) for at in range(len(old))), *(Pair(None, at) for at in sorted(spare))]
