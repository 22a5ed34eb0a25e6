"""What a run is expected to cost."""

from dataclasses import dataclass


@dataclass
class Estimate:
    """For one suite on one provider. `dollars` is None where the price is unknown."""

    suite: str
    provider: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0.0
    # Calibration or retries could draw more.
    may_grow: bool = False
    # The model decides how many calls a tool loop takes.
    has_tool_loop: bool = False
    tier: str = ""
    # The user's code makes the calls, and was last seen to ask `model`.
    captured: bool = False
    model: str = ""
