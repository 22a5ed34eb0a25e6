"""Measures the time that `capture` adds to a model call, against a loopback server that answers at once.

    python benchmarks/capture.py

Each figure is the median of many rounds with and without capture, taken in turn. A round is an agent's run of several
calls. It includes putting the hooks in and taking them out, and reading the calls into steps afterwards.
"""

import argparse
import asyncio
import json
import os
import threading
import time
from statistics import median

import anthropic
import httpx2
import openai

from snapgold import user_code
from snapgold.capture.recorder import Recorder
from snapgold.capture.watcher import Watcher
from snapgold.providers.base import Call
from snapgold.records import Output, Reply, Request

CALLS = 5
SYSTEM = "You are the shop's support agent. Look an order up before you refund it. " * 55
WORDS = ["Your ", "refund ", "is ", "on ", "its ", "way. "] * 10
CALL = Call("suite", "case", Request(()), {}, {})


def response_to(body: dict) -> tuple[str, str]:
    if body.get("stream"):
        choices = [{"index": 0, "delta": {"content": word}} for word in WORDS]
        choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
        events = [json.dumps({"model": "m", "choices": [choice]}) for choice in choices]
        return "text/event-stream", "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
    text = "".join(WORDS)
    if "system" in body:
        reply = {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
    else:
        reply = {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]}
    return "application/json", json.dumps({"model": "m", **reply})


async def answer(reader, writer):
    try:
        while head := await reader.readuntil(b"\r\n\r\n"):
            length = int(head.lower().partition(b"content-length: ")[2].split()[0])
            kind, text = response_to(json.loads(await reader.readexactly(length)))
            writer.write(
                f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {len(text)}\r\n\r\n{text}".encode()
            )
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


def start_server() -> str:
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(answer, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


def ways_to_call(url: str) -> dict:
    """By name, a function that makes one call. It is given the variables that a program would get."""
    question = [{"role": "user", "content": "Please refund order 41."}]
    chat = {"model": "m", "messages": [{"role": "system", "content": SYSTEM}, *question]}
    claude = anthropic.Anthropic(base_url=url, api_key="dummy", open_telemetry=False)
    gpt, async_gpt = (client(base_url=url, api_key="dummy") for client in (openai.OpenAI, openai.AsyncOpenAI))
    program = httpx2.Client()
    return {
        "anthropic": lambda _: claude.messages.create(model="m", max_tokens=99, system=SYSTEM, messages=question),
        "openai": lambda _: gpt.chat.completions.create(**chat),
        "openai, async": lambda _: user_code.call(lambda: async_gpt.chat.completions.create(**chat)),
        "openai, streaming": lambda _: list(gpt.chat.completions.create(**chat, stream=True)),
        "a program": lambda given: program.post(f"{given.get('OPENAI_BASE_URL', url)}/chat/completions", json=chat),
    }


def measure(make_call, is_program: bool, rounds: int) -> tuple[float, float]:
    """Milliseconds a call without capture, and what capture adds."""

    def agent(call: Call) -> Reply:
        for _ in range(CALLS):
            make_call(call.environment or {})
        return Reply(Output("Done."))

    watcher, bare, added = Watcher(alone=False), [], []
    for _ in range(rounds):
        started = time.perf_counter()
        agent(CALL)
        between = time.perf_counter()
        reply = watcher.reply(agent, CALL, Recorder(), is_program)
        added.append(time.perf_counter() - between - (between - started))
        bare.append(between - started)
        assert len(reply.output.steps) == CALLS - 1
    watcher.close()
    return median(bare) * 1000 / CALLS, median(added) * 1000 / CALLS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=200)
    rounds = parser.parse_args().rounds
    url = start_server()
    os.environ |= {"OPENAI_BASE_URL": url, "NO_PROXY": "127.0.0.1"}
    before = httpx2.Client.send, httpx2.AsyncClient.send, threading.Thread.start
    for name, make_call in ways_to_call(url).items():
        bare, added = measure(make_call, name == "a program", rounds)
        print(f"{name:18} {bare:6.2f} ms a call, and capture adds {added:5.2f} ms")
    left = before != (httpx2.Client.send, httpx2.AsyncClient.send, threading.Thread.start)
    print("a hook was left behind" if left else "no hook was left behind")


if __name__ == "__main__":
    main()
