"""Checks on the call itself: the time taken and the money spent."""

from typing import Annotated

from msgspec import Meta

from snapgold.checks.base import Check, CheckError, NotMeasured, Subject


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
