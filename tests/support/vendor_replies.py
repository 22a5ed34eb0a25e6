"""A model's reply in each API's shape, built from the types of the vendor's own SDK."""

import json
from dataclasses import dataclass, field

from anthropic.types import Message, TextBlock, ThinkingBlock, ToolUseBlock, Usage
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion, ChatCompletionMessage, ChatCompletionMessageFunctionToolCall
from openai.types.responses import Response, ResponseFunctionToolCall, ResponseOutputMessage, ResponseReasoningItem
from vendor_rules import AFTER_THINKING


@dataclass
class Says:
    """`calls` are pairs of a name and arguments. `stop` is a finish reason in Anthropic's words, or any other text."""

    text: str = ""
    calls: tuple = ()
    stop: str = ""
    model: str = "served-model"
    tokens: tuple = (10, 5)
    # The server then refuses a next turn that comes without it.
    thinking: str = ""
    # More keys for the usage, in the API's own words.
    usage: dict = field(default_factory=dict)

    def calls_with_ids(self, prefix, number):
        mark = f"{AFTER_THINKING}_" if self.thinking else ""
        return [(f"{prefix}_{mark}{number}_{at}", *call) for at, call in enumerate(self.calls)]

    def anthropic(self, number):
        blocks = [ThinkingBlock(type="thinking", thinking=self.thinking, signature="signed")] if self.thinking else []
        blocks += [TextBlock(type="text", text=self.text)] if self.text else []
        blocks += [
            ToolUseBlock(type="tool_use", id=call_id, name=name, input=arguments)
            for call_id, name, arguments in self.calls_with_ids("toolu", number)
        ]
        message = Message(
            id=f"msg_{number}",
            type="message",
            role="assistant",
            model=self.model,
            content=blocks,
            stop_sequence=None,
            usage=Usage(input_tokens=self.tokens[0], output_tokens=self.tokens[1], **self.usage),
        )
        return message.to_dict() | {"stop_reason": self.stop or ("tool_use" if self.calls else "end_turn")}

    def openai(self, number):
        calls = [
            ChatCompletionMessageFunctionToolCall(
                id=call_id, type="function", function={"name": name, "arguments": json.dumps(arguments)}
            )
            for call_id, name, arguments in self.calls_with_ids("call", number)
        ]
        message = ChatCompletionMessage(
            role="assistant", content=self.text or None, **({"tool_calls": calls} if calls else {})
        )
        counts = {
            "prompt_tokens": self.tokens[0],
            "completion_tokens": self.tokens[1],
            "total_tokens": sum(self.tokens),
        }
        body = ChatCompletion(
            id=f"chatcmpl-{number}",
            object="chat.completion",
            created=number,
            model=self.model,
            choices=[{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
            usage=CompletionUsage(**counts | self.usage),
        ).to_dict()
        if self.stop:
            reason = {"max_tokens": "length", "refusal": "content_filter"}.get(self.stop, self.stop)
            body["choices"][0]["finish_reason"] = reason
        return body

    def responses(self, number):
        items = []
        if self.thinking:
            summary = [{"type": "summary_text", "text": self.thinking}]
            items.append(
                ResponseReasoningItem(type="reasoning", id=f"rs_{number}", summary=summary, encrypted_content="sealed")
            )
        if self.text:
            content = [{"type": "output_text", "text": self.text, "annotations": []}]
            items.append(
                ResponseOutputMessage(
                    type="message", id=f"msg_{number}", role="assistant", status="completed", content=content
                )
            )
        items += [
            ResponseFunctionToolCall(type="function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))
            for call_id, name, arguments in self.calls_with_ids("call", number)
        ]
        counts = {
            "input_tokens": self.tokens[0],
            "output_tokens": self.tokens[1],
            "total_tokens": sum(self.tokens),
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        body = Response(
            id=f"resp_{number}",
            object="response",
            created_at=number,
            model=self.model,
            status="completed",
            output=items,
            parallel_tool_calls=True,
            tool_choice="auto",
            tools=[],
            usage=counts | self.usage,
        ).to_dict()
        if self.stop:
            reason = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}.get(self.stop, self.stop)
            body |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
        return body


def as_stream(api, body):
    """The same reply as server-sent events."""
    if api == "openai":
        return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in _chat_chunks(body)) + "data: [DONE]\n\n"
    events = anthropic_events(body) if api == "anthropic" else _responses_events(body)
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def anthropic_events(body):
    opening = {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": body | opening}
    for index, block in enumerate(body["content"]):
        kind = block["type"]
        if kind == "tool_use":
            empty = {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves(json.dumps(block["input"]))]
        else:
            empty = {kind: ""}
            deltas = [{"type": f"{kind}_delta", kind: half} for half in halves(block[kind])]
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": body["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": body["usage"]["output_tokens"]}}
    yield {"type": "message_stop"}


def _chat_chunks(body):
    (choice,) = body["choices"]
    deltas = [
        {"role": "assistant"},
        *({"content": half} for half in halves(choice["message"]["content"] or "") if half),
    ]
    for index, call in enumerate(choice["message"].get("tool_calls", ())):
        first, second = halves(call["function"]["arguments"])
        deltas.append({"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": first}}]})
        deltas.append({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
    chunk = body | {"object": "chat.completion.chunk", "usage": None}
    yield from (chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas)
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield chunk | {"choices": [], "usage": body["usage"]}


def _responses_events(body):
    events = [{"type": "response.created", "response": body | {"status": "in_progress", "output": [], "usage": None}}]
    for index, item in enumerate(body["output"]):
        is_message = item["type"] == "message"
        opening = item | {"content": []} if is_message else item
        events.append({"type": "response.output_item.added", "output_index": index, "item": opening})
        if is_message:
            (part,) = item["content"]
            place = {"output_index": index, "content_index": 0, "item_id": item["id"]}
            events.append({"type": "response.content_part.added", "part": part | {"text": ""}, **place})
            for half in halves(part["text"]):
                events.append({"type": "response.output_text.delta", "delta": half, "logprobs": [], **place})
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": f"response.{body['status']}", "response": body})
    return [event | {"sequence_number": number} for number, event in enumerate(events)]
