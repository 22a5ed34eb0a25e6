"""The JSON objects of OpenAI's chat completions, with the variations that compatible servers add."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, field

from snapgold.wire.replies import Tokens
from snapgold.wire.turns import Wire


class ImageUrl(Wire):
    url: str


class File(Wire):
    filename: str | None = None
    file_data: str | None = None


class Part(Wire):
    type: str
    text: Any = None
    refusal: str | None = None
    image_url: ImageUrl | str | None = None
    file: File | None = None


class Function(Wire):
    name: str | None = None
    arguments: Any = None
    # What a call of a custom tool has instead of arguments.
    input: Any = None


class WireCall(Function):
    """OpenAI nests the name and arguments. Suites and recordings write them flat."""

    id: Any = None
    type: str | None = None
    function: Function | None = None
    custom: Function | None = None


class WireTurn(Wire):
    role: str = ""
    content: Any = UNSET
    refusal: Any = None
    tool_calls: list[Any] | None = None
    function_call: Function | None = None
    tool_call_id: Any = None
    annotations: Any = None


class Definition(Wire):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class WireTool(Wire):
    type: str
    function: Definition


class JsonSchema(Wire):
    name: str = ""
    schema: dict[str, Any] | None = None
    strict: bool | None = None


class ResponseFormat(Wire):
    type: str
    json_schema: JsonSchema


class RequestBody(Wire):
    messages: list[Any]
    model: str = ""
    tools: list[Any] | None = None


class InputDetails(Wire):
    cached_tokens: Tokens = 0
    cache_write_tokens: Tokens = 0


class WireUsage(Wire):
    prompt_tokens: Tokens = 0
    completion_tokens: Tokens = 0
    total_tokens: Tokens = 0
    prompt_tokens_details: InputDetails | None = None


class Charge(Wire):
    """OpenRouter adds to the usage what it charged, in dollars."""

    cost: Annotated[float, msgspec.Meta(ge=0, le=1e6)]
    # With the user's own vendor key, `cost` is only OpenRouter's fee.
    is_byok: bool | None = None


class Choice(Wire):
    message: WireTurn
    finish_reason: str | None = None


class ResponseBody(Wire):
    choices: Annotated[list[Choice], msgspec.Meta(min_length=1)]
    model: Any = None
    usage: Any = None
    service_tier: str | None = None


class CallDelta(WireCall):
    index: int | None = None


class Delta(Wire):
    content: str | list[Any] | None = None
    refusal: str | None = None
    tool_calls: list[CallDelta] | None = None
    annotations: list[Any] | None = None


class ChoiceDelta(Wire):
    index: int = 0
    delta: Delta | None = None
    finish_reason: str | None = None


class Chunk(Wire):
    choices: list[ChoiceDelta] | None = field(default_factory=list)
    error: Any = None
