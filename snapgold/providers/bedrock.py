"""Any model on Amazon Bedrock, through its Converse API."""

from typing import Any
from urllib.parse import quote

from snapgold.errors import SnapgoldError
from snapgold.providers import aws, common_params, media_sizes
from snapgold.providers.base import Call, Target
from snapgold.providers.common_params import given_only
from snapgold.providers.hosted import HostedProvider, check_objects
from snapgold.providers.prices import Seller
from snapgold.records import Reply, Request
from snapgold.wire import bedrock, schemas
from snapgold.wire.media import PDF
from snapgold.wire.turns import without

_CONFIGS = ("inferenceConfig", "toolConfig", "outputConfig", "additionalModelRequestFields")
# Converse's own keys. Any other param is the model's, and goes in `additionalModelRequestFields`.
_TOP_LEVEL = (
    *_CONFIGS,
    *("guardrailConfig", "promptVariables", "additionalModelResponseFieldPaths", "requestMetadata"),
    *("performanceConfig", "serviceTier", "projectIdentifier"),
)


class BedrockProvider(HostedProvider):
    wire = bedrock
    url_variable = aws.URL_VARIABLE
    media_limits = media_sizes.CONVERSE
    object_params = _CONFIGS

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.path = f"model/{quote(target.argument, safe='')}/converse"
        key = aws.api_key(self)
        self.connect(self.key_headers(key), None if key else aws.Signing(aws.region(self.url.host)))

    @classmethod
    def default_address(cls) -> str:
        return aws.address()

    @classmethod
    def seller(cls, target: Target) -> Seller:
        """The model's id tells the price."""
        return Seller()

    @classmethod
    def check_params(cls, params: dict[str, Any]) -> None:
        super().check_params(params)
        check_objects(params, _CONFIGS)
        _in_converse_words(params)

    @classmethod
    def check_request(cls, request: Request) -> None:
        super().check_request(request)
        if not request.tools and any(turn.tool_calls for turn in request.messages):
            raise SnapgoldError("Bedrock takes tool calls in `messages` only with their definitions. Add `tools`.")
        for turn in request.messages:
            if turn.role == "user" and not turn.content.strip() and PDF in (f.media_type for f in turn.attachments):
                raise SnapgoldError("Bedrock takes a PDF only with text beside it. Give the case an `input`.")

    def body(self, call: Call) -> dict[str, Any]:
        request = schemas.narrowed(call.request, lambda schema: schemas.structure_only(schemas.spelled_out(schema)))
        body = bedrock.encode_request(request, _in_converse_words(call.params), call.cache_system)
        return {**body, **call.params.get("extra_body", {})}

    def decode(self, answer: Any) -> Reply:
        reply = super().decode(answer)
        reply.model = reply.model or self.target.argument
        return reply


def _in_converse_words(given: dict[str, Any]) -> dict[str, Any]:
    common = common_params.read(given)
    others = common.others
    if common.tool_mode == "none":
        raise SnapgoldError("Bedrock has no `tool_choice: none`. Remove it, and the `tools` too.")
    choice = {"tool": {"name": common.tool}} if common.tool else common.tool_mode and {common.tool_mode: {}}
    renamed = {
        "inferenceConfig": given_only(
            maxTokens=common.max_tokens,
            temperature=others.get("temperature"),
            topP=others.get("top_p"),
            stopSequences=common.stop,
        ),
        "toolConfig": given_only(toolChoice=choice, tools=others.get("tools")),
        "outputConfig": given_only(effort=common.effort),
        "additionalModelRequestFields": without(others, *_TOP_LEVEL, "temperature", "top_p", "tools", "service_tier"),
    }
    params = given_only(serviceTier=given_only(type=others.get("service_tier")))
    params |= {key: others[key] for key in _TOP_LEVEL if key in others}
    return params | given_only(**{name: config | params.get(name, {}) for name, config in renamed.items()})
