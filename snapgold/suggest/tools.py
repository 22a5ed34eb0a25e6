"""The tools that every output calls."""

from collections.abc import Iterator

from snapgold.checks.tools import ToolCalled
from snapgold.suggest.samples import FOR_A_HABIT, ProposedSetting, StoredSamples
from snapgold.text import count


def propose(stored: StoredSamples) -> Iterator[ProposedSetting]:
    each = [{call.name for call in sample.output.all_calls} for sample in stored.samples]
    if len(each) < FOR_A_HABIT or not all(each):
        return
    outputs, always = count(len(each), "output"), sorted(set.intersection(*each))
    checks = stored.checks_of_every_case(ToolCalled)
    named = {name for check in checks for name in (check.name if isinstance(check.name, list) else [check.name])}
    for name in always:
        if name not in named:
            yield ProposedSetting("checks", {"tool_called": name}, f"All {outputs} call this tool")
    if not always and not checks:
        yield ProposedSetting("checks", {"tool_called": True}, f"All {outputs} call some tool")
