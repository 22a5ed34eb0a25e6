from functools import partial

import openai
from chat_loop import run, run_async

create = partial(openai.OpenAI().chat.completions.create, model="house-model")
create_async = partial(openai.AsyncOpenAI().chat.completions.create, model="house-model")

plain = partial(run, create)
streaming = partial(run, create, stream=True)
awaiting = partial(run_async, create_async)
awaiting_stream = partial(run_async, create_async, stream=True)
