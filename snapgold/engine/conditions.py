"""What can alter a verdict beside the prompt, and which of it has changed since a golden was last checked."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

import msgspec

from snapgold.checks.judged import Judge, SameFacts
from snapgold.checks.registry import Contract
from snapgold.records import Conditions, Golden, Source
from snapgold.suites.cases import Case
from snapgold.suites.contracts import NotLoaded
from snapgold.suites.options import Options
from snapgold.suites.project import Project
from snapgold.suites.setup import Setup
from snapgold.text import canonical_json, digest

# "unknown" is a golden from before conditions were stored.
Untried = Literal["prompt", "model", "max_steps", "checks", "edit", "comparison", "unknown"]
# A model that repeats its golden passes any comparison, so the other two are no reason to distrust a golden.
NEEDS_A_CALL: frozenset[Untried] = frozenset({"prompt", "model", "max_steps", "checks", "edit"})

_OF_THE_COMPARISON = {
    *("compare", "tolerance", "unordered", "numeric_tolerance", "paths", "embedding_model", "extract"),
    *("passes", "timeout"),
}
# These are in the prompt hash or another part of `Conditions`, or cannot turn a steady case red. Any setting that is
# in neither list counts as a way of asking the model, so one that is added later is not forgotten.
_COUNTED_ELSEWHERE = {
    *("system", "system_text", "prompt", "prompt_text", "tools", "tool_results", "output_schema", "attachments"),
    *("depends_on", "provider", "params", "max_steps", "judge", "masks", "ignore"),
    *("case_id", "samples", "retries", "redact", "cache_system"),
}
_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie|signature", re.IGNORECASE)
_DEFAULTS = Options()


def conditions_under(project: Project, setup: Setup) -> Callable[[Case, Source], Conditions]:
    """Gives the conditions of each case of this setup. Most of the work is the same for all of them."""
    options = setup.options
    written = {key: value for key, value in msgspec.structs.asdict(options).items() if value != getattr(_DEFAULTS, key)}
    asking = {key: written[key] for key in written.keys() - _OF_THE_COMPARISON - _COUNTED_ELSEWHERE}
    comparing = {key: written[key] for key in written.keys() & _OF_THE_COMPARISON}
    how = _hashed([_behind(project, setup.source.provider), _headers(setup.source.params), asking])
    shared = Conditions(
        comparison=_hashed(comparing) if comparing else "",
        hidden=_each_hashed((*options.masks, *options.ignore)),
        max_steps=options.max_steps if setup.tool_results else 0,
    )

    def spelled(contract: Contract) -> list[Any]:
        check = contract.check
        if not isinstance(check, Judge | SameFacts):
            return [type(check).__name__, contract]
        judge = check.provider or options.judge
        params = named.params if (named := project.settings.providers.get(judge)) else {}
        return [type(check).__name__, contract, _behind(project, judge), params | {"extra_headers": _headers(params)}]

    def of_case(case: Case, source: Source) -> Conditions:
        known = (each for each in case.contracts if not isinstance(each.check, NotLoaded))
        live = (spelled(each) for each in known if each.check.needs != "output")
        return msgspec.structs.replace(shared, model=_hashed([how, source]), checks=_each_hashed(live))

    return of_case


def untried(golden: Golden, prompt_hash: str, source: Source, today: Conditions) -> frozenset[Untried]:
    """What sets today's run apart from the nearest one for which the golden was approved."""
    of_an_old_golden: dict[Untried, bool] = {"unknown": True, "model": golden.source != source}
    nearest: list[frozenset[Untried]] = []
    for approval in golden.approvals:
        if approval.fingerprint.prompt_hash != prompt_hash:
            continue
        then = approval.conditions
        changes = _changes(then, today) if then else dict(of_an_old_golden)
        changes["edit"] = golden.edited and not approval.edit
        nearest.append(frozenset(name for name, differs in changes.items() if differs))
    return min(nearest, key=lambda each: (len(each & NEEDS_A_CALL), len(each)), default=frozenset({"prompt"}))


def _changes(then: Conditions, today: Conditions) -> dict[Untried, bool]:
    """A check that went and a mask that came can only make a case greener."""
    return {
        "model": then.model != today.model,
        "max_steps": then.max_steps != today.max_steps,
        "checks": not set(today.checks) <= set(then.checks),
        "comparison": then.comparison != today.comparison or not set(then.hidden) <= set(today.hidden),
    }


def _behind(project: Project, spec: str) -> list[Any]:
    """A provider's name says nothing of the model that the settings give it."""
    providers = project.settings.providers
    if (named := providers.get(spec) or providers.get(spec.partition("@")[0])) is None:
        return [spec]
    return [spec, named.provider, named.base_url]


def _headers(params: dict[str, Any]) -> dict[str, Any]:
    """A header can switch a feature of the model on. A new key changes nothing."""
    headers = params.get("extra_headers")
    return {k: v for k, v in headers.items() if not _CREDENTIAL.search(k)} if isinstance(headers, dict) else {}


def _each_hashed(values: Iterable[Any]) -> tuple[str, ...]:
    return tuple(sorted(map(_hashed, values)))


def _hashed(value: Any) -> str:
    return digest(canonical_json(msgspec.to_builtins(value, enc_hook=str, str_keys=True)))[:8]
