"""A client whose models, `careful` and `generous`, are a short script, so that the example needs no key."""

import json
import re

import httpx2


def next_turn(model, question, results):
    """A tool's name and arguments, or the final text."""
    number = int(re.search(r"\d+", question)[0])
    if not results:
        return "find_parcel", {"number": number}
    found, *refunds = results
    if (parcel := json.loads(found)) is None:
        return f"I cannot find parcel {number}. Please check its number."
    if parcel["status"] != "lost" and model != "generous":
        return f"Parcel {number} was {parcel['status']}, so I cannot refund it."
    # Like many real models, it tries once more when a tool does not say that it worked.
    if len(refunds) < 2 and not any(result.startswith("refunded") for result in refunds):
        return "refund", {"number": number, "dollars": parcel["postage"]}
    return f"I am sorry about parcel {number}. Your ${parcel['postage']} is on its way back to you."


def respond(request):
    body = json.loads(request.content)
    question, *later = [message["content"] for message in body["messages"] if message["role"] == "user"]
    turn = next_turn(body["model"], question, [block["content"] for blocks in later for block in blocks])
    if isinstance(turn, str):
        block, stop = {"type": "text", "text": turn}, "end_turn"
    else:
        block, stop = {"type": "tool_use", "id": f"call_{len(later)}", "name": turn[0], "input": turn[1]}, "tool_use"
    message = {"type": "message", "role": "assistant", "model": body["model"], "content": [block], "stop_reason": stop}
    return httpx2.Response(200, json=message)


client = httpx2.Client(base_url="http://127.0.0.1", transport=httpx2.MockTransport(respond))
