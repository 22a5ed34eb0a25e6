"""Gathers the proposals for one suite, and keeps only those that every stored sample passes."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from snapgold.checks.base import NoServices
from snapgold.checks.registry import read_contracts
from snapgold.engine.judging.assess import assess_golden
from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.suggest import formats, prose, tools, values, volatile
from snapgold.suggest.samples import ProposedSetting, StoredSamples
from snapgold.suites.templates.tags import has_placeholder

_KINDS = (formats, values, tools, prose, volatile)


class Suggestion(NamedTuple):
    """The proposals for one suite, and what they rest on."""

    suite: str
    file: str
    proposals: list[ProposedSetting]
    outputs: int
    # Of the suite's cases: how many have a golden, how many have none, and how many have a stale one.
    cases: int
    without_golden: int
    stale: int


def proposals_for(cases: Sequence[PlannedCase]) -> list[ProposedSetting]:
    stored = StoredSamples(cases)
    candidates = [proposal for kind in _KINDS for proposal in kind.propose(stored)] if stored.samples else []
    return [each for each in candidates if each.key != "checks" or _holds(each, cases)]


def _holds(proposal: ProposedSetting, cases: Sequence[PlannedCase]) -> bool:
    """By the same code that runs the check later, so a mistake in reading the samples cannot reach the suite."""
    # A suite would run such text of a model as a template.
    if has_placeholder(proposal.item):
        return False
    try:
        contracts = tuple(read_contracts(proposal.item))
    except SnapgoldError:
        return False
    results = (
        assess_golden(replace(planned.case, contracts=contracts), replace(planned.golden, output=output), NoServices())
        for planned in cases
        if planned.golden
        for output in planned.golden.samples
    )
    return not any(result.broken or result.unchecked or result.error for result in results)
