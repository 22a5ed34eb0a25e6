"""An agent's loop around any function that takes and gives what OpenAI's chat completions do."""

import json

from shop import NUMBER, PROMPT, TOOLS

DEFINITIONS = [
    {"type": "function", "function": {"name": name, "description": tool.__doc__, "parameters": NUMBER}}
    for name, tool in TOOLS.items()
]


def opening(request):
    return [{"role": "system", "content": PROMPT}, {"role": "user", "content": request["prompt"]}]


def ran_tools(parts, messages):
    """`parts` is one whole message, or the deltas of a stream."""
    calls = []
    for call in (call for part in parts for call in part.tool_calls or ()):
        if call.id:
            calls.append({"id": call.id, "type": "function", "function": {"name": call.function.name, "arguments": ""}})
        calls[-1]["function"]["arguments"] += call.function.arguments or ""
    if calls:
        messages.append({"role": "assistant", "tool_calls": calls})
    for call in calls:
        result = TOOLS[call["function"]["name"]](**json.loads(call["function"]["arguments"]))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return bool(calls)


def run(create, request, stream=False):
    messages = opening(request)
    while True:
        reply = create(messages=messages, tools=DEFINITIONS, stream=stream)
        parts = [each.delta for chunk in reply for each in chunk.choices] if stream else [reply.choices[0].message]
        if not ran_tools(parts, messages):
            return "".join(part.content or "" for part in parts)


async def run_async(create, request, stream=False):
    messages = opening(request)
    while True:
        reply = await create(messages=messages, tools=DEFINITIONS, stream=stream)
        if stream:
            parts = [each.delta async for chunk in reply for each in chunk.choices]
        else:
            parts = [reply.choices[0].message]
        if not ran_tools(parts, messages):
            return "".join(part.content or "" for part in parts)
