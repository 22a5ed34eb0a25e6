"""A model's reply as Google and AWS send it, held to the types of google-genai or to botocore's service model."""

import base64
import json
import struct
import zlib

from cloud_rules import against_service_model, converse_shapes
from vendor_replies import anthropic_events, as_stream, halves

EVENT_STREAM, AWS_STREAM = "text/event-stream", "application/vnd.amazon.eventstream"


def gemini(says, number):
    from google.genai import types

    parts = [types.Part(text=says.thinking, thought=True)] if says.thinking else []
    parts += [types.Part(text=says.text)] if says.text else []
    for at, (call_id, name, arguments) in enumerate(says.calls_with_ids("call", number)):
        # Only the newer models, which think, give their calls ids.
        call = types.FunctionCall(id=call_id if says.thinking else None, name=name, args=arguments)
        parts.append(types.Part(function_call=call, thought_signature=b"signed" if says.thinking and not at else None))
    counts = {"prompt_token_count": says.tokens[0], "candidates_token_count": says.tokens[1], **says.usage}
    body = types.GenerateContentResponse(
        candidates=[types.Candidate(content=types.Content(role="model", parts=parts))],
        usage_metadata=types.GenerateContentResponseUsageMetadata(total_token_count=sum(says.tokens), **counts),
        model_version=says.model,
        response_id=f"response-{number}",
    ).model_dump(mode="json", by_alias=True, exclude_none=True)
    body["candidates"][0]["finishReason"] = {"": "stop", "refusal": "safety"}.get(says.stop, says.stop).upper()
    return body


def interactions(says, number):
    from google.genai.interactions import Interaction

    steps = [{"type": "thought", "signature": "c2lnbmVk"}] if says.thinking else []
    steps += [{"type": "model_output", "content": [{"type": "text", "text": says.text}]}] if says.text else []
    steps += [
        {"type": "function_call", "id": call_id, "name": name, "arguments": arguments}
        for call_id, name, arguments in says.calls_with_ids("call", number)
    ]
    status = {"": "requires_action" if says.calls else "completed", "max_tokens": "incomplete"}.get(
        says.stop, says.stop
    )
    usage = {"total_input_tokens": says.tokens[0], "total_output_tokens": says.tokens[1], **says.usage}
    body = {"id": f"interaction-{number}", "model": says.model, "status": status, "steps": steps, "usage": usage}
    Interaction.model_validate(body)
    return body


def bedrock(says, number):
    thought = {"reasoningContent": {"reasoningText": {"text": says.thinking, "signature": "signed"}}}
    blocks = [*([thought] if says.thinking else ()), *([{"text": says.text}] if says.text else ())]
    blocks += [
        {"toolUse": {"toolUseId": call_id, "name": name, "input": arguments}}
        for call_id, name, arguments in says.calls_with_ids("tooluse", number)
    ]
    counts = {"inputTokens": says.tokens[0], "outputTokens": says.tokens[1], "totalTokens": sum(says.tokens)}
    body = {
        "output": {"message": {"role": "assistant", "content": blocks}},
        "stopReason": "tool_use" if says.calls else "end_turn",
        "usage": counts | says.usage,
        "metrics": {"latencyMs": 100 + number},
    }
    assert not list(against_service_model(body, converse_shapes()[1]))
    return body | ({"stopReason": says.stop.replace("refusal", "content_filtered")} if says.stop else {})


def claude(says, number):
    return says.anthropic(number)


def streamed(api, path, body):
    """The content and the content type of the same reply as a stream."""
    if api == "bedrock":
        return b"".join(frame(*event) for event in _converse_events(body)), AWS_STREAM
    if api == "claude" and "/model/" in path:
        chunks = [base64.b64encode(json.dumps(event).encode()).decode() for event in anthropic_events(body)]
        return b"".join(frame("chunk", {"bytes": chunk}) for chunk in chunks), AWS_STREAM
    if api == "claude":
        return as_stream("anthropic", body), EVENT_STREAM
    if api == "gemini":
        return "".join(f"data: {json.dumps(chunk)}\r\n\r\n" for chunk in _gemini_chunks(body)), EVENT_STREAM
    events = _interaction_events(body)
    return "".join(f"event: {event['event_type']}\ndata: {json.dumps(event)}\n\n" for event in events), EVENT_STREAM


def frame(name, event, kind="event"):
    headers = {f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}
    packed = b"".join(
        struct.pack(f">B{len(key)}sBH{len(value)}s", len(key), key.encode(), 7, len(value), value.encode())
        for key, value in headers.items()
    )
    payload = json.dumps(event).encode()
    content = struct.pack(">II", 16 + len(packed) + len(payload), len(packed))
    content += struct.pack(">I", zlib.crc32(content)) + packed + payload
    return content + struct.pack(">I", zlib.crc32(content))


def _converse_events(body):
    yield "messageStart", {"role": "assistant"}
    for index, block in enumerate(body["output"]["message"]["content"]):
        at = {"contentBlockIndex": index}
        if use := block.get("toolUse"):
            yield "contentBlockStart", {"start": {"toolUse": {key: use[key] for key in ("toolUseId", "name")}}, **at}
            deltas = [{"toolUse": {"input": half}} for half in halves(json.dumps(use["input"]))]
        elif "text" in block:
            deltas = [{"text": half} for half in halves(block["text"])]
        else:
            deltas = [{"reasoningContent": dict([each])} for each in block["reasoningContent"]["reasoningText"].items()]
        yield from (("contentBlockDelta", {"delta": delta, **at}) for delta in deltas)
        yield "contentBlockStop", at
    yield "messageStop", {"stopReason": body["stopReason"]}
    yield "metadata", {"usage": body["usage"], "metrics": body["metrics"]}


def _gemini_chunks(body):
    (candidate,) = body["candidates"]
    *earlier, last = [
        piece
        for part in candidate["content"]["parts"]
        for piece in ([part | {"text": half} for half in halves(part["text"])] if "text" in part else [part])
    ]
    for part in earlier:
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}}], "modelVersion": body["modelVersion"]}
    yield body | {"candidates": [candidate | {"content": {"role": "model", "parts": [last]}}]}


def _interaction_events(body):
    head = {"id": body["id"], "model": body["model"]}
    yield {"event_type": "interaction.created", "interaction": head | {"status": "in_progress"}}
    for index, step in enumerate(body["steps"]):
        if step["type"] == "function_call":
            opening = step | {"arguments": {}}
            deltas = [{"type": "arguments_delta", "arguments": half} for half in halves(json.dumps(step["arguments"]))]
        elif step["type"] == "model_output":
            opening = {"type": "model_output"}
            deltas = [{"type": "text", "text": half} for half in halves(step["content"][0]["text"])]
        else:
            opening, deltas = {"type": "thought"}, [{"type": "thought_signature", "signature": step["signature"]}]
        yield {"event_type": "step.start", "index": index, "step": opening}
        yield from ({"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas)
        yield {"event_type": "step.stop", "index": index}
    ending = {"status": body["status"], "usage": body["usage"]}
    yield {"event_type": "interaction.completed", "interaction": head | ending}
