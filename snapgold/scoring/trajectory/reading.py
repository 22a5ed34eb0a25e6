"""The steps of one output, taken apart once for all the kinds of fact."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from snapgold.records import Output, Step, ToolCall
from snapgold.scoring.normalise import normalise
from snapgold.scoring.paths import leaves, spell
from snapgold.scoring.rules import Rules
from snapgold.scoring.trajectory.align import call_identity, step_identity
from snapgold.scoring.trajectory.prepare import prepare_steps, rules_for_steps
from snapgold.scoring.trees import path_overrides, rule_at, tool_call_tree
from snapgold.text import digest, to_json

_ARGUMENTS = ("tool_calls", 0, "arguments")


class Argument(NamedTuple):
    """One value within the arguments of one call."""

    tool: str
    # With `[*]` for every list position.
    path: str
    value: Any
    # The value as JSON if it must stay exactly so. None for prose, and for a number that has a tolerance.
    label: str | None
    # How far a number may move.
    margin: float


class Trajectory:
    """Masks and `ignore` are applied here. What the tools gave back is not looked at."""

    def __init__(self, steps: Sequence[Step], rules: Rules) -> None:
        self._rules = rules_for_steps(rules) if steps else rules
        self._steps = prepare_steps(steps, self._rules)
        self.rounds = [step.tool_calls for step in self._steps if step.tool_calls]
        self.calls = [call for calls in self.rounds for call in calls]
        self.times_called = Counter(call.name for call in self.calls)

    @cached_property
    def first_rounds(self) -> dict[str, int]:
        """By tool, the round in which it is first called."""
        first: dict[str, int] = {}
        for number, calls in enumerate(self.rounds):
            for call in calls:
                first.setdefault(call.name, number)
        return first

    @cached_property
    def most_repeated(self) -> tuple[str, int]:
        """The tool of the call that is made most often with the very same arguments, and how often that is."""
        repeats = Counter(map(call_identity, self.calls)).most_common(1)
        return next(((name, times) for (name, _), times in repeats), ("", 0))

    @cached_property
    def arguments(self) -> list[Argument]:
        return [argument for call in self.calls for argument in self._arguments_of(call)]

    @cached_property
    def identity(self) -> str:
        """Equal for two runs that made the same calls in the same steps. Under `exact` their words count too."""
        exact, masks = self._rules.method == "exact", self._rules.masks
        steps = [(step_identity(step), normalise(step.text, masks) if exact else "") for step in self._steps]
        return digest(to_json([step for step in steps if any(step)]))

    @cached_property
    def features(self) -> frozenset[str]:
        """What similarity counts: each call of each tool, which tool follows which, and the arguments' labels."""
        if self._rules.method == "exact":
            return frozenset([self.identity] if self._steps else [])
        calls = [f"{name} #{number + 1}" for name, times in self.times_called.items() for number in range(times)]
        tools = [["start"], *([call.name for call in calls] for calls in self.rounds)]
        successions = [
            f"{earlier} > {later}"
            for before, after in pairwise(tools)
            for earlier in set(before)
            for later in set(after)
        ]
        labels = [f"{each.tool} {each.path} {each.label}" for each in self.arguments if each.label]
        return frozenset([*calls, *successions, *labels])

    def _arguments_of(self, call: ToolCall) -> Iterator[Argument]:
        rules = self._rules
        overrides = path_overrides(tool_call_tree(Output("", (call,))), rules)
        for location, value in leaves(call.arguments) if call.arguments != {} else ():
            rule = rule_at((*_ARGUMENTS, *location), overrides)
            margin = rule.margin(rules) if type(value) in (int, float) else 0.0
            is_free = rule.allows_rewording(value) if isinstance(value, str) else bool(margin)
            path = spell(location, any_index=True).removeprefix("$.")
            yield Argument(call.name, path, value, None if is_free else to_json(value), margin)
