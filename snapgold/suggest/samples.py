"""What proposals are made from, and what one is."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from snapgold.checks.base import Check
from snapgold.engine.planned import PlannedCase
from snapgold.records import Output
from snapgold.scoring.normalise import normalise
from snapgold.scoring.shape import Shape, shape_of
from snapgold.suites.cases import Case

# How many outputs it takes to propose a rule. A prompt dictates the format, so a few outputs show it. What a model
# chooses to do takes more, and a rule against something rare, such as a refusal or a very long answer, the most.
FOR_A_FORMAT, FOR_A_HABIT, FOR_A_LIMIT = 5, 10, 20


class ProposedSetting(NamedTuple):
    # The list of the suite that `item` would be added to.
    key: Literal["checks", "ignore", "masks"]
    item: Any
    evidence: str


class Sample(NamedTuple):
    case: Case
    output: Output
    shape: Shape


class StoredSamples:
    """The stored samples of one suite."""

    def __init__(self, cases: Sequence[PlannedCase]) -> None:
        self.cases = [planned.case for planned in cases]
        self.by_case = [
            [Sample(planned.case, output, shape_of(normalise(output.text))) for output in planned.golden.samples]
            for planned in cases
            if planned.golden
        ]
        self.samples = [sample for samples in self.by_case for sample in samples]

    @cached_property
    def is_json(self) -> bool:
        return all(sample.shape.is_json for sample in self.samples)

    @cached_property
    def instructions(self) -> str:
        """The text of the prompt that is no case's own: the templates, and the lines that every request has."""
        sources = {
            text: None
            for setup in dict.fromkeys(case.setup for case in self.cases)
            for template in filter(None, (setup.system, setup.prompt))
            for text in (template.source, *template.includes.values())
        }
        first, *others = (_lines(case) for case in self.cases)
        shared = set(first).intersection(*others)
        return "\n\n".join([*sources, "\n".join(line for line in first if line in shared)])

    def checks_of_every_case(self, *kinds: type[Check], field: str | None = None) -> list[Any]:
        """The first case's checks of these kinds on this field. Empty unless every case has one."""
        each = [
            [
                contract.check
                for contract in case.contracts
                if isinstance(contract.check, kinds) and contract.field == field
            ]
            for case in self.cases
        ]
        return each[0] if all(each) else []


def _lines(case: Case) -> list[str]:
    return "\n".join([case.request.system, *(message.content for message in case.request.messages)]).splitlines()
