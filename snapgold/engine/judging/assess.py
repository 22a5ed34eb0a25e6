"""Runs a case's checks on a reply, then takes the secrets out of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from snapgold.checks.base import CheckError, NotMeasured, Services, Subject, quote
from snapgold.checks.extract import extract, path_field
from snapgold.checks.registry import Contract
from snapgold.engine.trial import Draw
from snapgold.errors import SnapgoldError
from snapgold.records import Golden, Output, Reply
from snapgold.suites.cases import Case
from snapgold.text import digest, map_strings

Redact = Callable[[str], str]


class _Verdicts:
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

    def draw(self, reply: Reply, redact: Redact | None = None) -> Draw:
        error = "; ".join(self._errors)
        return Draw(reply, self._broken, tuple(self._unchecked), redact(error) if redact and error else error)


def assess(case: Case, reply: Reply, services: Services, redact: Redact | None, skip_calls: bool = False) -> Draw:
    """Checks see the reply as it came, so that one can forbid the very text that is redacted."""
    output = reply.output.with_strings(redact) if redact else reply.output
    redacted = reply.redacted or output != reply.output
    verdicts = _Verdicts()
    lasting = {}
    for contract in () if reply.cut_off or output.is_empty else case.contracts:
        if skip_calls and contract.check.needs == "call":
            continue
        key = finding_key(case, contract) if redacted or contract.check.needs == "model" else None
        with verdicts.deciding(contract):
            if key and reply.findings and key in reply.findings:
                found = reply.findings[key]
            elif (found := _test(case, contract, reply, services)) and redact:
                found = _found_without_secrets(case, contract, output, services) if redacted else redact(found)
            verdicts.add(contract, found)
            if key:
                lasting[key] = found

    if redacted or lasting:
        reply = msgspec.structs.replace(reply, output=output, redacted=redacted, findings=lasting or None)
    return verdicts.draw(reply, redact)


def finding_key(case: Case, contract: Contract) -> str:
    """A saved finding must not answer for a check that was edited and kept its `name`, or for another judge."""
    return f"{contract.label} {digest(repr((contract, case.setup.options.judge)))}"


def _found_without_secrets(case: Case, contract: Contract, output: Output, services: Services) -> str:
    """A finding quotes a piece of the reply, and a piece of a secret would slip past the patterns."""
    again = _test(case, contract, Reply(output), services) if contract.check.needs == "output" else ""
    return again or "it broke on a reply with redacted text"


def _test(case: Case, contract: Contract, reply: Reply, services: Services) -> str:
    """What was found, or "" if the contract holds."""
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
    subject = Subject(value, reply, case.request, case.vars, services)
    found = contract.check.test(subject)
    if contract.negated:
        return subject.found if found is None else ""
    return "" if found is None else found or "it does not hold"


def assess_golden(case: Case, golden: Golden, services: Services) -> Draw:
    """The checks that need nothing but the stored output. Runs none of the user's code."""
    verdicts, reply = _Verdicts(), Reply(golden.output)
    for contract in case.contracts:
        extractor = case.setup.options.extract.get(contract.field or "")
        with verdicts.deciding(contract):
            if contract.check.needs != "output" or (extractor and extractor.python):
                raise NotMeasured
            found = _test(case, contract, reply, services)
            # What the check looks for may be the very text that was redacted.
            if found and golden.redacted and contract.label not in golden.known_failures:
                raise NotMeasured
            verdicts.add(contract, found)
    return verdicts.draw(reply)


def fields_of(case: Case, output: Output, services: Services) -> dict[str, Any]:
    """The extracted fields, for comparing. Those matched in any case are compared in any case."""
    extractors = case.setup.options.extract
    fields = extract(extractors, output.text, services)
    return {
        name: map_strings(value, str.casefold) if extractors[name].ignore_case else value
        for name, value in fields.items()
    }
