"""What the answers of `blame`, `coverage` and `matrix` have in common."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from snapgold.run import Run

Obstacle = Literal[
    "no golden", "recording", "no stored prompt", "broken prompt", "no prompt", "not passing", "no reply"
]


class LeftOut(NamedTuple):
    """A case that the question cannot be put to."""

    name: str
    obstacle: Obstacle
    # The message of an error.
    detail: str = ""


@dataclass
class Answer:
    # Holds the spend, the notes, and the reasons for which the command stopped early. It has no cases.
    run: Run
    left_out: list[LeftOut] = field(default_factory=list)
    # Calls failed or were never made, so some of the answer is missing.
    partial: bool = False

    @property
    def exit_code(self) -> int:
        return 3 if self.partial else 0

    def is_partial(self, had_errors: bool) -> bool:
        return self.run.unfinished or had_errors
