"""The OpenAI Agents SDK, which calls the Responses API."""

from agents import Agent, Runner, function_tool, set_tracing_disabled
from shop import PROMPT, TOOLS

set_tracing_disabled(True)
agent = Agent(name="support", model="house-model", instructions=PROMPT, tools=list(map(function_tool, TOOLS.values())))


async def awaiting(request):
    return (await Runner.run(agent, request["prompt"])).final_output


async def awaiting_stream(request):
    result = Runner.run_streamed(agent, request["prompt"])
    async for _ in result.stream_events():
        pass
    return result.final_output


def plain(request):
    return Runner.run_sync(agent, request["prompt"]).final_output
