"""What a caller can ask of a run."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from snapgold.engine.policy import Approves, Policy
from snapgold.errors import Place
from snapgold.run import Command, Flags
from snapgold.suites.project import Layer
from snapgold.suites.readers.text_file import shown


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Each is the flag of the same name."""

    selectors: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    provider: str | None = None
    tolerance: float | Literal["auto"] | None = None
    concurrency: int | None = None
    retries: int | None = None
    allow_stale: bool = False
    offline: bool = False
    changed: bool = False
    max_drop: float | None = None
    shard: tuple[int, int] | None = None
    screen: str | None = None
    past_screen: bool = False
    record: Path | None = None
    judge: str | None = None
    resume: bool = False
    batch: bool = False
    budget: float | None = None
    fresh: bool = False
    force: bool = False
    model: str | None = None
    unchanged: bool = False
    reworded: bool = False
    runs: tuple[str, ...] = ()

    @property
    def covers_whole_suites(self) -> bool:
        return not (self.tags or self.shard or any("/" in selector for selector in self.selectors))

    def layer(self) -> Layer:
        given = {"provider": self.provider, "tolerance": self.tolerance, "retries": self.retries, "judge": self.judge}
        values = {key: value for key, value in given.items() if value is not None}
        if isinstance(self.tolerance, int):
            values["tolerance"] = float(self.tolerance)
        return Layer(values, {key: Place(f"--{key}") for key in values})

    def policy(self, command: Command, false_alarm_rate: float) -> Policy:
        approves: Approves = "nothing"
        if command == "update":
            only: Approves = "reworded" if self.reworded else "unchanged" if self.unchanged else "changes"
            approves = "all" if self.fresh else only
        if self.shard:
            return Policy(approves, self.allow_stale, self.force, false_alarm_rate / self.shard[1], "shard")
        return Policy(approves, self.allow_stale, self.force, false_alarm_rate)

    def flags(self) -> Flags:
        return Flags(**{name: getattr(self, name) for name in Flags.__struct_fields__ if hasattr(self, name)})


def provider_from(spec: str, folder: Path, root: Path) -> str:
    """A `replay:` path typed in `folder`, respelled from the root, so that it names one file wherever it was typed."""
    scheme, _, name = spec.partition(":")
    if scheme != "replay" or not (folder / name).is_file():
        return spec
    path = Path(os.path.abspath(folder / name))
    return f"replay:{shown(path, root)}"
