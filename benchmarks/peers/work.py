"""The work that every peer does: the cases and outputs that speed.py wrote to the current folder."""

import json
import os
import threading
from http.client import HTTPConnection
from pathlib import Path

PHRASE = "refund"
TOLERANCE = float(os.environ.get("TOLERANCE", "0.8"))
CONCURRENCY = 32
PORT = os.environ.get("MODEL_PORT")
_connections = threading.local()


def rows(name, column):
    with Path(name).open(encoding="utf-8") as lines:
        return {row["id"]: row[column] for row in map(json.loads, lines)}


INPUTS = rows("cases.jsonl", "input")
_OUTPUTS = {} if PORT else {INPUTS[key]: output for key, output in rows("outputs.jsonl", "output").items()}


def model(prompt):
    """The replayed output, or the loopback server's through the lightest client there is."""
    if not PORT:
        return _OUTPUTS[prompt]
    if not hasattr(_connections, "own"):
        _connections.own = HTTPConnection("127.0.0.1", int(PORT))
    body = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
    _connections.own.request("POST", "/v1/chat/completions", json.dumps(body))
    return json.load(_connections.own.getresponse())["choices"][0]["message"]["content"]


def similar(first, second):
    if first == second:
        return True
    first, second = set(first.lower().split()), set(second.lower().split())
    return len(first & second) / len(first | second) >= TOLERANCE
