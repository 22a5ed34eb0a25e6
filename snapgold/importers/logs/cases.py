"""The picked calls of one prompt, as a suite's settings and cases."""

from collections import Counter
from typing import Any

from snapgold.importers.draft import Draft, literal_data, new_case
from snapgold.importers.logs.examples import Example, turn_data
from snapgold.importers.logs.params import params_for
from snapgold.importers.logs.prompts import LoggedPrompt
from snapgold.importers.logs.shared_text import JUST_THE_INPUT
from snapgold.suites.case_ids import content_id
from snapgold.suites.options import Options
from snapgold.suites.setup import tool_data
from snapgold.text import canonical_json


def settings_of(example: Example, draft: Draft, provider: str) -> dict[str, Any]:
    """The settings that make this call again."""
    params, left_out = params_for(provider, example)
    for name in left_out:
        draft.note(f"the logged param `{name}` is left out. If {provider} takes it, add it to `params`")
    tools = list(map(tool_data, example.request.tools))
    return {
        "provider": provider,
        "params": params,
        "tools": tools,
        "output_schema": example.request.output_schema or "",
    }


def shared_settings(each: list[dict[str, Any]]) -> dict[str, Any]:
    """What most of the calls have. A param is shared only if every call has a value for it."""
    shared = {key: _commonest([settings[key] for settings in each]) for key in each[0]}
    names = [name for name in each[0]["params"] if all(name in settings["params"] for settings in each)]
    shared["params"] = {name: _commonest([settings["params"][name] for settings in each]) for name in names}
    return shared


def _commonest(values: list[Any]) -> Any:
    counts = Counter(map(canonical_json, values))
    return max(values, key=lambda value: counts[canonical_json(value)])


def case_of(example: Example, prompt: LoggedPrompt, settings: dict[str, Any], draft: Draft) -> dict[str, Any]:
    shared = prompt.memory.settings
    options = {key: value for key, value in settings.items() if key != "params" and value != shared[key]}
    if params := {name: value for name, value in settings["params"].items() if shared["params"].get(name) != value}:
        options["params"] = params
    options |= _loop_options(example, prompt, draft)

    of_system, of_user = prompt.variables(example)
    messages = example.request.messages
    turns = list(map(turn_data, messages[:-1] if of_user else messages))
    if not of_user and prompt.memory.user != JUST_THE_INPUT and messages[-1].role != "user":
        # The suite's user turn must not be added to a conversation that ends with the start of the answer.
        options["prompt_text"] = ""
    variables = {**of_system, **(of_user or {})}
    case = new_case(content_id(variables, turns), variables, [])
    ordered = {"id": case.pop("id"), "messages": literal_data(turns), **case, "options": options}
    return {key: value for key, value in ordered.items() if value}


def _loop_options(example: Example, prompt: LoggedPrompt, draft: Draft) -> dict[str, Any]:
    """With `tool_results`, snapgold runs the agent's loop, and its tools answer as they did in the log."""
    if not example.steps:
        return {}
    if not example.request.tools:
        draft.note("an agent's tools were not logged, so its cases have none. Add `tools` and `tool_results`")
        return {}
    results: dict[str, Any] = {}
    for call in (call for step in example.steps for call in step.tool_calls):
        if results.setdefault(call.name, call.result) != call.result:
            draft.note(f"`{call.name}` gave several results in one trace. Its case returns the first one each time")
    others = (call for other in prompt.picked for step in other.steps for call in step.tool_calls)
    for call in others:
        results.setdefault(call.name, call.result)
    if missing := [f"`{tool.name}`" for tool in example.request.tools if tool.name not in results]:
        draft.note(f"no result of {', '.join(missing)} was imported. A case that calls it fails until it has one")
    options: dict[str, Any] = {"tool_results": {name: _as_value(result) for name, result in results.items()}}
    turns = len(example.steps) + 1
    return {**options, "max_steps": 2 * turns} if 2 * turns > Options().max_steps else options


def _as_value(result: str) -> str:
    """Text that starts with `python:` would name a function to run."""
    return f" {result}" if result.startswith("python:") else result
