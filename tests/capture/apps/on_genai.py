"""The library runs the tools itself."""

from google import genai
from shop import PROMPT, TOOLS

client = genai.Client()
SETTINGS = {"model": "house-model", "config": {"system_instruction": PROMPT, "tools": list(TOOLS.values())}}


def text_of(chunks):
    return "".join(part.text or "" for chunk in chunks for part in chunk.parts or ())


def plain(request):
    return client.chats.create(**SETTINGS).send_message(request["prompt"]).text


def streaming(request):
    return text_of(client.chats.create(**SETTINGS).send_message_stream(request["prompt"]))


async def awaiting(request):
    return (await client.aio.chats.create(**SETTINGS).send_message(request["prompt"])).text


async def awaiting_stream(request):
    chunks = await client.aio.chats.create(**SETTINGS).send_message_stream(request["prompt"])
    return text_of([chunk async for chunk in chunks])
