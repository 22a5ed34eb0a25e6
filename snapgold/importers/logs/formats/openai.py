"""OpenAI's JSON Lines: the files for fine-tuning, and the input and output files of a batch."""

from snapgold.importers.logs.calls import FAILED, NOT_A_CALL, LoggedCall, LoggedReply, LogRow, Skipped, as_dict
from snapgold.importers.logs.payloads import read_call

TITLE = "OpenAI"


def matches(row: LogRow) -> bool:
    return "messages" in row or "custom_id" in row


def read(row: LogRow) -> LoggedCall | LoggedReply:
    if "messages" in row:
        return _example(row)
    if "body" not in row:
        if row.get("error"):
            raise Skipped(FAILED)
        return LoggedReply(str(row["custom_id"]), as_dict(row.get("response")).get("body"))
    if not str(row.get("url") or "/chat/completions").endswith(("/chat/completions", "/responses")):
        raise Skipped(NOT_A_CALL)
    vendor = "openai-responses" if str(row.get("url")).endswith("/responses") else "openai"
    return read_call(row["body"], {}, vendor=vendor, id=row["custom_id"])


def _example(row: LogRow) -> LoggedCall:
    """A last turn of the assistant is the wanted answer, unless the row has the answer beside its turns."""
    call = read_call(row, {}, row.get("response") or row.get("output"))
    last = call.messages[-1]
    if last.role == "assistant" and not call.reply:
        call.messages, call.reply = call.messages[:-1], last
    return call
