"""A loopback model that answers every API after a delay, at little cost in CPU: slow_server.py SECONDS

It prints its port.
"""

import asyncio
import json
import re
import sys
from itertools import cycle

TEXT = "Your refund is on its way. " * 22


def bodies(read, written):
    """By the last word of each API's path."""
    usage = {"input_tokens": read, "output_tokens": written}
    return {
        b"messages": {"content": [{"type": "text", "text": TEXT}], "stop_reason": "end_turn", "usage": usage},
        b"completions": {
            "choices": [{"message": {"role": "assistant", "content": TEXT}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": read, "completion_tokens": written},
        },
        b"responses": {
            "status": "completed",
            "output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]}],
            "usage": usage,
        },
        b"generateContent": {
            "candidates": [{"content": {"role": "model", "parts": [{"text": TEXT}]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": read, "candidatesTokenCount": written},
        },
        b"converse": {
            "output": {"message": {"role": "assistant", "content": [{"text": TEXT}]}},
            "stopReason": "end_turn",
            "usage": {"inputTokens": read, "outputTokens": written},
        },
    }


def response(body):
    content = json.dumps({"model": "m", **body}).encode()
    return b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (
        len(content),
        content,
    )


async def serve(delay):
    # The token counts differ from reply to reply, as real ones do, so that each has to be priced.
    variants = [bodies(20 + number % 100, 100 + number // 100) for number in range(5000)]
    responses = {api: cycle([response(each[api]) for each in variants]) for api in variants[0]}

    async def answer(reader, writer):
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                await asyncio.sleep(delay)
                writer.write(next(responses[re.search(rb"(\w+) HTTP/", head)[1]]))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
