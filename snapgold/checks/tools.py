"""The check on the tools that a reply called, over all of its steps."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET, Struct

from snapgold.checks import text
from snapgold.checks.base import Check, Subject, Whole, out_of_bounds
from snapgold.records import Output, ToolCall
from snapgold.scoring.paths import find, validate_path
from snapgold.text import count, shorten, to_json


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    """What one argument must meet. Each key works as the check of that name does."""

    equals: Any = UNSET
    one_of: list[Any] | None = None
    min: float | None = None
    max: float | None = None
    contains: str | list[str] | None = None
    not_contains: str | list[str] | None = None
    regex: str | None = None
    not_regex: str | None = None
    ignore_case: bool = False

    def __post_init__(self) -> None:
        if not list(self.checks()):
            raise ValueError("give the argument a condition, such as `max: 100`")

    def checks(self) -> Iterator[Check]:
        if self.equals is not UNSET:
            yield text.Equals(self.equals, self.ignore_case)
        if self.one_of is not None:
            yield text.OneOf(self.one_of, self.ignore_case)
        for bound, value in ((text.Min, self.min), (text.Max, self.max)):
            if value is not None:
                yield bound(value)
        for has, phrases in ((text.Contains, self.contains), (text.NotContains, self.not_contains)):
            if phrases is not None:
                yield has(phrases, self.ignore_case)
        for matches, pattern in ((text.Regex, self.regex), (text.NotRegex, self.not_regex)):
            if pattern is not None:
                yield matches(pattern, self.ignore_case)


class ToolCalled(Check, frozen=True):
    """`name` is one tool, several in the order that they must come, true for any tool or false for none."""

    name: bool | str | list[str]
    # Only the calls that have these arguments are counted.
    arguments: dict[str, Any] | None = None
    times: Whole | None = None
    at_least: Whole | None = None
    at_most: Whole | None = None
    after: list[str] | None = None
    each_call: dict[str, Condition] | None = None

    def __post_init__(self) -> None:
        if self.name in ("", []):
            raise ValueError("name a tool, or write `false` for no tool at all")
        bounded = self.at_least is not None or self.at_most is not None
        if not isinstance(self.name, str) and (self.arguments or self.times is not None):
            raise ValueError("`arguments` and `times` go with the name of one tool")
        if not isinstance(self.name, str) and (self.after or self.each_call):
            raise ValueError("`after` and `each_call` go with the name of one tool")
        if bounded and (self.name is False or isinstance(self.name, list)):
            raise ValueError("`at_least` and `at_most` go with the name of one tool, or with `true` for all tools")
        if bounded and self.times is not None:
            raise ValueError("`times` is the exact number. Remove it, or `at_least` and `at_most`")
        least, most = self._bounds
        if most is not None and least > most:
            raise ValueError("`at_least` is above `at_most`, so nothing could pass. Swap them")
        if not least and most is None and not (self.after or self.each_call):
            raise ValueError("`at_least: 0` alone checks nothing. Add `at_most`, `after` or `each_call`")
        for argument in self.each_call or ():
            if argument.startswith("$"):
                validate_path(argument)

    @property
    def _bounds(self) -> tuple[int, int | None]:
        """The fewest and the most calls. Where no count is given, the tool must be called."""
        if self.name is False:
            return 0, 0
        if self.times is not None:
            return self.times, self.times
        if self.at_least is None and self.at_most is None:
            return 1, None
        return self.at_least or 0, self.at_most

    def test(self, subject: Subject) -> str | None:
        output = subject.reply.output
        if isinstance(self.name, list):
            return None if _come_in_order(self.name, output) else _found(output.all_calls)
        calls = [call for call in output.all_calls if self._is_meant(call)]
        if out_of_bounds(len(calls), *self._bounds):
            return _found(output.all_calls) if not (calls and output.steps) else _found_in_steps(calls)
        return self._too_early(output) or next(self._broken_conditions(calls, subject), None)

    def _is_meant(self, call: ToolCall) -> bool:
        if isinstance(self.name, bool):
            return True
        return call.name == self.name and _includes(call.arguments, self.arguments or {})

    def _too_early(self, output: Output) -> str | None:
        """A call in the same step does not count as earlier: its result had not been seen yet."""
        awaited = list(self.after or ())
        for calls in output.rounds:
            names = {call.name for call in calls}
            if awaited and (early := next(filter(self._is_meant, calls), None)):
                when = "together with" if awaited[0] in names else "with no earlier call of"
                return f"found {shorten(str(early), 100)} {when} `{awaited[0]}`"
            awaited = [name for name in awaited if name not in names]
        return None

    def _broken_conditions(self, calls: list[ToolCall], subject: Subject) -> Iterator[str]:
        for call in calls:
            for argument, condition in (self.each_call or {}).items():
                path = argument if argument.startswith("$") else f"$[{to_json(argument)}]"
                values = [value for _, value in find(path, call.arguments)]
                if not values:
                    yield f"`{argument}` is not in {shorten(str(call), 100)}"
                findings = (each.test(subject._replace(value=value)) for value in values for each in condition.checks())
                yield from (f"`{argument}`: {found}" for found in findings if found is not None)


def _found(calls: tuple[ToolCall, ...]) -> str:
    return f"found {shorten(', '.join(map(str, calls)), 160)}" if calls else "no tool was called"


def _found_in_steps(calls: list[ToolCall]) -> str:
    """An agent makes many calls, so only those that were counted are quoted."""
    return f"found {count(len(calls), 'call')}: {shorten(', '.join(map(str, calls)), 160)}"


def _come_in_order(names: list[str], output: Output) -> bool:
    """The calls of one step may stand in any order. Those that the reply ends with count in the order given."""
    waiting = list(names)
    for calls in (*(step.tool_calls for step in output.steps), *((call,) for call in output.tool_calls)):
        unused = [call.name for call in calls]
        while waiting and waiting[0] in unused:
            unused.remove(waiting.pop(0))
    return not waiting


def _includes(found: Any, expected: Any) -> bool:
    if not isinstance(expected, dict):
        return text.same_value(found, expected)
    return all(isinstance(found, dict) and key in found and _includes(found[key], expected[key]) for key in expected)
