"""The `golden` fixture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

import pytest
from syrupy.assertion import SnapshotAssertion
from syrupy.location import PyTestLocation

from snapgold.errors import Place, SnapgoldError
from snapgold.pytest_plugin import messages
from snapgold.pytest_plugin.explainer import Explainer, Failure
from snapgold.pytest_plugin.extension import AssertedValue, GoldenExtension
from snapgold.pytest_plugin.project import name_of, project_of, refuse_shared_folder
from snapgold.run import PYTEST_SUITE, CaseResult
from snapgold.scoring.rules import Method
from snapgold.text import nfc, one_line
from snapgold.workflows.pytest_run.assertions import Assertions, JudgedAssertion


class Settings(TypedDict, total=False):
    """All but `prompt` mean what they do in a suite."""

    prompt: object
    checks: Sequence[Mapping[str, Any]]
    compare: Method
    tolerance: float | Literal["auto"]
    samples: int
    passes: str
    retries: int
    ignore: Sequence[str]
    unordered: bool | Sequence[str]
    numeric_tolerance: float
    paths: Mapping[str, Mapping[str, Any]]
    masks: Sequence[str | Mapping[str, str]]
    redact: Sequence[str | Mapping[str, str]]
    extract: Mapping[str, Mapping[str, Any]]
    judge: str
    embedding_model: str
    depends_on: Sequence[str]
    capture: bool


class GoldenFixture:
    """Equal to an output that its golden accepts, or to a function whose outputs it accepts."""

    # Otherwise `array == golden` would compare each element with a golden of its own.
    __array_ufunc__ = None
    __pandas_priority__ = 10_000

    def __init__(self, test: "_Test", name: str | None, settings: Mapping[str, Any]) -> None:
        self._test, self._name, self._settings = test, name, settings

    def __call__(self, *, name: str | None = None, **settings: Unpack[Settings]) -> "GoldenFixture":
        """A copy with these settings added. This one stays as it is."""
        return GoldenFixture(self._test, self._name if name is None else str(name), {**self._settings, **settings})

    def __eq__(self, value: object) -> bool:
        __tracebackhide__ = True
        test = self._test
        if test.explainer and test.explainer.explaining:
            return not test.explainer.has_failed(self, value)
        try:
            failure = test.compare(value, self._name, self._settings)
        except SnapgoldError as error:
            raise messages.as_failure(error) from None
        if failure:
            test.explainer = Explainer.of(test.item.config, test.assertions.run)
            test.explainer.failures.append(Failure(self, value, failure))
        return failure is None

    def __ne__(self, value: object) -> bool:
        __tracebackhide__ = True
        if not (self._test.explainer and self._test.explainer.explaining):
            pytest.fail("a golden cannot be compared with !=. Use ==.")
        return not self == value

    def __repr__(self) -> str:
        return f"golden(name={self._name!r})" if self._name else "golden"


@dataclass
class _Test:
    """What the comparisons of one run of one test share."""

    item: pytest.Item
    assertions: Assertions
    explainer: Explainer | None = None
    _ids: set[str] = field(default_factory=set)
    _unnamed: int = 0

    def compare(self, value: object, name: str | None, settings: Mapping[str, Any]) -> CaseResult | None:
        """The result, if the assertion fails."""
        __tracebackhide__ = True
        test = name_of(self.item, self.assertions.project.root)
        place = Place(test.partition("::")[0], (self.item.location[1] or 0) + 1)
        judged = self.assertions.judge(self._next_id(test, name), place, value, settings)
        passed, recorded = self._through_syrupy(judged)
        self.assertions.keep(judged, recorded)
        return None if passed else judged.result

    def _next_id(self, test: str, name: str | None) -> str:
        if not name:
            self._unnamed += 1
            name = str(self._unnamed) if self._unnamed > 1 else ""
        case_id = f"{test}#{one_line(nfc(name))}" if name else test
        if case_id in self._ids:
            raise SnapgoldError(f"this test has already used the golden `{name}`. Give each assertion its own `name`.")
        self._ids.add(case_id)
        return case_id

    def _through_syrupy(self, judged: JudgedAssertion) -> tuple[bool, bool]:
        """Whether the assertion holds, and whether that is because it was recorded."""
        config: Any = self.item.config
        may_record = judged.approval is not None
        snapshot = SnapshotAssertion(
            # The public way to the session is the `snapshot` fixture. Asking for that makes syrupy look through
            # `__snapshots__` folders and delete what it takes for unused, and other plugins define that name too.
            session=config._syrupy,
            extension_class=GoldenExtension,
            test_location=PyTestLocation(self.item),
            update_snapshots=may_record and config.option.update_snapshots,
            update_new_snapshots_only=may_record and config.option.update_new_snapshots_only,
        )
        assert isinstance(snapshot.extension, GoldenExtension)
        snapshot.extension.candidate = AssertedValue(judged, self.assertions)
        case_id = judged.result.id
        location = str(self.assertions.goldens.path(PYTEST_SUITE, case_id)) if may_record else case_id
        passed = snapshot(name=location) == judged
        outcome = snapshot.executions[0]
        if outcome.exception:
            raise outcome.exception
        return passed, outcome.created or outcome.updated


def open_assertions(config: pytest.Config) -> Assertions:
    """Called when the first test asks for the fixture."""
    if not hasattr(config.option, "update_snapshots"):
        pytest.fail("the golden fixture needs the syrupy plugin, which is turned off. Add: -p syrupy", False)
    try:
        assertions = Assertions(project_of(config), recording=config.option.update_snapshots)
    except SnapgoldError as error:
        raise messages.as_failure(error, traceback=False) from None
    if config.getoption("update_snapshots"):
        refuse_shared_folder(config)
    return assertions


def fixture_for(item: pytest.Item, assertions: Assertions) -> GoldenFixture:
    return GoldenFixture(_Test(item, assertions), None, {})
