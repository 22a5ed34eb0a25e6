"""Langfuse's observations, from its exports, its API or its download of a trace."""

from snapgold.importers.logs.calls import FAILED, NOT_A_CALL, Call, Row, Skipped
from snapgold.importers.logs.formats import openinference, otel
from snapgold.importers.logs.payloads import as_dict, read_call

TITLE = "Langfuse"
_TYPES = {"GENERATION", "SPAN", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"}


def matches(row: Row) -> bool:
    return "type" in row and str(row["type"]).upper() in _TYPES and "attributes" not in row


def read(row: Row) -> Call:
    if row["type"].upper() != "GENERATION":
        raise Skipped(NOT_A_CALL)
    if row.get("level") == "ERROR":
        raise Skipped(FAILED)
    metadata = as_dict(row.get("metadata"))
    # A call that came in as a span keeps its attributes, which often hold more than `input` does.
    span = as_dict(metadata.get("attributes"))
    if "llm.input_messages.0.message.role" in span:
        call = openinference.read({"span_kind": "LLM", "attributes": span})
    else:
        settings = otel.settings_of(span) if span else {}
        settings |= as_dict(row.get("modelParameters") or row.get("model_parameters"))
        settings["model"] = row.get("model") or row.get("providedModelName") or row.get("provided_model_name")
        call = read_call(row.get("input"), settings, vendor=metadata.get("ls_provider") or span.get("gen_ai.system"))
    call.reply = row.get("output") or call.reply
    call.trace = str(row.get("traceId") or row.get("trace_id") or "")
    call.name = str(row.get("promptName") or row.get("prompt_name") or "")
    return call
