"""The JSON of Converse."""

from typing import Any

import msgspec

from snapgold.wire.replies import Tokens
from snapgold.wire.turns import Wire


class Shape(Wire, rename="camel"):
    pass


class File(Shape):
    format: str
    source: dict[str, Any]


class ToolUse(Shape):
    name: str
    tool_use_id: str | None = None
    input: Any = None
    type: str | None = None


class ToolResult(Shape):
    tool_use_id: str | None = None
    content: list[Any] = msgspec.field(default_factory=list)
    status: str | None = None


class Cited(Shape):
    content: list[Any] = msgspec.field(default_factory=list)
    citations: list[Any] = msgspec.field(default_factory=list)


class Block(Shape):
    text: str | None = None
    json: Any = msgspec.UNSET
    image: File | None = None
    document: File | None = None
    tool_use: ToolUse | None = None
    tool_result: ToolResult | None = None
    citations_content: Cited | None = None
    guard_content: dict[str, Any] | None = None
    reasoning_content: Any = None
    cache_point: Any = None


class WireTurn(Shape):
    role: str
    content: list[Any]


class ToolSpec(Shape):
    name: str
    input_schema: dict[str, Any]
    description: str | None = None
    strict: bool | None = None


class WireTool(Shape):
    tool_spec: ToolSpec


class RequestBody(Shape):
    messages: list[Any] = msgspec.field(default_factory=list)
    model_id: str = ""
    system: list[Any] | None = None
    tool_config: dict[str, Any] | None = None
    output_config: dict[str, Any] | None = None


class CacheWrite(Shape):
    ttl: str
    input_tokens: Tokens = 0


class WireUsage(Shape):
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cache_read_input_tokens: Tokens = 0
    cache_write_input_tokens: Tokens = 0
    cache_details: list[CacheWrite] | None = None


class WireOutput(Shape):
    message: WireTurn


class ResponseBody(Shape):
    output: WireOutput
    stop_reason: str | None = None
    usage: Any = None


class BlockEvent(Shape):
    content_block_index: int = 0
    start: dict[str, Any] = msgspec.field(default_factory=dict)
    delta: dict[str, Any] = msgspec.field(default_factory=dict)
