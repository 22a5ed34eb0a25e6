"""Responses in each format, whole and streamed."""

import json
from contextlib import suppress

import pytest
from google.genai import types as genai
from hypothesis import given, settings
from hypothesis import strategies as st
from model_server import Says
from vendor_replies import as_stream

from snapgold.errors import ProviderError
from snapgold.providers.responses import as_reply
from snapgold.records import Output, Reply, ToolCall, Usage
from snapgold.wire import anthropic, formats, gemini, openai_chat, openai_responses
from snapgold.wire.reasoning import answer_of

WIRES = {"anthropic": anthropic, "openai": openai_chat, "responses": openai_responses}
every_api = pytest.mark.parametrize("api", WIRES)
CALLS = [("find", {"order": 41}), ("pay", {})]


def decoded(api, says, **changes):
    return WIRES[api].decode_response(getattr(says, api)(0) | changes)


@every_api
def test_text_calls_model_and_usage_are_read_and_thinking_is_not(api):
    output = Output("Let me look.", (ToolCall("find", {"order": 41}), ToolCall("pay")))
    says = Says("Let me look.", CALLS, thinking="hm")
    assert decoded(api, says) == Reply(output, "served-model", usage=Usage(10, 5))
    assert formats.format_of_response(getattr(says, api)(0)) is WIRES[api]


@every_api
@pytest.mark.parametrize("reason", ["max_tokens", "abort", "model_length", "content_filter", "something_new"])
def test_only_a_reason_known_to_mean_complete_is_complete(api, reason):
    reply = decoded(api, Says("The refund is", stop=reason))
    assert reply.cut_off
    assert reply.output == Output("The refund is")


@every_api
def test_a_filter_that_leaves_no_text_is_a_refusal(api):
    reply = decoded(api, Says("", stop="content_filter"))
    assert (reply.output, reply.cut_off) == (Output("", refusal=True), "")


@pytest.mark.parametrize("reason", ["stop", "eos", "STOP", "end_turn", None])
def test_the_ways_in_which_compatible_servers_say_complete(reason):
    assert not decoded("openai", Says(), choices=[{"message": {"content": "Yes"}, "finish_reason": reason}]).cut_off


def test_no_choice_is_ignored():
    text, calls, cut = (
        says.openai(0)["choices"] for says in (Says("Hm."), Says(calls=CALLS), Says(calls=CALLS, stop="abort"))
    )
    assert decoded("openai", Says(), choices=text + calls).output == decoded("openai", Says("Hm.", CALLS)).output
    assert decoded("openai", Says(), choices=text + cut).cut_off
    with pytest.raises(ProviderError, match="2 choices"):
        decoded("openai", Says(), choices=text + text)


def test_commentary_is_no_part_of_a_responses_answer():
    working, answer = (Says(text).responses(0)["output"][0] for text in ("Checking.", "Paid."))
    items = [working | {"phase": "commentary"}, answer | {"phase": "final_answer"}]
    assert decoded("responses", Says(), output=items).output == Output("Paid.")
    declined = answer | {"content": [{"type": "refusal", "refusal": "No."}]}
    assert decoded("responses", Says(), output=[declined]).output == Output("No.", refusal=True)


@pytest.mark.parametrize(
    ("api", "given", "usage"),
    [
        ("openai", {"total_tokens": 115}, Usage(10, 105)),
        ("openai", {"prompt_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 3}}, Usage(10, 5, 4, 3)),
        ("responses", {"input_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 3}}, Usage(10, 5, 4, 3)),
        ("anthropic", {"cache_read_input_tokens": 4, "service_tier": "standard"}, Usage(14, 5, 4)),
        ("anthropic", {"speed": "fast", "service_tier": "standard"}, Usage(10, 5, tier="fast")),
    ],
)
def test_usage(api, given, usage):
    assert decoded(api, Says("Yes", usage=given)).usage == usage


@every_api
@pytest.mark.parametrize("count", [float("inf"), float("nan"), -1, 10**400, "many", [1]])
def test_a_count_that_cannot_be_is_unknown_and_the_reply_is_kept(api, count):
    reply = decoded(api, Says("Yes"), usage={"input_tokens": count, "prompt_tokens": count})
    assert (reply.output.text, reply.usage) == ("Yes", None)


def test_openrouter_says_what_it_charged():
    assert decoded("openai", Says("Yes", usage={"cost": 0.25})).cost == 0.25
    assert decoded("openai", Says("Yes", usage={"cost": 0.01, "is_byok": True})).cost is None


@every_api
@settings(max_examples=30)
@given(text=st.text(), calls=st.sampled_from([[], CALLS]), stop=st.sampled_from(["", "max_tokens"]), crlf=st.booleans())
def test_a_stream_gives_the_same_reply(api, text, calls, stop, crlf):
    says = Says(text, calls, stop, thinking="hm")
    stream = as_stream(api, getattr(says, api)(0)).replace("\n", "\r\n" if crlf else "\n")
    assert formats.read_response(WIRES[api], stream.encode()) == decoded(api, says)


@every_api
def test_a_stream_that_ends_at_any_byte_is_never_taken_for_a_whole_reply(api):
    stream = as_stream(api, getattr(Says("Your refund is paid."), api)(0)).encode()
    partial = set()
    for end in range(0, len(stream), 7):
        with suppress(ProviderError):
            reply = formats.read_response(WIRES[api], stream[:end])
            assert reply.cut_off or reply.output.text == "Your refund is paid."
            partial.add(reply.output.text)
    assert "Your refun" in partial


def test_a_google_genai_response_gives_its_text_and_calls_without_ids():
    parts = [
        genai.Part(text="hm", thought=True, thought_signature=b"\xff"),
        genai.Part(text="Let me look."),
        genai.Part(function_call=genai.FunctionCall(id="c1", name="find", args={"orderId": 41})),
    ]
    response = genai.GenerateContentResponse(
        candidates=[genai.Candidate(content=genai.Content(role="model", parts=parts), finish_reason="STOP")],
        usage_metadata={"prompt_token_count": 10, "candidates_token_count": 5, "thoughts_token_count": 100},
        model_version="gemini-x",
        response_id="r1",
    )
    expected = Reply(Output("Let me look.", (ToolCall("find", {"orderId": 41}),)), "gemini-x", usage=Usage(10, 105))
    assert as_reply(response) == expected
    chunks = [
        {"candidates": [{"content": {"parts": [{"text": "Let me "}]}}]},
        response.model_dump(mode="json", by_alias=True),
    ]
    assert formats.read_response(gemini, json.dumps(chunks).encode()).output.text == "Let me Let me look."
    assert formats.read_response(gemini, json.dumps(chunks[:1]).encode()).cut_off


def test_a_users_own_data_is_not_taken_for_a_vendors_response():
    assert as_reply({"candidates": ["Ana", "Bo"]}).output.text == '{"candidates": ["Ana", "Bo"]}'


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("<think>Is it? No.</think>\n\ndenied", "denied"),
        ("Is it approved? No.\n</think>\n\ndenied", "denied"),
        ("Is it approved? No.</think>\r\ndenied", "denied"),
        ("Is it approved? No.\n</think>denied", "denied"),
        ("End the block with </think> and go on.", None),
        ("Write this:\n<think>\nhm\n</think>\nDone.", None),
        ("Write this:\n```\n</think>\n```", None),
    ],
)
def test_reasoning_in_the_text_is_left_out_and_a_quoted_tag_is_not(text, output):
    assert answer_of(Reply(Output(text))) == Reply(Output(output or text))


def test_thinking_that_never_ends_is_cut_off():
    assert "never finished thinking" in answer_of(Reply(Output("\n<think>It is approved, unless"))).cut_off


def _paths(value, path=()):
    yield path
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from _paths(item, (*path, key))


def _replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = _replaced(value[path[0]], path[1:], new)
    return copy


@every_api
def test_any_wrong_value_anywhere_in_a_response_is_read_or_refused_in_words(api):
    wire, body = WIRES[api], getattr(Says("Hm.", CALLS[:1], thinking="hm"), api)(0)
    stream = [json.loads(line[5:]) for line in as_stream(api, body).splitlines() if line.startswith("data: {")]
    for wrong in (None, 1, float("inf"), "\ud800", [], [None], {}, {"type": []}):
        for path in _paths(body):
            with suppress(ProviderError):
                reply = wire.decode_response(damaged := _replaced(body, path, wrong))
                wire.model_turn(damaged)
                assert isinstance(reply.output.text, str)
        for path in list(_paths(stream))[1:]:
            with suppress(ProviderError):
                wire.decode_response(wire.join_stream(_replaced(stream, path, wrong)))
