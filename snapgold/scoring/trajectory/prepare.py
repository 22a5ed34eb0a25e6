"""Gets steps ready for comparison: masks applied, ignored paths out, and results left behind."""

from collections.abc import Sequence

from msgspec.structs import replace

from snapgold.records import Output, Step, ToolCall
from snapgold.scoring.rules import Rules
from snapgold.scoring.trees import prepare, sort_unordered, tool_call_tree

_EVERY_STEP, _ARGUMENTS = "$.steps[*].tool_calls", "$.tool_calls[*].arguments"


def rules_for_steps(rules: Rules) -> Rules:
    """Paths are read within each step, as `$.tool_calls[*]...`. They may also be written as in a replay row.

    A path to ignore is read within each call's arguments too, so `$.sent_at` reaches an argument of that name.
    """

    def within_step(path: str) -> str:
        return "$.tool_calls" + path.removeprefix(_EVERY_STEP) if path.startswith(_EVERY_STEP) else path

    return replace(
        rules,
        ignore=(*map(within_step, rules.ignore), *(_ARGUMENTS + path[1:] for path in rules.ignore if path != "$")),
        unordered=rules.unordered if isinstance(rules.unordered, bool) else tuple(map(within_step, rules.unordered)),
        paths=tuple((within_step(path), rule) for path, rule in rules.paths),
    )


def prepare_calls(calls: Sequence[ToolCall], rules: Rules) -> tuple[ToolCall, ...]:
    """`rules` are those for steps. A tool keeps its name even where a mask or a path such as `$..name` matches it."""
    trees = (prepare(tool_call_tree(Output("", (call,))), rules) or {} for call in calls)
    return tuple(
        ToolCall(call.name, kept.get("arguments", {}))
        for call, tree in zip(calls, trees, strict=True)
        for kept in sort_unordered(tree, rules).get("tool_calls", ())
    )


def prepare_steps(steps: Sequence[Step], rules: Rules) -> list[Step]:
    """One for each of `steps`, so that they keep their numbers. A step whose calls are all ignored has none."""
    return [replace(step, tool_calls=prepare_calls(step.tool_calls, rules)) for step in steps]
