"""LiteLLM's standard logging payload, and the rows of its spend logs."""

import re

import msgspec

from snapgold.importers.logs.calls import CUT_SHORT, FAILED, NOT_A_CALL, LoggedCall, LogRow, Skipped, as_dict
from snapgold.importers.logs.payloads import read_call

TITLE = "LiteLLM"
_CHAT = re.compile("completion|responses|messages|generate_content")
_TRUNCATED = b"(litellm_truncated skipped "


def matches(row: LogRow) -> bool:
    return "call_type" in row


def read(row: LogRow) -> LoggedCall:
    if row.get("status") == "failure":
        raise Skipped(FAILED)
    if not _CHAT.search(row["call_type"]):
        raise Skipped(NOT_A_CALL)
    settings = {**as_dict(row.get("model_parameters")), "model": row.get("model")}
    # A spend log leaves `messages` empty, and keeps the request as the proxy got it.
    request = as_dict(row.get("proxy_server_request"))
    logged = request | {"model": row.get("model")} if request else row.get("messages")
    reply, trace = row.get("response"), row.get("trace_id") or row.get("session_id")
    if _TRUNCATED in msgspec.json.encode([logged, settings, reply]):
        raise Skipped(f"{CUT_SHORT}. Raise LiteLLM's MAX_STRING_LENGTH_PROMPT_IN_DB")
    vendor = f"{row.get('custom_llm_provider') or ''}{'.responses' * ('responses' in row['call_type'])}"
    return read_call(logged, settings, reply, vendor=vendor, trace=trace, server=row.get("api_base"))
