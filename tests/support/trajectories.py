"""Short ways to write what an agent did."""

import msgspec

from snapgold import Output, Step, ToolCall


def agent_run(*steps, text="Done."):
    """A step is a name, a `(name, arguments)` pair, a `ToolCall`, or a list of those for parallel calls."""
    rounds = [step if isinstance(step, list) else [step] for step in steps]
    return Output(text, steps=[Step("", tuple(map(_call, calls))) for calls in rounds])


def _call(given):
    if isinstance(given, ToolCall):
        return given
    return ToolCall(given) if isinstance(given, str) else ToolCall(*given)


def agent_row(*steps, text="Done."):
    """The same as a row of a replay file, without its id."""
    return {"output": text, "steps": msgspec.to_builtins(agent_run(*steps).steps)}
