"""The JSON of generateContent, with its keys in snake case."""

from typing import Any

from snapgold.wire.replies import Tokens
from snapgold.wire.turns import Wire


class Blob(Wire):
    mime_type: str | None = None
    data: str | None = None


class Function(Wire):
    """A call, with `args`, or its result, with `response`."""

    name: str
    id: str | None = None
    args: Any = None
    response: Any = None


class Code(Wire):
    id: str | None = None
    code: str | None = None
    output: str | None = None


class BuiltIn(Wire):
    id: str | None = None
    tool_name: str | None = None
    tool_type: str | None = None
    args: Any = None
    response: Any = None


class Part(Wire):
    text: str | None = None
    thought: bool | None = None
    inline_data: Blob | None = None
    function_call: Function | None = None
    function_response: Function | None = None
    # These four are of the tools that Google runs.
    executable_code: Code | None = None
    code_execution_result: Code | None = None
    tool_call: BuiltIn | None = None
    tool_response: BuiltIn | None = None


class WireTurn(Wire):
    role: str | None = None
    parts: list[Any] | None = None


class Declaration(Wire):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    parameters_json_schema: dict[str, Any] | None = None


class WireTool(Wire):
    function_declarations: list[Declaration]


class RequestBody(Wire):
    contents: list[Any]
    model: str = ""
    system_instruction: WireTurn | None = None
    tools: list[Any] | None = None
    generation_config: dict[str, Any] | None = None


class Candidate(Wire):
    content: WireTurn | None = None
    finish_reason: str | None = None
    grounding_metadata: Any = None


class Source(Wire):
    title: str | None = None
    uri: str | None = None


class Support(Wire):
    segment: Part | None = None
    grounding_chunk_indices: list[int] | None = None


class Grounding(Wire):
    web_search_queries: list[str] | None = None
    grounding_chunks: list[dict[str, Source | None]] | None = None
    grounding_supports: list[Support] | None = None


class Feedback(Wire):
    block_reason: str | None = None


class WireUsage(Wire):
    prompt_token_count: Tokens = 0
    candidates_token_count: Tokens = 0
    thoughts_token_count: Tokens = 0
    cached_content_token_count: Tokens = 0
    tool_use_prompt_token_count: Tokens = 0
    # Google's own API has the first, and Vertex the second.
    service_tier: str | None = None
    traffic_type: str | None = None


class ResponseBody(Wire):
    candidates: list[Candidate] | None = None
    prompt_feedback: Feedback | None = None
    model_version: Any = None
    usage_metadata: Any = None
