"""Why a question cannot be put to a case."""

from collections.abc import Sequence

from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.providers.registry import read_spec
from snapgold.questions.answers import LeftOut, Obstacle
from snapgold.questions.reporting import left_out_lines
from snapgold.run import Command
from snapgold.suites.project import Project


def is_recording(project: Project, provider: str) -> bool:
    return read_spec(provider, project).scheme == "replay"


def lacks_golden(planned: PlannedCase) -> bool:
    """A case that has only checks needs none."""
    return planned.compares and planned.golden is None


def obstacle_to_editing(project: Project, planned: PlannedCase) -> Obstacle | None:
    """Why the case cannot be asked under another prompt than its own."""
    if lacks_golden(planned):
        return "no golden"
    return "recording" if is_recording(project, planned.source.provider) else None


def nothing_to_ask(command: Command, left_out: Sequence[LeftOut]) -> SnapgoldError:
    return SnapgoldError("\n".join([f"`{command}` has no case to work on.", *left_out_lines(left_out)]))
