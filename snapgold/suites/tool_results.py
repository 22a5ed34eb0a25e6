"""The settings of the tool loop that snapgold runs."""

from typing import Any, NamedTuple

from snapgold.user_code import split_reference

_FUNCTION = "python:"


class ToolResults(NamedTuple):
    # As the suite gives them: a value, or `python:MODULE:FUNCTION`.
    by_name: dict[str, Any]
    # MODULE:FUNCTION, for the tools whose result is computed.
    references: dict[str, str]
    max_steps: int


def read_tool_results(given: dict[str, Any], max_steps: int) -> ToolResults:
    references = {
        name: result.removeprefix(_FUNCTION).strip()
        for name, result in given.items()
        if isinstance(result, str) and result.startswith(_FUNCTION)
    }
    for reference in references.values():
        split_reference(reference)
    return ToolResults(given, references, max_steps)
