"""Compares one output with a case's golden at a fixed tolerance."""

from collections.abc import Callable
from typing import Any

import msgspec

from snapgold.checks.base import CheckError
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Ruling
from snapgold.errors import LimitError
from snapgold.records import Output
from snapgold.scoring.compare import compare, turn_by_turn
from snapgold.scoring.rules import Compared
from snapgold.scoring.structural import compare_trees
from snapgold.suites.cases import Case

# Gives an output's extracted fields. It is passed in, since an extractor can be the user's own function.
Fields = Callable[[Case, Output], dict[str, Any]]
# A comparison that ends in one of these is that case's error, and the run goes on.
CANNOT_COMPARE = (LimitError, CheckError)


def against_golden(planned: PlannedCase, output: Output, fields: Fields) -> Ruling:
    if planned.golden is None or not planned.compares:
        return Ruling()
    return between(planned.case, planned.golden.output, output, fields)


def between(case: Case, before: Output, after: Output, fields: Fields) -> Ruling:
    try:
        return Ruling(*turn_by_turn(before, after, lambda old, new: _compare(case, old, new, fields)))
    except CANNOT_COMPARE as error:
        return Ruling(error=str(error))


def _compare(case: Case, before: Output, after: Output, fields: Fields) -> Compared:
    rules = case.setup.rules
    if rules.method == "fields":
        old, new = fields(case, before), fields(case, after)
        # With no field on either side there is only the wording to go by.
        if old or new:
            return compare_trees(old, new, rules)
    if rules.method in ("fields", "none"):
        rules = msgspec.structs.replace(rules, method="auto")
    return compare(before, after, rules)
