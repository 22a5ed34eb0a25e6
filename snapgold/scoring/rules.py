"""How two outputs are to be compared, and the result."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from snapgold.reasons import Reason
from snapgold.scoring.normalise import Mask
from snapgold.scoring.tokens import is_prose

Method = Literal["auto", "exact", "jaccard", "structural", "semantic", "fields", "none"]
Share = Annotated[float, Meta(ge=0, le=1)]
Margin = Annotated[float, Meta(ge=0)]

DEFAULT_TOLERANCE = 0.8
DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"


class PathRule(Struct, frozen=True, forbid_unknown_fields=True):
    """Overrides for one JSON path and everything below it."""

    compare: Literal["exact", "jaccard"] | None = None
    tolerance: Share | None = None
    numeric_tolerance: Margin | None = None

    def allows_rewording(self, text: str) -> bool:
        if self.compare:
            return self.compare == "jaccard"
        return self.tolerance is not None or is_prose(text)

    def margin(self, rules: "Rules") -> float:
        return rules.numeric_tolerance if self.numeric_tolerance is None else self.numeric_tolerance


class Rules(Struct, frozen=True):
    method: Method = "auto"
    tolerance: float = DEFAULT_TOLERANCE
    masks: tuple[Mask, ...] = ()
    ignore: tuple[str, ...] = ()
    # The paths of the lists whose order does not matter, or True for all.
    unordered: bool | tuple[str, ...] = False
    numeric_tolerance: float = 0.0
    paths: tuple[tuple[str, PathRule], ...] = ()
    embedding_model: str = DEFAULT_EMBEDDING_MODEL


class Compared(NamedTuple):
    """`reasons` says why the outputs count as different, and is empty if they do not."""

    similarity: float
    reasons: tuple[Reason, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.reasons


SAME = Compared(1.0)


def broken(similarity: float, *reasons: Reason) -> Compared:
    """A difference that no tolerance excuses. Halving ranks it below any rewording."""
    return Compared(min(similarity / 2, 0.49), reasons)
