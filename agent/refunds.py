"""The shipping service's refund agent. It is an ordinary application, and knows nothing of snapgold."""

import json
from datetime import date

PARCELS = {41: {"status": "lost", "postage": 12}, 42: {"status": "delivered", "postage": 9}}
SYSTEM = """You handle refunds for a shipping service. Today is {today}.
Look a parcel up first. Refund the postage only if the parcel is lost."""


def find_parcel(number):
    """Gives a parcel's status and its postage in dollars."""
    return json.dumps(PARCELS.get(number))


def refund(number, dollars):
    """Pays money back to the sender of a parcel."""
    return f"refunded ${dollars} for parcel {number}"


def definition(tool, *parameters):
    schema = {"type": "object", "properties": {name: {"type": "integer"} for name in parameters}}
    return {"name": tool.__name__, "description": tool.__doc__, "input_schema": schema}


TOOLS = {"find_parcel": find_parcel, "refund": refund}
DEFINITIONS = [definition(find_parcel, "number"), definition(refund, "number", "dollars")]


def answer(client, question):
    """`client` is an HTTP client for Anthropic's Messages API."""
    system, messages = SYSTEM.format(today=date.today()), [{"role": "user", "content": question}]
    while True:
        request = {"model": "careful", "max_tokens": 400, "system": system, "tools": DEFINITIONS, "messages": messages}
        blocks = client.post("/v1/messages", json=request).raise_for_status().json()["content"]
        results = [
            {"type": "tool_result", "tool_use_id": block["id"], "content": TOOLS[block["name"]](**block["input"])}
            for block in blocks
            if block["type"] == "tool_use"
        ]
        if not results:
            return blocks[0]["text"]
        messages += [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]
