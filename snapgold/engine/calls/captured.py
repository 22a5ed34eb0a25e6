"""Counts and prices the model calls that the user's code makes, and holds them to the budget."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from snapgold.capture.exchange import Exchange
from snapgold.capture.recorder import Recorder
from snapgold.capture.stages.rewriting import Rewriter
from snapgold.capture.watcher import Watcher
from snapgold.engine.calls.budget import Ledger, worst_usages
from snapgold.engine.planned import PlannedCase
from snapgold.errors import ProviderError
from snapgold.providers import prices
from snapgold.providers.base import Call, output_limit
from snapgold.providers.caller import Caller, Stopped
from snapgold.records import Output, Reply, Usage
from snapgold.suites.options import Price
from snapgold.suites.project import SETTINGS_FILE

# For a request that sets no limit of its own. The code cannot be asked to add one for snapgold's sake.
_ASSUMED_OUTPUT_TOKENS = 4096
# Any amount above nothing makes the first run go alone, and so show what a run needs.
_FIRST_DEPOSIT = 1e-9


class CapturedRuns:
    """Runs the user's code for every captured case of one run. `halt` stops that run, with a reason."""

    def __init__(
        self, ledger: Ledger, own_prices: Mapping[str, Price], concurrency: int, halt: Callable[[str], None]
    ) -> None:
        self.ledger, self.halt = ledger, halt
        self.watcher = Watcher(alone=concurrency == 1)
        self._own_prices = own_prices
        # By provider, the most that one run of its code had to set aside.
        self.most_needed: dict[str, float] = {}

    def reply(self, spec: str, caller: Caller, call: Call, planned: PlannedCase) -> Reply:
        assert planned.capture
        model, rewrites = planned.capture
        stand_ins = [mask.replacement for mask in (*planned.case.setup.rules.masks, *planned.case.setup.redactions)]
        edit = Rewriter(rewrites, stand_ins, call.vars) if rewrites else None

        def watched(attempt: Callable[[Call], Reply], call: Call) -> Reply:
            tab = _Tab(self, spec)
            recorder = Recorder(model, tab.admit, edit)
            try:
                reply = self.watcher.reply(attempt, call, recorder, caller.provider.runs_program)
            except ProviderError:
                if tab.refused:
                    raise Stopped from None
                raise
            finally:
                cost = tab.close(recorder.exchanges)
            return replace(reply, cost=cost)

        return caller.reply(call, watched)

    def cost(self, exchange: Exchange) -> float | None:
        reply = exchange.reply
        return self._price(reply.usage, exchange.model, reply.model) if reply and reply.usage else None

    def worst_cost(self, exchange: Exchange) -> float | None:
        request, _, params, _ = exchange.sent
        limit = output_limit(params) or _ASSUMED_OUTPUT_TOKENS
        costs = [self._price(usage, exchange.model) for usage in worst_usages(Call("", "", request, params, {}), limit)]
        return None if None in costs else max(cost or 0.0 for cost in costs)

    def _price(self, usage: Usage, *models: str) -> float | None:
        return prices.cost(usage, models, self._own_prices)


class _Tab:
    """The spending of one run of the code.

    A call cannot wait for money in the middle of the user's code, where it might block the very event loop that
    other cases need to finish. So a run waits at its start for as much as any run has needed, and a call that
    needs more than that either gets it at once or is refused.
    """

    def __init__(self, runs: CapturedRuns, spec: str) -> None:
        self._runs, self._ledger, self._spec = runs, runs.ledger, spec
        self._held = self._needed = 0.0
        self._worst: dict[Exchange, float] = {}
        self.refused = False
        if self._ledger.budget is not None:
            if (held := self._ledger.reserve(runs.most_needed.get(spec, _FIRST_DEPOSIT))) is None:
                self._refuse(self._over_budget)
                raise Stopped
            self._held = held

    @property
    def _over_budget(self) -> str:
        return f"the next call could take the run past its budget of ${self._ledger.budget:g}"

    def admit(self, exchanges: Sequence[Exchange]) -> str:
        """Why the last of these calls must not be made, or "" if it may."""
        if self._ledger.budget is None:
            return ""
        new = exchanges[-1]
        if (worst := self._runs.worst_cost(new)) is None:
            return self._refuse(f"--budget needs the price of `{new.model}`. Add it under [prices] in {SETTINGS_FILE}")
        self._worst[new] = worst
        needed = sum(self._charge(exchange) for exchange in exchanges if exchange.may_be_charged)
        self._needed = max(self._needed, needed)
        if needed > self._held and not self._ledger.reserve_more(needed - self._held):
            return self._refuse(self._over_budget)
        self._held = max(self._held, needed)
        return ""

    def _charge(self, exchange: Exchange) -> float:
        cost = self._runs.cost(exchange)
        return self._worst[exchange] if cost is None else cost

    def _refuse(self, reason: str) -> str:
        self.refused = True
        self._runs.halt(reason)
        return reason

    def close(self, exchanges: Sequence[Exchange]) -> float | None:
        """Enters the calls in the ledger, also after an error. Gives their cost, where all of it is known."""
        costs = []
        for exchange in (each for each in list(exchanges) if each.may_be_charged):
            usage = exchange.reply.usage if exchange.reply else None
            costs.append(self._runs.cost(exchange))
            self._ledger.record(Reply(Output(""), usage=usage, cost=costs[-1]), self._worst.get(exchange))
        if self._ledger.budget is not None:
            most_needed = self._runs.most_needed
            most_needed[self._spec] = max(self._needed, most_needed.get(self._spec, 0.0))
            self._ledger.release(self._held)
        return None if None in costs else sum(cost or 0.0 for cost in costs)
