"""LiteLLM's standard logging payload, and the rows of its spend logs."""

import re

from snapgold.importers.logs.calls import FAILED, NOT_A_CALL, Call, Row, Skipped
from snapgold.importers.logs.payloads import as_dict, read_call

TITLE = "LiteLLM"
_CHAT = re.compile("completion|responses|messages|generate_content")


def matches(row: Row) -> bool:
    return "call_type" in row


def read(row: Row) -> Call:
    if row.get("status") == "failure":
        raise Skipped(FAILED)
    if not _CHAT.search(row["call_type"]):
        raise Skipped(NOT_A_CALL)
    settings = {**as_dict(row.get("model_parameters")), "model": row.get("model")}
    # A spend log leaves `messages` empty, and keeps the request as the proxy got it.
    request = as_dict(row.get("proxy_server_request"))
    logged = request | {"model": row.get("model")} if request else row.get("messages")
    vendor, trace = row.get("custom_llm_provider"), row.get("trace_id") or row.get("session_id")
    return read_call(logged, settings, row.get("response"), vendor=vendor, trace=trace)
