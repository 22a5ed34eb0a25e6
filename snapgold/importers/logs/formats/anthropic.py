"""The input and the results of Anthropic's batches."""

from snapgold.importers.logs.calls import FAILED, LoggedCall, LoggedReply, LogRow, Skipped, as_dict
from snapgold.importers.logs.payloads import read_call

TITLE = "Anthropic"


def matches(row: LogRow) -> bool:
    return "custom_id" in row and ("params" in row or "result" in row)


def read(row: LogRow) -> LoggedCall | LoggedReply:
    if "params" in row:
        return read_call(row["params"], {}, vendor="anthropic", id=row["custom_id"])
    if (result := as_dict(row["result"])).get("type") != "succeeded":
        raise Skipped(FAILED)
    return LoggedReply(str(row["custom_id"]), result.get("message"))
