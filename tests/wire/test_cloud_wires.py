"""The formats of Google and AWS: what is written can be read again, and a stream reads as its whole reply does."""

import json
from contextlib import suppress

import cloud_replies
import pytest
from cloud_rules import against_service_model, converse_shapes
from google.genai import types
from google.genai.interactions import Interaction
from hypothesis import given
from hypothesis import strategies as st
from media_files import image, pdf
from vendor_replies import Says

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers import prices
from snapgold.providers.responses import as_reply
from snapgold.records import Attachment, Citation, Message, Output, Request, Step, Tool, ToolCall, Usage
from snapgold.wire import anthropic, bedrock, formats, gemini, gemini_interactions

WIRES = {"gemini": gemini, "interactions": gemini_interactions, "bedrock": bedrock, "claude": anthropic}
every_api = pytest.mark.parametrize("api", WIRES)
SAYS = Says("Let me look: é.", [("find", {"orderId": 41}), ("pay", {})], thinking="hm")
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "integer"}}}


def body_of(api, says=SAYS):
    return getattr(cloud_replies, api)(says, 0)


def stream_of(api, says=SAYS):
    content, _ = cloud_replies.streamed(api, "/model/m", body_of(api, says))
    return content if isinstance(content, bytes) else content.encode()


@every_api
def test_a_reply_is_known_and_read_the_same_whole_or_streamed(api):
    reply = as_reply(body_of(api))
    assert reply.output == Output(SAYS.text, (ToolCall("find", {"orderId": 41}), ToolCall("pay")))
    assert (reply.usage, reply.cut_off) == (Usage(10, 5), "")
    assert formats.read_response(WIRES[api], stream_of(api)) == reply


@every_api
def test_a_stream_that_breaks_off_anywhere_is_never_taken_for_a_shorter_answer(api):
    whole = stream_of(api, Says("Refunds take five days."))
    for end in range(0, len(whole), 7):
        with suppress(ProviderError):
            reply = formats.read_response(WIRES[api], whole[:end])
            assert reply.cut_off or reply.output.text == "Refunds take five days."


@pytest.mark.parametrize("wire", [bedrock, anthropic])
def test_an_exception_inside_a_stream_of_bedrock_is_an_error(wire):
    frame = cloud_replies.frame("throttlingException", {"message": "Slow down"}, kind="exception")
    with pytest.raises(ProviderError, match="Slow down"):
        formats.read_response(wire, frame)


def test_the_objects_of_the_sdks_are_replies_and_a_users_own_steps_are_not():
    assert as_reply(Interaction.model_validate(body_of("interactions"))).output.text == SAYS.text
    assert as_reply({**body_of("bedrock"), "ResponseMetadata": {"RequestId": "1"}}).output.text == SAYS.text
    own = {"status": "done", "steps": [{"type": "thought", "text": "hm"}]}
    assert json.loads(as_reply(own).output.text) == own


@pytest.mark.parametrize("wire", [gemini, bedrock])
def test_a_request_reads_back_as_it_was_written(wire):
    files = (Attachment.of(image(), "image/png"), Attachment.of(pdf(), "application/pdf"))
    turns = (Message("user", "Whose?", attachments=files), Message("assistant", "", (ToolCall("find", {"a_b": 1}),)))
    request = Request(turns, "Be brief", (Tool("find", SCHEMA, "Finds."),), SCHEMA)
    body = wire.encode_request(request, {})
    assert formats.format_of_request(body) is wire
    assert wire.decode_request(body).request == request


def test_an_interaction_is_asked_with_text_content_or_steps():
    tool = {"type": "function", "name": "find", "parameters": SCHEMA}
    body = {"model": "m", "system_instruction": "Be brief", "tools": [tool, {"type": "google_search"}]}
    body["response_format"] = {"type": "text", "mime_type": "application/json", "schema": SCHEMA}
    text = {"type": "text", "text": "Hi"}
    for given_input in ("Hi", text, [text], [{"type": "user_input", "content": [text]}]):
        assert formats.format_of_request(body | {"input": given_input}) is gemini_interactions
        sent = gemini_interactions.decode_request(body | {"input": given_input})
        assert sent.request == Request((Message("user", "Hi"),), "Be brief", (Tool("find", SCHEMA),), SCHEMA)
        assert (sent.model, sent.params) == ("m", {"tools": [{"type": "google_search"}]})
    results = [{"type": "function_result", "call_id": f"call_thought_0_{at}", "result": f"r{at}"} for at in (1, 0)]
    sent = gemini_interactions.decode_request({"input": [*body_of("interactions")["steps"], *results]})
    assert [(turn.content, len(turn.tool_calls)) for turn in sent.request.messages] == [
        (SAYS.text, 2),
        ("r0", 0),
        ("r1", 0),
    ]


@pytest.mark.parametrize("reason", ["MODEL_ARMOR", "IMAGE_SAFETY", "RECITATION", "ESCALATION", "SAFETY"])
def test_geminis_filters_are_refusals(reason):
    assert reason in types.FinishReason.__members__
    reply = as_reply(body_of("gemini", Says(stop=reason)))
    assert (reply.output.refusal, reply.cut_off) == (True, "")


def test_a_guardrails_message_is_a_refusal_and_a_malformed_call_is_no_answer():
    blocked = as_reply(body_of("bedrock", Says("Sorry, not here.", stop="guardrail_intervened")))
    assert (blocked.output, blocked.cut_off) == (Output("Sorry, not here.", refusal=True), "")
    assert "malformed" in as_reply(body_of("bedrock", Says("I", stop="malformed_tool_use"))).cut_off


def test_what_google_runs_itself_becomes_steps_and_citations():
    parts = [
        types.Part(text="I will add."),
        types.Part(executable_code={"code": "print(2 + 2)", "language": "PYTHON"}),
        types.Part(code_execution_result={"outcome": "OUTCOME_OK", "output": "4"}),
        types.Part(file_data={"file_uri": "gs://a/b"}),
        types.Part(text="It is 4.", thought_signature=b"s"),
    ]
    grounding = {
        "web_search_queries": ["2+2"],
        "grounding_chunks": [{"web": {"title": "sums.example", "uri": "https://redirect.example/1"}}],
        "grounding_supports": [{"segment": {"text": "It is 4."}, "grounding_chunk_indices": [0]}],
    }
    candidate = types.Candidate(content={"parts": parts}, grounding_metadata=grounding, finish_reason="STOP")
    reply = as_reply(types.GenerateContentResponse(candidates=[candidate], usage_metadata={"prompt_token_count": 1}))
    assert reply.output.steps == (
        Step("", (ToolCall("google_search", {"queries": ["2+2"]}),)),
        Step("I will add.", (ToolCall("code_execution", {"code": "print(2 + 2)"}, "4"),)),
        Step("", (ToolCall("file_data", {"file_uri": "gs://a/b"}),)),
    )
    assert (reply.output.text, reply.output.citations) == ("It is 4.", (Citation("It is 4.", "sums.example"),))
    assert reply.usage.web_searches == 1


def test_the_tools_of_an_interaction_become_steps_and_citations():
    cited = {"type": "url_citation", "title": "shop.example", "start_index": 4, "end_index": 9}
    steps = [
        {"type": "mcp_server_tool_call", "id": "1", "name": "shell", "server_name": "s", "arguments": {"run": "ls"}},
        {"type": "mcp_server_tool_result", "call_id": "1", "result": "a.txt"},
        {"type": "model_output", "content": [{"type": "text", "text": "Sí a.txt", "annotations": [cited]}]},
    ]
    output = as_reply(Interaction.model_validate(body_of("interactions", Says()) | {"steps": steps})).output
    assert output.steps == (Step("", (ToolCall("shell", {"run": "ls"}, "a.txt"),)),)
    assert output.citations == (Citation("a.txt", "shop.example"),)


def test_what_bedrock_runs_itself_becomes_steps_and_citations():
    page = {"location": {"documentPage": {"documentIndex": 1}}}
    body = body_of("bedrock", Says("x"))
    body["output"]["message"]["content"] = [
        {"toolUse": {"toolUseId": "1", "name": "nova_grounding", "input": {"query": "q"}, "type": "server_tool_use"}},
        {"toolResult": {"toolUseId": "1", "content": [{"text": "found"}], "status": "success"}},
        {"image": {"format": "png", "source": {"bytes": "AAAA"}}},
        {"citationsContent": {"content": [{"text": "It is 4."}], "citations": [page]}},
    ]
    assert not list(against_service_model(body, converse_shapes()[1]))
    output = as_reply(body).output
    assert output.all_calls == (
        ToolCall("nova_grounding", {"query": "q"}, "found"),
        ToolCall("image", {"format": "png"}),
    )
    assert (output.text, output.tool_calls, output.citations) == ("It is 4.", (), (Citation("It is 4.", "document 2"),))


def dollars(api, model, seller=None, **usage):
    reply = as_reply(body_of(api, Says("Hi", tokens=(1000, 1000), usage=usage)))
    return prices.cost(reply.usage, (model,), {}, seller)


def test_geminis_tool_use_tokens_are_paid_for_and_a_tier_has_its_own_price_or_none():
    model = "gemini-3.8-flash"
    plain = dollars("gemini", model)
    assert dollars("gemini", model, tool_use_prompt_token_count=1000) > plain
    assert dollars("gemini", model, service_tier="standard", traffic_type="ON_DEMAND") == plain
    for tier in ({"service_tier": "priority"}, {"traffic_type": "ON_DEMAND_PRIORITY"}):
        assert dollars("gemini", model, **tier) in (None, pytest.approx(plain * 1.8))


def test_claudes_compaction_and_region_are_paid_for_and_an_advisors_price_is_unknown():
    model, counts = "claude-haiku-5-5", {"input_tokens": 1000, "output_tokens": 1000}
    plain = dollars("claude", model, inference_geo="global", iterations=[{"type": "message", **counts}])
    assert plain == dollars("claude", model)
    assert dollars("claude", model, iterations=[{"type": "compaction", **counts}]) == pytest.approx(plain * 2)
    assert dollars("claude", model, iterations=[{"type": "advisor_message", **counts}]) is None
    assert dollars("claude", model, inference_geo="us") == pytest.approx(plain * 1.1)
    assert dollars("claude", model, inference_geo="mars") is None
    on_vertex = prices.Seller("https://aiplatform.googleapis.com", is_regional=True)
    assert dollars("claude", model, on_vertex) == pytest.approx(plain * 1.1)


def test_bedrocks_ids_have_bedrocks_prices_and_its_cached_tokens_are_counted():
    anywhere = dollars("bedrock", "global.anthropic.claude-haiku-5-5")
    assert dollars("bedrock", "us.anthropic.claude-haiku-5-5") == pytest.approx(anywhere * 1.1)
    assert dollars("bedrock", "global.anthropic.claude-haiku-5-5", cacheReadInputTokens=1000) > anywhere
    assert dollars("bedrock", "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a") is None


NAMES = """output message role content text toolUse toolResult name input json image format source bytes citations
citationsContent location candidates parts functionCall executableCode groundingMetadata steps status type annotations
event_type step delta index interaction contentBlockDelta contentBlockStart start messages toolConfig tools"""
KEYS = st.sampled_from(NAMES.split())
WORDS = st.sampled_from(["text", "model_output", "function_call", "x_call", "step.start", "step.delta", "\ud800"])
LOOSE = st.recursive(
    st.none() | st.integers(-1, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@given(st.lists(st.dictionaries(KEYS, LOOSE, max_size=3), max_size=3))
def test_any_body_is_read_or_refused_in_words(items):
    turn = {"role": "assistant", "content": items, "parts": items}
    body = {"output": {"message": turn}, "candidates": [{"content": turn}], "status": "completed", "steps": items}
    body |= {"messages": [turn], "contents": [turn], "input": items}
    for wire in (gemini, gemini_interactions, bedrock):
        with suppress(ProviderError):
            assert isinstance(wire.decode_response(body).output.text, str)
        with suppress(ProviderError):
            assert isinstance(wire.decode_response(wire.join_stream(items)).output.text, str)
        with suppress(SnapgoldError):
            assert all(isinstance(each.content, str) for each in wire.decode_request(body).request.messages)
