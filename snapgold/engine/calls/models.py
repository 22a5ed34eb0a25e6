"""The providers of one run: opened once, priced, and held to the budget."""

import threading
from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from snapgold import user_code
from snapgold.checks.base import CheckError
from snapgold.engine.calls.budget import Ledger, worst_usages
from snapgold.engine.calls.conversation import converse
from snapgold.engine.calls.tool_loop import ToolLoop
from snapgold.engine.plan import judges_of
from snapgold.engine.planned import PlannedCase
from snapgold.errors import Problems, ProviderError, SnapgoldError
from snapgold.providers import prices
from snapgold.providers.base import Call, Provider, output_limit, thinking_budget
from snapgold.providers.caller import Caller, Stopped
from snapgold.providers.registry import Spec, read_spec
from snapgold.records import Reply, Request, Usage
from snapgold.scrubbing.known import remember
from snapgold.scrubbing.scrubber import scrubber
from snapgold.suites.cases import Case
from snapgold.suites.project import SETTINGS_FILE, Project
from snapgold.suites.setup import Setup
from snapgold.suites.tool_results import ToolResults

if TYPE_CHECKING:
    from snapgold.engine.calls.captured import CapturedRuns

# A model that thinks spends most of this before it writes its grade.
_JUDGE_MAX_TOKENS = 4096


def call_for(case: Case, index: int = 0) -> Call:
    options = case.setup.options
    return Call(
        case.suite,
        case.unscrubbed_id or case.id,
        case.request,
        case.setup.source.params,
        case.vars,
        case.fingerprint.prompt_hash,
        index,
        options.timeout,
        options.cache_system,
        strict_schema=options.strict_schema,
        scrubbed_id=case.id,
        endpoint=options.endpoint,
    )


class Models:
    def __init__(self, project: Project, concurrency: int, budget: float | None, may_use_threads: bool = True) -> None:
        self.project = project
        # False under pytest, where a test's fixtures work only in the test's own thread.
        self.may_use_threads = may_use_threads
        self.concurrency = concurrency
        self.ledger = Ledger(budget)
        self.stop = threading.Event()
        # Why the run ended early, if it did.
        self.stop_reason = ""
        self.interrupted = False
        self.callers: dict[str, Caller] = {}
        self._captured: CapturedRuns | None = None
        self._opening = threading.RLock()
        self._specs: dict[str, Spec] = {}

    def spec(self, spec: str) -> Spec:
        if spec not in self._specs:
            self._specs[spec] = read_spec(spec, self.project)
        return self._specs[spec]

    def caller(self, spec: str) -> Caller:
        if caller := self.callers.get(spec):
            return caller
        with self._opening:
            if spec not in self.callers:
                _, kind, target = self.spec(spec)
                self.add(spec, kind(target))
        return self.callers[spec]

    def add(self, spec: str, provider: Provider) -> None:
        caller = Caller(provider, self.project.settings.max_attempts, self.concurrency, self.stop)
        remember(*provider.secrets)
        self.callers[spec] = caller

    def open_for(self, cases: Iterable[Case]) -> None:
        """Raises for a missing key, file, function or price, before anything is called."""
        problems = Problems()
        seen: set[tuple[Setup, int]] = set()
        for case in cases:
            self.check_request(case, problems)
            if (key := (case.setup, id(case.contracts))) in seen:
                continue
            seen.add(key)
            with problems.at(case.setup.places.get("provider", case.place)):
                provider = self.caller(case.setup.source.provider).provider
                if case.setup.options.capture and provider.runs_code:
                    self._captured_runs().watcher.prepare(provider)
                elif self.ledger.budget is not None:
                    self.worst_cost(case.setup.source.provider, call_for(case))
            for reference in case.setup.tool_results.references.values() if case.setup.tool_results else ():
                with problems.at(case.setup.places["tool_results"]):
                    user_code.load_function(reference, self.project.root)
            with problems.at(case.setup.places.get("judge", case.setup.place)):
                for judge in judges_of(case):
                    self.caller(judge)
            with problems.at(case.setup.place):
                for reference in _code_of(case):
                    user_code.load_function(reference, self.project.root)
                if case.setup.rules.method == "semantic":
                    from snapgold.scoring.semantic import load_model

                    load_model(case.setup.rules.embedding_model)
        problems.raise_any()

    def answer(self, planned: PlannedCase, index: int, priced: bool = True) -> Reply:
        """The case's next reply. With `tool_results` it takes several calls, unless a recording has it whole.

        Where `price_can_wait`, `priced` may be false. The reply must then be given to `add_price`.
        """
        setup, call = planned.case.setup, call_for(planned.case, index)
        if call.request.turns and self.spec(setup.source.provider).scheme != "replay":
            return converse(call, partial(self._one_turn, planned, priced=True), setup.options.tool_results)
        return self._one_turn(planned, call, priced)

    def _one_turn(self, planned: PlannedCase, call: Call, priced: bool) -> Reply:
        setup = planned.case.setup
        spec, tools = setup.source.provider, setup.tool_results
        if planned.capture:
            return self._captured_runs().reply(spec, self.caller(spec), call, planned)
        ask = partial(self.reply, spec)
        if tools and self.caller(spec).provider.live:
            root = self.project.root
            functions = {name: user_code.load_function(reference, root) for name, reference in tools.references.items()}
            return ToolLoop(call, tools, functions, ask).run()
        if not (reply := self.reply(spec, call, priced)).paused:
            return reply
        if not priced:
            self.add_price(spec, reply)
        return ToolLoop(call, ToolResults({}, {}, setup.options.max_steps), {}, ask, paused=reply).run()

    def check_request(self, case: Case, problems: Problems) -> None:
        """Reports a schema or an attachment that the case's provider would refuse."""
        spec, places = case.setup.source.provider, case.setup.places
        kind = type(self.callers[spec].provider) if spec in self.callers else self.spec(spec).kind
        try:
            kind.check_request(case.request)
            if kind.is_endpoint:
                self.caller(spec).provider.check_call(call_for(case))
        except SnapgoldError as error:
            problems.add_error(places.get("provider", case.place), error, f"case `{case.id}` at {case.place}")

    def _captured_runs(self) -> "CapturedRuns":
        from snapgold.engine.calls.captured import CapturedRuns

        with self._opening:
            if self._captured is None:
                self._captured = CapturedRuns(self.ledger, self.project.settings.prices, self.concurrency, self.halt)
            return self._captured

    def reply(self, spec: str, call: Call, priced: bool = True) -> Reply:
        caller = self.caller(spec)
        if not caller.provider.live:
            reply = caller.reply(call)
            self.ledger.record_replayed()
            return reply
        return caller.reply(call, partial(self._paid_attempt, spec, priced))

    def _paid_attempt(self, spec: str, priced: bool, attempt: Callable[[Call], Reply], call: Call) -> Reply:
        """Each attempt is held to the budget by itself, since one that timed out is charged like any other."""
        reserved = None
        if self.ledger.budget is not None and (reserved := self.ledger.reserve(self.worst_cost(spec, call))) is None:
            self.halt(f"the next call could take the run past its budget of ${self.ledger.budget:g}")
            raise Stopped
        try:
            reply = attempt(call)
            if priced and reply.usage and reply.cost is None:
                reply.cost = self.cost(spec, reply.usage, reply.model)
            self.ledger.record(reply, reserved)
            return reply
        except ProviderError as error:
            self.ledger.record_failure(error, reserved)
            raise
        finally:
            if reserved is not None:
                self.ledger.release(reserved)

    def cost(self, spec: str, usage: Usage, model: str = "") -> float | None:
        _, kind, target = self.spec(spec)
        return prices.cost(usage, (spec, target.argument, model), self.project.settings.prices, kind.seller(target))

    def load_prices(self) -> None:
        """The table takes a fifth of a second to load, which is best spent while the first calls are under way."""
        for spec, caller in list(self.callers.items()):
            if caller.provider.live and not caller.provider.runs_code:
                self.cost(spec, Usage())

    def price_can_wait(self, planned: PlannedCase) -> bool:
        """Whether the case's reply is one plain call, whose price neither a budget nor a check needs."""
        case = planned.case
        if self.ledger.budget is not None or planned.capture or case.setup.tool_results or case.request.turns:
            return False
        return all(contract.check.needs == "output" for contract in case.contracts)

    def add_price(self, spec: str, reply: Reply) -> None:
        if reply.usage and reply.cost is None:
            reply.cost = self.cost(spec, reply.usage, reply.model)
            if reply.cost is not None:
                self.ledger.record_late_price(reply.cost)

    def worst_cost(self, spec: str, call: Call) -> float:
        provider = self.caller(spec).provider
        if not provider.live:
            return 0.0
        most = provider.most_output_tokens(call.params)
        costs = [self.cost(spec, usage) for usage in worst_usages(call, most or 0)]
        if None in costs:
            raise SnapgoldError(
                f"--budget needs the price of `{spec}`, which is unknown. Add it under [prices] in {SETTINGS_FILE}."
            )
        if most is None and self.cost(spec, Usage(output_tokens=1)):
            raise SnapgoldError("--budget needs a bound on each reply. Set `max_tokens` in `params`.")
        return max(cost or 0.0 for cost in costs)

    def halt(self, reason: str) -> None:
        self.stop_reason = self.stop_reason or reason
        self.stop.set()

    def interrupt(self) -> None:
        self.interrupted = True
        self.halt("it was interrupted")

    def stop_watching(self) -> None:
        if self._captured:
            self._captured.watcher.close()

    def close(self) -> None:
        for caller in self.callers.values():
            caller.provider.close()


def _code_of(case: Case) -> list[str]:
    checks = [getattr(contract.check, "function", "") for contract in case.contracts if contract.check.needs == "code"]
    return [
        reference
        for reference in (*checks, *(each.python for each in case.setup.options.extract.values()))
        if reference
    ]


class CaseServices(Struct, frozen=True):
    """The `Services` that one draw's checks get."""

    models: Models
    case: Case
    draw_index: int = 0

    def function(self, reference: str) -> Callable[..., Any]:
        """The user's check or extractor, held to the case's `timeout`."""
        function = user_code.load_function(reference, self.models.project.root)
        seconds = self.case.setup.options.timeout

        @wraps(function)
        def within_timeout(*arguments: Any) -> Any:
            outcome = user_code.call_within(seconds, function, *arguments)
            if not outcome.done():
                raise SnapgoldError(
                    f"{reference} gave no result within {seconds:g} s. If it is just slow, raise `timeout`."
                )
            return outcome.result()

        return within_timeout if self.models.may_use_threads else function

    def ask(self, provider: str | None, request: Request) -> Reply:
        spec = provider or self.case.setup.options.judge
        named = self.models.project.settings.providers.get(spec)
        params = named.params if named else {}
        if output_limit(params) is None:
            params = {"max_tokens": _JUDGE_MAX_TOKENS + thinking_budget(params), **params}
        # The judge may be another vendor's. The suite's rules do not apply, since a rubric may be about that text.
        request = scrubber().record(request)
        call = call_for(self.case, self.draw_index)._replace(request=request, params=params, cache_system=False)
        try:
            return self.models.reply(spec, call)
        except ProviderError as error:
            raise CheckError(f"the judge gave no grade: {error}") from None
        except Stopped:
            raise CheckError("the run stopped before the judge was asked") from None
