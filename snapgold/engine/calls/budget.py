"""Counts what a run spends, and stops it before it would overspend."""

import threading
from typing import Any

from msgspec.structs import replace

from snapgold.errors import ProviderError
from snapgold.providers import media_sizes
from snapgold.providers.base import Call
from snapgold.records import Output, Reply, Usage
from snapgold.run import Spend
from snapgold.text import canonical_json

# Turn markers, and the instructions that an API adds for tools.
_OVERHEAD_TOKENS, _TOOL_OVERHEAD_TOKENS = 20, 700
_SHORTEST_CACHED_TOKENS = 1024


def request_bytes(call: Call) -> int:
    request = call.request
    texts = [request.system, *(turn.content + "".join(map(str, turn.tool_calls)) for turn in request.messages)]
    # Thinking that goes back to the model in a tool loop is charged as input.
    texts += [canonical_json(turn.verbatim.items) for turn in request.messages if turn.verbatim]
    texts += [tool.name + tool.description + canonical_json(tool.input_schema) for tool in request.tools]
    texts.append(canonical_json(request.output_schema) if request.output_schema else "")
    return sum(len(text.encode()) for text in texts)


def worst_usages(call: Call, most_output_tokens: int) -> tuple[Usage, Usage]:
    """The most that a call could use: without a cache, and with all of its input written to one."""
    request, params = call.request, call.params
    overhead = _OVERHEAD_TOKENS * (1 + len(request.messages)) + _TOOL_OVERHEAD_TOKENS * bool(request.tools)
    # No token of text is shorter than a byte.
    tokens = request_bytes(call) + overhead + media_sizes.most_tokens(media_sizes.attachments_of(request))
    uncached = Usage(tokens, most_output_tokens, tier=asked_tier(params))
    # OpenAI's newer models write a long prompt to their cache unasked, and charge more for it.
    may_cache = call.cache_system or "cache_control" in params or tokens >= _SHORTEST_CACHED_TOKENS
    for_an_hour = isinstance(control := params.get("cache_control"), dict) and control.get("ttl") == "1h"
    written = tokens if may_cache else 0
    return uncached, replace(uncached, cache_write_tokens=written, cache_write_1h_tokens=written * for_an_hour)


def asked_tier(params: dict[str, Any]) -> str:
    return Usage.tier_of(params.get("speed"), params.get("service_tier"))


class Ledger:
    """Each call first sets aside the most that it could cost."""

    def __init__(self, budget: float | None) -> None:
        self.spend = Spend()
        self.budget = budget
        self._reserved = self._dearest = 0.0
        self._in_flight = 0
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)

    def reserve(self, worst_cost: float) -> float | None:
        """The amount set aside, or None if the budget cannot cover the call."""
        assert self.budget is not None
        with self._changed:
            while True:
                amount = max(worst_cost, self._dearest)
                # The first call goes alone, in case the server charges for more than it was sent.
                fits = self.spend.dollars + self._reserved + amount <= self.budget
                if fits and (self._dearest or not self._in_flight or not amount):
                    self._reserved, self._in_flight = self._reserved + amount, self._in_flight + 1
                    return amount
                if not self._in_flight:
                    return None
                self._changed.wait()

    def reserve_more(self, amount: float) -> bool:
        """Adds to a reservation if there is room right now."""
        assert self.budget is not None
        with self._changed:
            fits = self.spend.dollars + self._reserved + amount <= self.budget
            self._reserved += amount if fits else 0.0
            return fits

    def release(self, amount: float) -> None:
        with self._changed:
            self._reserved, self._in_flight = self._reserved - amount, self._in_flight - 1
            self._changed.notify_all()

    def record(self, reply: Reply, assumed_cost: float | None = None) -> None:
        """A live call. Under a budget, one that reports no usage is taken to cost all that was set aside."""
        with self._changed:
            spend, cost = self.spend, assumed_cost if reply.cost is None else reply.cost
            spend.calls += 1
            spend.input_tokens += reply.usage.input_tokens if reply.usage else 0
            spend.output_tokens += reply.usage.output_tokens if reply.usage else 0
            spend.unpriced_calls += cost is None
            spend.dollars += cost or 0.0
            self._dearest = max(self._dearest, cost or 0.0)

    def record_late_price(self, cost: float) -> None:
        """For a call that was recorded before its price was looked up."""
        with self._changed:
            self.spend.unpriced_calls -= 1
            self.spend.dollars += cost

    def record_failure(self, error: ProviderError, assumed_cost: float | None) -> None:
        if error.may_be_charged:
            self.record(Reply(Output("")), assumed_cost)
        with self._changed:
            self.spend.rejected_calls += error.rejected

    def record_replayed(self) -> None:
        with self._lock:
            self.spend.calls += 1
