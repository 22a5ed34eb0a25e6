"""A client whose model is a short script, so that the example needs no key."""

import json
import re

import httpx2


def reply_to(system, text):
    if "search query" in system:
        return "lost parcel policy" if "lost" in text else "express delivery policy"
    if "promises" in system:
        return "fine"
    sentence = re.search(r"[A-Z][^.\n]*\d[^.]*\.", text)[0]
    return re.sub(r"\d+ days", "a while", sentence) if "short" in system else sentence


def respond(request):
    body = json.loads(request.content)
    block = {"type": "text", "text": reply_to(body.get("system", ""), body["messages"][-1]["content"])}
    return httpx2.Response(200, json={"model": body["model"], "content": [block], "stop_reason": "end_turn"})


client = httpx2.Client(base_url="http://127.0.0.1", transport=httpx2.MockTransport(respond))
