import anthropic
from shop import NUMBER, PROMPT, TOOLS

client, async_client = anthropic.Anthropic(open_telemetry=False), anthropic.AsyncAnthropic(open_telemetry=False)
SETTINGS = {
    "model": "house-model",
    "max_tokens": 200,
    "system": PROMPT,
    "tools": [{"name": name, "description": tool.__doc__, "input_schema": NUMBER} for name, tool in TOOLS.items()],
}


def ran_tools(message, messages):
    results = [
        {"type": "tool_result", "tool_use_id": block.id, "content": TOOLS[block.name](**block.input)}
        for block in message.content
        if block.type == "tool_use"
    ]
    messages += [{"role": "assistant", "content": message.content}, {"role": "user", "content": results}]
    return bool(results)


def plain(request):
    messages = [{"role": "user", "content": request["prompt"]}]
    while ran_tools(message := client.messages.create(messages=messages, **SETTINGS), messages):
        pass
    return message.content[0].text


def streaming(request):
    messages = [{"role": "user", "content": request["prompt"]}]
    while True:
        with client.messages.stream(messages=messages, **SETTINGS) as stream:
            text = "".join(stream.text_stream)
            if not ran_tools(stream.get_final_message(), messages):
                return text


async def awaiting(request):
    messages = [{"role": "user", "content": request["prompt"]}]
    while ran_tools(message := await async_client.messages.create(messages=messages, **SETTINGS), messages):
        pass
    return message


async def awaiting_stream(request):
    messages = [{"role": "user", "content": request["prompt"]}]
    while True:
        async with async_client.messages.stream(messages=messages, **SETTINGS) as stream:
            if not ran_tools(await stream.get_final_message(), messages):
                return await stream.get_final_text()
