"""Amazon Bedrock's log of model invocations, the files of its batches, and Converse requests a row each."""

from contextlib import suppress
from typing import Any

from snapgold.errors import ProviderError
from snapgold.importers.logs.calls import FAILED, NOT_A_CALL, LoggedCall, LogRow, Skipped, as_dict, unpacked
from snapgold.importers.logs.payloads import read_call
from snapgold.wire import anthropic

TITLE = "Bedrock"


def matches(row: LogRow) -> bool:
    return "modelInput" in row or row.get("schemaType") == "ModelInvocationLog" or {"modelId", "messages"} <= row.keys()


def read(row: LogRow) -> LoggedCall:
    if row.get("errorCode") or row.get("error"):
        raise Skipped(FAILED)
    given, got = as_dict(row.get("input")), as_dict(row.get("output"))
    if "inputBodyS3Path" in given:
        raise Skipped("its prompt is kept apart, in S3")
    request = row if "messages" in row else as_dict(row.get("modelInput") or given.get("inputBodyJson"))
    if request and "messages" not in request:
        raise Skipped(NOT_A_CALL)
    if "messages" in row:
        reply = row.get("response") or (row if "message" in got else row.get("output"))
    else:
        reply = _whole(unpacked(row.get("modelOutput") or got.get("outputBodyJson")))
    return read_call(request, {"model": row.get("modelId")}, reply, vendor="bedrock")


def _whole(reply: Any) -> Any:
    """A streamed reply of Claude is logged as its events."""
    if not isinstance(reply, list):
        return reply
    with suppress(ProviderError):
        return anthropic.join_stream(reply)
    return None
