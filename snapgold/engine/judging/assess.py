"""Runs a case's checks on a reply, then takes the secrets out of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from snapgold.checks.base import CheckError, NotMeasured, Services, Subject, quote
from snapgold.checks.extract import extract, path_field
from snapgold.checks.registry import Contract
from snapgold.checks.tools import ToolCalled
from snapgold.engine.judging.turns import CheckedTurn, turns_to_test
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import Checked, Draw
from snapgold.errors import SnapgoldError
from snapgold.records import Golden, Output, Reply
from snapgold.scrubbing.scrubber import Scrubber
from snapgold.suites.cases import Case
from snapgold.text import canonical_json, digest, map_strings


class _Findings:
    """How each check of one reply came out."""

    def __init__(self) -> None:
        self._broken: dict[str, str] = {}
        self._unchecked: list[str] = []
        self._errors: list[str] = []

    @contextmanager
    def deciding(self, contract: Contract) -> Iterator[None]:
        try:
            yield
        except NotMeasured:
            self._unchecked.append(contract.label)
        except (CheckError, SnapgoldError) as error:
            self._errors.append(f"{contract.label}: {error}")
        except (Exception, SystemExit) as error:
            self._errors.append(f"{contract.label}: it raised {type(error).__name__}: {error}")

    def add(self, contract: Contract, found: str) -> None:
        if found:
            self._broken[contract.label] = found

    def checked(self, scrub: Scrubber) -> Checked:
        return Checked(self._broken, tuple(self._unchecked), scrub("; ".join(self._errors)) if self._errors else "")


def assess(planned: PlannedCase, reply: Reply, services: Services) -> Draw:
    """Checks see the reply as it came, so that one can forbid the very text that is redacted."""
    case, scrub = planned.case, planned.case.scrubber
    scrubbed = _scrubbed(planned, reply, scrub)
    output, redacted = scrubbed.output, scrubbed.redacted
    findings = _Findings()
    lasting = {}
    for contract in () if reply.cut_off or output.is_empty else case.contracts:
        if planned.aim == "screen" and contract.check.needs == "call":
            continue
        keys = finding_keys(planned, contract) if redacted or contract.check.needs == "model" else ()
        with findings.deciding(contract):
            if reply.findings and (key := next((key for key in keys if key in reply.findings), None)):
                found = reply.findings[key]
            elif contract.check.compares_with_golden:
                # The stored samples are redacted, so the reply must be as well.
                found = _test(case, contract, Reply(output), services, planned.golden)
            elif found := _test(case, contract, reply, services):
                found = _found_without_secrets(case, contract, output, services) if redacted else scrub(found)
            findings.add(contract, found)
            if keys:
                lasting[keys[0]] = found

    if redacted or lasting:
        scrubbed = msgspec.structs.replace(scrubbed, findings=lasting or None)
    return Draw(scrubbed, findings.checked(scrub))


def _scrubbed(planned: PlannedCase, reply: Reply, scrub: Scrubber) -> Reply:
    """Every reply passes here before it is kept, and all its fields are scrubbed, whatever they are."""
    scrubbed = scrub.record(reply)
    if scrubbed.output is reply.output:
        return scrubbed
    output = scrub.like(planned.golden.samples).record(reply.output) if planned.golden else scrubbed.output
    return msgspec.structs.replace(scrubbed, output=output, redacted=True)


def finding_keys(planned: PlannedCase, contract: Contract) -> tuple[str, str]:
    """The key to save a finding under, and then the one that earlier releases used, which is only ever read.

    A saved finding must not answer for a check that was edited and kept its `name`, for another judge, or for
    another golden than the one that it compared with.
    """
    judge = planned.case.setup.options.judge + (planned.golden_digest if contract.check.compares_with_golden else "")
    fields = contract if contract.turn else contract[:-1]
    settings = msgspec.to_builtins([type(contract.check).__name__, fields, judge], enc_hook=str, str_keys=True)
    spellings = canonical_json(settings), repr((contract, judge)).replace(", turn=None", "")
    return f"{contract.label} {digest(spellings[0])}", f"{contract.label} {digest(spellings[1])}"


def _found_without_secrets(case: Case, contract: Contract, output: Output, services: Services) -> str:
    """A finding quotes a piece of the reply, and a piece of a secret would slip past the patterns."""
    again = _test(case, contract, Reply(output), services) if contract.check.needs == "output" else ""
    return again or "it broke on a reply with redacted text"


def _test(case: Case, contract: Contract, reply: Reply, services: Services, golden: Golden | None = None) -> str:
    """What was found, or "" if the contract holds."""
    if case.setup.answers_only and isinstance(contract.check, ToolCalled):
        raise NotMeasured
    turns = turns_to_test(contract, reply, case.request, golden.samples if golden else ())
    return next((turn.name + found for turn in turns if (found := _test_turn(case, contract, turn, services))), "")


def _test_turn(case: Case, contract: Contract, turn: CheckedTurn, services: Services) -> str:
    reply = turn.reply
    # The APIs apply an output schema to the final answer, not to a turn that calls tools.
    if contract.label == "output_schema" and reply.output.tool_calls:
        return ""
    value: Any = reply.output.text
    if field := contract.field:
        if field.startswith("$"):
            matches = path_field(field, value)
        else:
            matches = list(extract({field: case.setup.options.extract[field]}, value, services).values())
        if not matches:
            return f"the field is not in {quote(value)}"
        value = matches[0]
    subject = Subject(value, reply, turn.request, case.vars, services, turn.stored)
    found = contract.check.test(subject)
    if contract.negated:
        return subject.found if found is None else ""
    return "" if found is None else found or "it does not hold"


def assess_golden(case: Case, golden: Golden, services: Services, run_code: bool = False) -> Checked:
    """The checks that need nothing but the stored output, and with `run_code` the user's functions too."""
    findings, reply = _Findings(), Reply(golden.output)
    for contract in case.contracts:
        extractor = case.setup.options.extract.get(contract.field or "")
        with findings.deciding(contract):
            needs_code = contract.check.needs == "code" or (extractor and extractor.python)
            if contract.check.needs in ("call", "model") or (needs_code and not run_code):
                raise NotMeasured
            found = _test(case, contract, reply, services)
            # What the check looks for may be the very text that was redacted.
            if found and golden.redacted and contract.label not in golden.known_failures:
                raise NotMeasured
            findings.add(contract, found)
    return findings.checked(case.scrubber)


def fields_of(case: Case, output: Output, services: Services) -> dict[str, Any]:
    """The extracted fields, for comparing. Those matched in any case are compared in any case."""
    extractors = case.setup.options.extract
    fields = extract(extractors, output.text, services)
    return {
        name: map_strings(value, str.casefold) if extractors[name].ignore_case else value
        for name, value in fields.items()
    }
