"""Goldens as syrupy snapshots. syrupy decides when to record and keeps the tally; snapgold judges and stores."""

from typing import Any, NamedTuple

from syrupy.data import SnapshotCollection, SnapshotCollections
from syrupy.extensions.base import AbstractSyrupyExtension
from syrupy.location import PyTestLocation

from snapgold.workflows.pytest_run.assertions import PASSING, Assertions, JudgedAssertion


class AssertedValue(NamedTuple):
    """What syrupy holds in place of serialised data."""

    judged: JudgedAssertion
    assertions: Assertions


class GoldenExtension(AbstractSyrupyExtension):
    """An assertion's `index` is the path of its golden if that may be written, and otherwise only its id."""

    write_immediately = True
    candidate: AssertedValue

    def serialize(self, data: Any, **_: Any) -> Any:
        return self.candidate

    def read_snapshot_data_from_location(self, **_: Any) -> Any:
        planned, result, _approval = self.candidate.judged
        # Under `compare="none"` a test passes without a golden, and syrupy would fail it for that.
        return planned.golden or ("" if result.status in PASSING else None)

    def matches(self, **_: Any) -> bool:
        return self.candidate.judged.result.status in PASSING

    @classmethod
    def write_snapshot_collection(cls, *, snapshot_collection: SnapshotCollection, **_: Any) -> None:
        for snapshot in snapshot_collection:
            candidate: Any = snapshot.data
            candidate.assertions.write(candidate.judged.approval)

    @classmethod
    def get_location(cls, *, test_location: PyTestLocation, index: int | str) -> str:
        return str(index)

    @classmethod
    def get_snapshot_name(cls, *, test_location: PyTestLocation, index: int | str = 0) -> str:
        return test_location.snapshot_name

    @classmethod
    def matches_test_location(cls, **_: Any) -> bool:
        return True

    # syrupy is shown no files. It would delete those of suites, and the golden of a test that met an outage.

    @classmethod
    def discovery_dirname(cls, **_: Any) -> str:
        return ""

    def discover_snapshots(self, **_: Any) -> SnapshotCollections:
        return SnapshotCollections()

    def read_snapshot_collection(self, *, snapshot_location: str) -> SnapshotCollection:
        return SnapshotCollection(snapshot_location)

    def delete_snapshots(self, **_: Any) -> None:
        pass
