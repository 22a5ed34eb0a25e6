"""Gets JSON values ready for comparison: ignored paths out, strings normalised, unordered lists lined up."""

from typing import Any

from snapgold.records import Output
from snapgold.scoring.json_diff import Gap
from snapgold.scoring.normalise import apply_masks, normalise
from snapgold.scoring.paths import Location, leaves, locations, spell
from snapgold.scoring.rules import PathRule, Rules
from snapgold.scoring.tokens import jaccard, tokens
from snapgold.text import canonical_json

# Matching changed items by likeness is quadratic; past this they are paired in order.
_MOST_PAIRS_SCORED = 250_000


def tool_call_tree(output: Output) -> dict[str, Any]:
    return {"tool_calls": [{"name": call.name, "arguments": call.arguments} for call in output.tool_calls]}


def prepare(value: Any, rules: Rules) -> Any:
    ignored = locations(rules.ignore, value)

    def copy(item: Any, here: Location) -> Any:
        if isinstance(item, dict):
            return {key: copy(child, place) for key, child in item.items() if (place := (*here, key)) not in ignored}
        if isinstance(item, list):
            return [copy(child, place) for index, child in enumerate(item) if (place := (*here, index)) not in ignored]
        if isinstance(item, str):
            return normalise(item, rules.masks)
        if isinstance(item, float) and item.is_integer():
            item = int(item)
        if rules.masks and type(item) in (int, float) and (masked := apply_masks(str(item), rules.masks)) != str(item):
            return masked
        return item

    return None if () in ignored else copy(value, ())


def path_overrides(value: Any, rules: Rules) -> dict[Location, PathRule]:
    return {location: rule for path, rule in rules.paths for location in locations([path], value)}


def rule_at(location: Location, overrides: dict[Location, PathRule]) -> PathRule:
    """The override of the nearest enclosing path."""
    enclosing = (location[:depth] for depth in range(len(location), -1, -1)) if overrides else ()
    return next((overrides[place] for place in enclosing if place in overrides), PathRule())


def tree_features(value: Any) -> frozenset[str]:
    """Each path, and each token under its path. List positions are left out."""
    features = set()
    for location, leaf in leaves(value):
        path = spell(location, any_index=True)
        words = tokens(leaf) if isinstance(leaf, str) else ()
        features.update([f"{path} {word}" for word in words] or [f"{path} {canonical_json(leaf)}"])
    return frozenset(features)


def sort_unordered(value: Any, rules: Rules) -> Any:
    """The value with its unordered lists in a fixed order."""
    if not rules.unordered:
        return value
    places = None if rules.unordered is True else locations(rules.unordered, value)

    def walk(item: Any, here: Location) -> Any:
        if isinstance(item, dict):
            return {key: walk(child, (*here, key)) for key, child in item.items()}
        if isinstance(item, list):
            children = [walk(child, (*here, index)) for index, child in enumerate(item)]
            return sorted(children, key=canonical_json) if places is None or here in places else children
        return item

    return walk(value, ())


def line_up(golden: Any, new: Any, rules: Rules) -> Any:
    """`new`, with the items of its unordered lists moved opposite their closest partners in `golden`."""
    if not rules.unordered:
        return new
    places = None if rules.unordered is True else locations(rules.unordered, golden)

    def walk(old: Any, item: Any, here: Location) -> Any:
        if isinstance(old, dict) and isinstance(item, dict):
            return {key: walk(old.get(key), child, (*here, key)) for key, child in item.items()}
        if isinstance(old, list) and isinstance(item, list):
            items = _partners(old, item) if places is None or here in places else item
            return [walk(old[at], child, (*here, at)) if at < len(old) else child for at, child in enumerate(items)]
        return item

    return walk(golden, new, ())


def _partners(old: list[Any], new: list[Any]) -> list[Any]:
    waiting: dict[str, list[int]] = {}
    for index, item in enumerate(new):
        waiting.setdefault(canonical_json(item), []).append(index)
    partner = {at: equal.pop() for at, item in enumerate(old) if (equal := waiting.get(canonical_json(item)))}
    spare = {index for indexes in waiting.values() for index in indexes}
    alone = [at for at in range(len(old)) if at not in partner]

    if all(type(new[index]) in (int, float) for index in spare) and all(type(old[at]) in (int, float) for at in alone):
        pairs = list(zip(sorted(alone, key=old.__getitem__), sorted(spare, key=new.__getitem__), strict=False))
    elif len(alone) * len(spare) > _MOST_PAIRS_SCORED:
        pairs = list(zip(alone, sorted(spare), strict=False))
    else:
        old_features = {at: tree_features(old[at]) for at in alone}
        new_features = {index: tree_features(new[index]) for index in sorted(spare)}
        pairs = sorted(
            ((at, index) for at in alone for index in new_features),
            key=lambda pair: -jaccard(old_features[pair[0]], new_features[pair[1]]),
        )
    for at, index in pairs:
        if at not in partner and index in spare:
            partner[at] = index
            spare.remove(index)
    return [new[partner[at]] if at in partner else Gap for at in range(len(old))] + [new[i] for i in sorted(spare)]
