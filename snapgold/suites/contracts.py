"""Reads the checks of a suite and of its cases. Each becomes a `Contract`: a check with its label and field."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from snapgold.checks.base import Check, NotMeasured, Subject
from snapgold.checks.registry import CHECKS, Contract, read_contracts
from snapgold.errors import Place, Problems, SnapgoldError, nearest, suggest
from snapgold.scoring.paths import validate_path
from snapgold.scrubbing.scrubber import scrubber
from snapgold.suites.readers.data_file import read_data
from snapgold.suites.setup import Setup
from snapgold.suites.templates.rendering import Renderer
from snapgold.suites.templates.tags import has_placeholder
from snapgold.text import canonical_json
from snapgold.typed import place_of, plain

CheckEntry = tuple[Place, Any]


class NotLoaded(Check, frozen=True):
    """A placeholder for a check that cannot run, because plugins are not loaded or because it has a mistake."""

    needs = "code"

    def test(self, subject: Subject) -> str | None:
        raise NotMeasured


_UNREADABLE = [Contract("unreadable", NotLoaded())]


class ContractReader:
    """Reads the checks of one suite. Cases with the same checks share the result, so a large suite loads quickly."""

    def __init__(
        self, root: Path, renderer: Renderer, suite_entries: list[CheckEntry], problems: Problems, plugins_skipped: bool
    ) -> None:
        self._root = root
        self._renderer = renderer
        self._problems = problems
        self._plugins_skipped = plugins_skipped
        self._suite_entries = suite_entries
        self._suite_checks_vary = any(has_placeholder(entry) for _, entry in suite_entries)
        self._by_content: dict[tuple[Setup, str], list[Contract]] = {}
        self._shared: dict[Setup, tuple[Contract, ...]] = {}

    def of_case(
        self, setup: Setup, own: list[CheckEntry], variables: Mapping[str, Any], case: str
    ) -> tuple[Contract, ...]:
        """The suite's checks and the case's `own`, with the variables filled in. `case` names the case in errors."""
        if not own and setup in self._shared:
            return self._shared[setup]
        contracts: list[Contract] = []
        for place, entry in (*self._suite_entries, *own):
            varies = has_placeholder(entry)
            try:
                contracts += self._read(self._renderer.render_data(entry, variables, place) if varies else entry, setup)
            except SnapgoldError as error:
                self._problems.add_error(place, error, case if varies else "")
                contracts += _UNREADABLE
        if setup.output_schema:
            # The vendors' APIs do not enforce every keyword of an output schema, so it is also added as a check.
            with self._problems.at(setup.places["output_schema"]):
                contracts += self._read({"name": "output_schema", "json_schema": setup.output_schema}, setup)
        result = _labelled_apart(contracts)
        if not own and not self._suite_checks_vary:
            self._shared[setup] = result
        return result

    def _read(self, entry: Any, setup: Setup) -> list[Contract]:
        key = (setup, canonical_json([entry, plain(entry, as_typed=True)]))
        if key not in self._by_content:
            self._by_content[key] = self._read_afresh(entry, setup)
        return self._by_content[key]

    def _read_afresh(self, entry: Any, setup: Setup) -> list[Contract]:
        if isinstance(entry, dict):
            if self._plugins_skipped and entry and not entry.keys() & CHECKS.keys():
                return [Contract(" ".join(entry), NotLoaded())]
            if isinstance(entry.get("json_schema"), str):
                entry = {**entry, "json_schema": read_data(self._root, entry["json_schema"])}
        contracts = read_contracts(entry)
        field, fields = contracts[0].field, setup.options.extract
        if field and field.startswith("$"):
            validate_path(field)
        elif field and field not in fields:
            hint = suggest(field, fields) if nearest(field, fields) else f"Add it there, or write `$.{field}`."
            raise SnapgoldError(f"`extract` defines no field `{field}`. {hint}")
        scrub = scrubber(setup.redactions)
        return [contract._replace(label=scrub.name(contract.label)) for contract in contracts]


def check_entries(checks: Any, place: Place) -> list[CheckEntry]:
    """Each entry of a `checks` list, with its place. Nested lists, which YAML aliases produce, are flattened."""
    if not isinstance(checks, list):
        return [] if checks in (None, "") else [(place, checks)]
    return [entry for at, item in enumerate(checks) for entry in check_entries(item, place_of(checks, at, place))]


def _labelled_apart(contracts: list[Contract]) -> tuple[Contract, ...]:
    """Gives different checks different labels, so that a known failure of one cannot excuse the other."""
    by_label: dict[str, Contract] = {}
    for contract in contracts:
        label = contract.label
        while label in by_label and by_label[label][1:] != contract[1:]:
            label += "'"
        by_label[label] = contract if label == contract.label else contract._replace(label=label)
    return tuple(by_label.values())
