"""Requests in each format: what is encoded is accepted by the vendor's rules, and decodes to what it was."""

import base64
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media_files import image, pdf
from model_server import Says
from vendor_rules import refusal

from snapgold.errors import SnapgoldError
from snapgold.records import Attachment, Message, Request, Tool, ToolCall
from snapgold.wire import anthropic, formats, gemini, openai_chat, openai_responses

WIRES = {"anthropic": anthropic, "openai": openai_chat, "responses": openai_responses}
PARAMS = {"anthropic": {"max_tokens": 99}, "openai": {"seed": 1}, "responses": {"store": False}}
PICTURE, DOCUMENT = Attachment.of(image(), "image/png"), Attachment.of(pdf(), "application/pdf")
SCHEMA = {"type": "object", "properties": {}, "additionalProperties": False}

words = st.text(min_size=1).filter(str.strip)
files = st.lists(st.sampled_from([PICTURE, DOCUMENT]), max_size=2).map(tuple)
calls = st.builds(ToolCall, st.sampled_from(["find", "pay"]), st.dictionaries(words, st.integers() | words, max_size=2))


@st.composite
def requests(draw, files_in_results):
    turns = [Message("user", draw(words), attachments=draw(files))]
    for asked in draw(st.lists(st.lists(calls, max_size=3), max_size=3)):
        turns.append(Message("assistant", draw(words | st.just("") if asked else words), tuple(asked)))
        turns += [Message("tool", draw(words), attachments=draw(files) if files_in_results else ()) for _ in asked]
        if not asked or draw(st.booleans()):
            turns.append(Message("user", draw(words)))
    tools = draw(st.sampled_from([(), (Tool("find", SCHEMA, "Finds"), Tool("pay", SCHEMA, strict=True))]))
    return Request(tuple(turns), draw(st.just("") | words), tools, draw(st.sampled_from([None, SCHEMA])))


@pytest.mark.parametrize("api", WIRES)
@settings(max_examples=60)
@given(data=st.data())
def test_a_request_is_accepted_and_survives_the_wire(api, data):
    request = data.draw(requests(files_in_results=api != "openai"))
    body = WIRES[api].encode_request(request, "m", PARAMS[api])
    assert refusal(api, body) is None
    assert WIRES[api].decode_request(body) == (request, "m", PARAMS[api], ())
    assert formats.format_of_request(body).decode_request(body).request == request


def test_chat_completions_gets_a_tools_image_in_a_user_turn_after_all_results():
    asked = Message("assistant", "", (ToolCall("look"), ToolCall("look")))
    turns = (Message("user", "Hi"), asked, Message("tool", "one", attachments=(PICTURE,)), Message("tool", "two"))
    body = openai_chat.encode_request(Request(turns), "m", {})
    assert refusal("openai", body) is None
    assert [turn["role"] for turn in body["messages"]] == ["user", "assistant", "tool", "tool", "user"]
    assert body["messages"][-1]["content"][0]["type"] == "image_url"


@pytest.mark.parametrize("api", WIRES)
def test_a_models_turn_goes_back_with_its_thinking_and_its_own_ids(api):
    wire = WIRES[api]
    answer = getattr(Says("Let me look.", [("find", {"n": 1}), ("find", {"n": 2})], thinking="hm"), api)(7)
    output = wire.decode_response(answer).output
    turn = Message("assistant", output.text, output.tool_calls, verbatim=wire.model_turn(answer))
    request = Request((Message("user", "Hi"), turn, Message("tool", "one"), Message("tool", "two")))
    for other_api, other in WIRES.items():
        body = other.encode_request(request, "m", PARAMS[other_api])
        assert refusal(other_api, body) is None
        assert str(body).count("thought_7_1") == (2 if other is wire else 0)
        assert [each.content for each in other.decode_request(body).request.messages] == [
            "Hi",
            "Let me look.",
            "one",
            "two",
        ]


def test_what_no_record_can_hold_is_handed_back():
    audio = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}
    search = {"type": "web_search"}
    sent = openai_chat.decode_request(
        {"messages": [{"role": "user", "content": [{"type": "text", "text": "Hi"}, audio]}], "tools": [search]}
    )
    assert (sent.request.messages, sent.unread, sent.params) == (
        (Message("user", "Hi"),),
        (audio,),
        {"tools": [search]},
    )


def test_a_gemini_request_in_either_spelling():
    picture = {"inlineData": {"mimeType": "image/png", "data": base64.urlsafe_b64encode(image()).decode()}}
    body = {
        "systemInstruction": {"parts": [{"text": "Be brief"}]},
        "contents": [
            {"role": "user", "parts": [picture, {"text": "Whose?"}]},
            {
                "role": "model",
                "parts": [{"text": "hm", "thought": True}, {"functionCall": {"name": "find", "args": {"orderId": 1}}}],
            },
            {"role": "user", "parts": [{"function_response": {"name": "find", "response": {"ownerName": "Ana"}}}]},
        ],
        "tools": [{"functionDeclarations": [{"name": "find", "parameters": SCHEMA}]}],
        "generationConfig": {"maxOutputTokens": 9, "responseJsonSchema": SCHEMA},
    }
    turns = (
        Message("user", "Whose?", attachments=(PICTURE,)),
        Message("assistant", "", (ToolCall("find", {"orderId": 1}),)),
        Message("tool", '{"ownerName": "Ana"}'),
    )
    assert formats.format_of_request(body) is gemini
    sent = gemini.decode_request(body)
    assert sent.request == Request(turns, "Be brief", (Tool("find", SCHEMA),), SCHEMA)
    assert sent.params == {"generation_config": {"max_output_tokens": 9}}


@pytest.mark.parametrize(
    ("path", "wire"),
    [
        ("/v1/messages?beta=true", anthropic),
        ("/openai/deployments/d/chat/completions?api-version=1", openai_chat),
        ("/v1/responses", openai_responses),
        ("/v1beta/models/m:streamGenerateContent?alt=sse", gemini),
        ("/v1/messages/count_tokens", None),
        ("/v1/threads/t/messages", None),
    ],
)
def test_the_format_of_a_path(path, wire):
    assert formats.format_of_path(path) is wire


KEYS = ["messages", "input", "contents", "parts", "role", "content", "type", "text", "source", "tools", "tool_calls"]
KEYS += ["function", "name", "arguments", "image_url", "url", "data", "system", "output", "call_id", "id"]
WORDS = [
    "user",
    "assistant",
    "tool",
    "text",
    "image",
    "image_url",
    "tool_use",
    "tool_result",
    "function_call",
    "\ud800",
]
loose = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    max_leaves=14,
)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS), loose, max_size=4), max_size=2), loose)
def test_any_request_is_read_or_refused_in_words(turns, other):
    body = {"messages": turns, "input": turns, "contents": turns, "tools": other, "system": other}
    for wire in (*WIRES.values(), gemini):
        with suppress(SnapgoldError):
            assert all(isinstance(turn.content, str) for turn in wire.decode_request(body).request.messages)
