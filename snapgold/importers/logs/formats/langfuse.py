"""Langfuse's observations, from its exports, its API or its download of a trace."""

import re

from snapgold.importers.logs.calls import FAILED, NOT_A_CALL, LoggedCall, LogRow, Skipped, as_dict
from snapgold.importers.logs.formats import openinference, spans, vercel
from snapgold.importers.logs.payloads import read_call

TITLE = "Langfuse"
_TYPES = {"GENERATION", "SPAN", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"}
# Among the params of a call from the Vercel AI SDK, `system` is such a name as `openai.responses`, and no prompt.
_VENDOR = re.compile(r"[a-z][\w-]*(?:\.[\w-]+)*")


def matches(row: LogRow) -> bool:
    return "type" in row and str(row["type"]).upper() in _TYPES and "attributes" not in row


def read(row: LogRow) -> LoggedCall:
    if row["type"].upper() != "GENERATION":
        raise Skipped(NOT_A_CALL)
    if row.get("level") == "ERROR":
        raise Skipped(FAILED)
    metadata = as_dict(row.get("metadata"))
    # A call that came in as a span keeps its attributes, which often hold more than `input` does.
    span = as_dict(metadata.get("attributes"))
    if "llm.input_messages.0.message.role" in span:
        call = openinference.read({"span_kind": "LLM", "attributes": span})
    elif "ai.prompt.messages" in span:
        call = vercel.read({"attributes": span})
    else:
        settings = vercel.settings_of(span) if span else {}
        settings |= as_dict(row.get("modelParameters") or row.get("model_parameters"))
        vendor = metadata.get("ls_provider") or span.get("gen_ai.system")
        if _VENDOR.fullmatch(str(settings.get("system") or "")):
            vendor = settings.pop("system")
        settings["model"] = row.get("model") or row.get("providedModelName") or row.get("provided_model_name")
        call = read_call(row.get("input"), settings, vendor=vendor, server=spans.server_of(span))
    call.reply = row.get("output") or call.reply
    call.trace = str(row.get("traceId") or row.get("trace_id") or "")
    call.name = str(row.get("promptName") or row.get("prompt_name") or "")
    return call
