"""Compares JSON path by path."""

import math
from typing import Any

from snapgold.reasons import Reason
from snapgold.scoring.json_diff import ValueDifference, differences
from snapgold.scoring.paths import leaves, spell
from snapgold.scoring.reasons import MoreDifferences, TooUnlike, ValueDiffers
from snapgold.scoring.rules import SAME, Compared, PathRule, Rules, broken
from snapgold.scoring.swaps.reasons import swapped_facts
from snapgold.scoring.tokens import text_similarity
from snapgold.scoring.trees import line_up, path_overrides, prepare, rule_at
from snapgold.text import canonical_json

_MOST_REASONS = 20


def _in_order(golden: Any, new: Any) -> list[ValueDifference]:
    """The golden's single values that changed or went, in its order. Then the other differences, by path."""
    order = {location: at for at, (location, _) in enumerate(leaves(golden))}
    return sorted(
        differences(golden, new), key=lambda each: (order.get(each.location, len(order)), spell(each.location))
    )


def compare_trees(golden: Any, new: Any, rules: Rules) -> Compared:
    golden, new = prepare(golden, rules), prepare(new, rules)
    if canonical_json(golden) == canonical_json(new):
        return SAME
    overrides = path_overrides(golden, rules)
    breaks: list[Reason] = []
    reworded: list[Reason] = []
    lowest, lost, gained = 1.0, 0, 0
    for difference in _in_order(golden, line_up(golden, new, rules)):
        rule = rule_at(difference.location, overrides)
        if _is_rewording(difference, rule):
            similarity = text_similarity(difference.old, difference.new)
            tolerance = rules.tolerance if rule.tolerance is None else rule.tolerance
            lowest = min(lowest, similarity)
            if "jaccard" not in (rule.compare, rules.method) and rules.method != "semantic":
                reworded += swapped_facts(difference.old, difference.new, difference.location)
            if similarity < tolerance:
                reworded.append(TooUnlike(similarity, tolerance, difference.location))
        elif not _is_close(difference, rule.margin(rules)):
            breaks.append(ValueDiffers(difference))
            lost += _size(difference.old) if difference.kind != "added" else 0
            gained += _size(difference.new) if difference.kind == "added" else 0
    reasons = breaks + reworded
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [MoreDifferences(len(reasons) - _MOST_REASONS)]
    if breaks:
        return broken((_size(golden) - lost) / (_size(golden) + gained), *reasons)
    return Compared(lowest, tuple(reasons))


def _size(value: Any) -> int:
    return sum(1 for _ in leaves(value))


def _is_rewording(difference: ValueDifference, rule: PathRule) -> bool:
    old, new = difference.old, difference.new
    return isinstance(old, str) and isinstance(new, str) and (rule.allows_rewording(old) or rule.allows_rewording(new))


def _is_close(difference: ValueDifference, margin: float) -> bool:
    if not margin or {type(difference.old), type(difference.new)} - {int, float}:
        return False
    try:
        gap = abs(difference.old - difference.new)
        return bool(gap <= margin) or math.isclose(gap, margin)
    except OverflowError:
        return False
