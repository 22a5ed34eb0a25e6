"""Checks on the call itself: the tools used, the time taken, the money spent."""

from typing import Annotated, Any

from msgspec import Meta

from snapgold.checks.base import Check, CheckError, NotMeasured, Subject, Whole
from snapgold.checks.wording import same_value
from snapgold.records import ToolCall
from snapgold.text import shorten


class ToolCalled(Check, frozen=True):
    """`name` is one tool, several in the order that they must come, true for any tool or false for none."""

    name: bool | str | list[str]
    arguments: dict[str, Any] | None = None
    times: Whole | None = None

    def __post_init__(self) -> None:
        if self.name in ("", []):
            raise ValueError("name a tool, or write `false` for no tool at all")
        if not isinstance(self.name, str) and (self.arguments or self.times is not None):
            raise ValueError("`arguments` and `times` go with the name of one tool")

    def test(self, subject: Subject) -> str | None:
        calls = subject.reply.output.all_calls
        if self._holds(calls):
            return None
        return f"found {shorten(', '.join(map(str, calls)), 160)}" if calls else "no tool was called"

    def _holds(self, calls: tuple[ToolCall, ...]) -> bool:
        if isinstance(self.name, bool):
            return bool(calls) == self.name
        if isinstance(self.name, list):
            remaining = (call.name for call in calls)
            return all(name in remaining for name in self.name)
        matches = sum(call.name == self.name and _includes(call.arguments, self.arguments or {}) for call in calls)
        return matches > 0 if self.times is None else matches == self.times


def _includes(found: Any, expected: Any) -> bool:
    if not isinstance(expected, dict):
        return same_value(found, expected)
    return all(isinstance(found, dict) and key in found and _includes(found[key], expected[key]) for key in expected)


class MaxLatency(Check, frozen=True):
    needs = "call"
    seconds: Annotated[float, Meta(ge=0)]

    def test(self, subject: Subject) -> str | None:
        latency = subject.reply.latency
        if latency is None:
            raise NotMeasured
        return f"took {latency:.2f} s" if latency > self.seconds else None


class MaxCost(Check, frozen=True):
    needs = "call"
    dollars: Annotated[float, Meta(ge=0)]

    def test(self, subject: Subject) -> str | None:
        reply = subject.reply
        if reply.cost is not None:
            return f"cost ${reply.cost:.6f}" if reply.cost > self.dollars else None
        if reply.usage is None:
            raise NotMeasured
        raise CheckError(f"the price of `{reply.model}` is unknown. Add it under [prices] in snapgold.toml.")
