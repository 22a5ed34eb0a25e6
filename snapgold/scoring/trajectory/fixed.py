"""Compares the steps of an output with those of its golden, at a fixed tolerance."""

from collections.abc import Iterator

from msgspec.structs import replace

from snapgold.records import Output, Step, ToolCall
from snapgold.scoring.normalise import normalise
from snapgold.scoring.reasons import ArgumentDiffers, CallCameOrWent, MoreDifferences, StepTextDiffers
from snapgold.scoring.rules import SAME, Compared, PathRule, Rules, broken
from snapgold.scoring.structural import compare_trees
from snapgold.scoring.trajectory.align import align_steps, pair_calls
from snapgold.scoring.trajectory.prepare import prepare_steps, rules_for_steps
from snapgold.scoring.trees import tool_call_tree

_MOST_REASONS = 6
_NO_STEP = Step()


def compare_steps(golden: Output, new: Output, rules: Rules) -> Compared:
    """As in JSON, prose in an argument may be reworded, and no tolerance excuses any other difference.

    What the model says between its calls counts only under `exact`. What the tools gave back never does.
    """
    rules = rules_for_steps(rules)
    before, after = prepare_steps(golden.steps, rules), prepare_steps(new.steps, rules)
    # Masks and ignored paths have been applied.
    paths = (("$", PathRule(compare="exact")),) if rules.method == "exact" else rules.paths
    for_arguments = replace(rules, masks=(), ignore=(), paths=paths)

    parts: list[Compared] = []
    for pair in align_steps(before, after):
        was = _NO_STEP if pair.old is None else before[pair.old]
        now = _NO_STEP if pair.new is None else after[pair.new]
        number = 1 + next(at for at in (pair.new, pair.old) if at is not None)
        parts += _compare_calls(was, now, number, for_arguments)
        if rules.method == "exact" and normalise(was.text, rules.masks) != normalise(now.text, rules.masks):
            parts.append(broken(0, StepTextDiffers(number, was.text, now.text)))

    reasons = [reason for part in parts for reason in part.reasons]
    if not reasons:
        return min(parts, default=SAME)
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [MoreDifferences(len(reasons) - _MOST_REASONS)]
    return broken(sum(part.passed for part in parts) / len(parts), *reasons)


def _compare_calls(old: Step, new: Step, number: int, rules: Rules) -> Iterator[Compared]:
    for pair in pair_calls(old.tool_calls, new.tool_calls):
        was = None if pair.old is None else old.tool_calls[pair.old]
        now = None if pair.new is None else new.tool_calls[pair.new]
        if was and now:
            yield _compare_arguments(was, now, number, rules)
        elif call := was or now:
            yield broken(0, CallCameOrWent(number, call, came=was is None))


def _compare_arguments(old: ToolCall, new: ToolCall, number: int, rules: Rules) -> Compared:
    result = compare_trees(tool_call_tree(Output("", (old,))), tool_call_tree(Output("", (new,))), rules)
    reasons = (ArgumentDiffers(number, new.name, reason) for reason in result.reasons)
    return Compared(result.similarity, tuple(reasons))
