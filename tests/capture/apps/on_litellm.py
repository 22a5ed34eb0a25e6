from functools import partial

import litellm
from chat_loop import run, run_async

litellm.telemetry = False
MODELS = {"openai": "openai/house-model", "anthropic": "anthropic/house-model", "gemini": "gemini/house-model"}
MODELS["bedrock"] = "bedrock/converse/us.amazon.nova-pro-v1:0"


def model_of(request):
    return MODELS[request["params"].get("vendor", "anthropic")]


def plain(request, stream=False):
    return run(partial(litellm.completion, model=model_of(request)), request, stream)


async def awaiting(request, stream=False):
    return await run_async(partial(litellm.acompletion, model=model_of(request)), request, stream)


streaming = partial(plain, stream=True)
awaiting_stream = partial(awaiting, stream=True)
