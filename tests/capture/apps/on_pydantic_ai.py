from pydantic_ai import Agent
from shop import PROMPT, TOOLS

agent = Agent("openai-chat:house-model", instructions=PROMPT, tools=list(TOOLS.values()))


async def awaiting(request):
    return (await agent.run(request["prompt"])).output


async def awaiting_stream(request):
    async with agent.run_stream(request["prompt"]) as result:
        return await result.get_output()


def plain(request):
    return agent.run_sync(request["prompt"]).output
