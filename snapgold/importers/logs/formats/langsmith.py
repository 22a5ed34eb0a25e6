"""LangSmith's runs, from its wrappers of the vendors' SDKs or from LangChain."""

from collections.abc import Iterator

from snapgold.importers.logs.calls import FAILED, NOT_A_CALL, LoggedCall, LogRow, Skipped, as_dict
from snapgold.importers.logs.payloads import read_call

TITLE = "LangSmith"
_SETTINGS = ("temperature", "max_tokens", "stop")
_SERVER_KEYS = ("base_url", "openai_api_base", "azure_endpoint")


def matches(row: LogRow) -> bool:
    return "run_type" in row


def joined(upload: LogRow) -> Iterator[LogRow]:
    """An upload lists the start of each run under `post`, and its end under `patch`."""
    ends = {str(as_dict(end).get("id")): as_dict(end) for end in upload.get("patch") or ()}
    for run in map(as_dict, upload["post"] or ()):
        yield run | {key: value for key, value in ends.get(str(run.get("id")), {}).items() if value}


def read(row: LogRow) -> LoggedCall:
    if row["run_type"] != "llm":
        raise Skipped(NOT_A_CALL)
    if row.get("error"):
        raise Skipped(FAILED)
    extra = as_dict(row.get("extra"))
    metadata = as_dict(extra.get("metadata"))
    settings = {name: metadata.get(f"ls_{name}") for name in _SETTINGS} | as_dict(extra.get("invocation_params"))
    settings["model"] = metadata.get("ls_model_name") or settings.get("model") or settings.get("model_name")
    vendor, trace = metadata.get("ls_provider"), row.get("trace_id")
    if settings.get("use_responses_api"):
        vendor = f"{vendor}.responses"
    server = next(filter(None, map(settings.get, _SERVER_KEYS)), None)
    return read_call(row.get("inputs"), settings, row.get("outputs"), vendor=vendor, trace=trace, server=server)
