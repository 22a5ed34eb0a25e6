"""What Google and AWS refuse: what google-genai's types and botocore's service model forbid, and their rules."""

import base64
import json
import re
from functools import cache

from vendor_rules import AFTER_THINKING, anthropic_schema, file_mismatch, refusal
from workspace import AWS_SECRET


def cloud_refusal(api, seen):
    """The status and the message for a request that the vendor would refuse, else None."""
    if "/model/" in seen.path and (why := _bad_signature(seen)):
        return 403, why
    if not seen.headers.keys() & {"x-goog-api-key", "authorization"} and "key=" not in seen.path:
        return 403, "Method doesn't allow unregistered callers."
    message = next(_RULES[api](seen.body), None)
    return (400, message) if message else None


def _bad_signature(seen):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    given = seen.headers.get("authorization", "")
    if given.startswith("Bearer "):
        return None
    match = re.fullmatch(
        r"AWS4-HMAC-SHA256 Credential=(\w+)/\d+/(.+)/bedrock/.*SignedHeaders=(.+), ?Signature=(.+)", given
    )
    if not match:
        return "Missing Authentication Token"
    key_id, region, names, signature = match.groups()
    signed = {name: seen.headers.get(name, "") for name in names.split(";")}
    request = AWSRequest(seen.method, f"http://{seen.headers['host']}{seen.path}", signed, seen.content)
    request.context["timestamp"] = seen.headers["x-amz-date"]
    signer = SigV4Auth(Credentials(key_id, AWS_SECRET), "bedrock", region)
    canonical = signer.canonical_request(request)
    if signer.signature(signer.string_to_sign(request, canonical), request) == signature:
        return None
    return f"The request signature we calculated does not match. The Canonical String should have been '{canonical}'"


def _invalid(kind, value):
    import pydantic

    try:
        pydantic.TypeAdapter(kind).validate_json(json.dumps(value))
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        yield f"Invalid JSON payload received at {'.'.join(map(str, first['loc']))}: {first['msg']}"


def _gemini(body):
    from google.genai import types

    kinds = {
        "contents": list[types.Content],
        "systemInstruction": types.Content,
        "tools": list[types.Tool],
        "toolConfig": types.ToolConfig,
        "generationConfig": types.GenerationConfig,
        "safetySettings": list[types.SafetySetting],
        "serviceTier": types.ServiceTier,
        "labels": dict[str, str],
        "cachedContent": str,
        "continuationToken": str,
    }
    for key, value in body.items():
        # The API takes either spelling.
        name = re.sub("_([a-z])", lambda match: match[1].upper(), key)
        yield from _invalid(kinds[name], value) if name in kinds else [f'Unknown name "{key}": Cannot find field.']
    asked = []
    for turn in (types.Content.model_validate_json(json.dumps(each)) for each in body["contents"]):
        if turn.role not in ("user", "model", None) or not turn.parts:
            yield "Please use a valid role, and give each content a part."
        results = [part.function_response for part in turn.parts if part.function_response]
        if [result.name for result in results] != [call.name for call in asked]:
            yield "The function response parts must match the function call parts of the turn before."
        calls = [part for part in turn.parts if part.function_call]
        asked = [part.function_call for part in calls]
        if any(AFTER_THINKING in (call.id or "") for call in asked) and calls[0].thought_signature != b"signed":
            yield "Function call is missing a thought_signature in functionCall parts."
        for part in (*turn.parts, *(inner for result in results for inner in result.parts or ())):
            if blob := part.inline_data:
                yield from file_mismatch(blob.mime_type, base64.b64encode(blob.data))
    config = body.get("generationConfig", {})
    if "responseJsonSchema" in config and config.get("responseMimeType") != "application/json":
        yield "response_json_schema needs the response_mime_type application/json."
    if re.search(r'"\$ref": "[^"]*", "[^$]|, "\$ref"', json.dumps(config.get("responseJsonSchema"))):
        yield "A schema with $ref may have no other properties."


def _interactions(body):
    from google.genai._gaos.types.interactions.createmodelinteraction import CreateModelInteraction

    yield from (f'Unknown name "{key}"' for key in body if key not in CreateModelInteraction.model_fields)
    yield from _invalid(CreateModelInteraction, body)


@cache
def converse_shapes():
    import botocore.session

    operation = botocore.session.get_session().get_service_model("bedrock-runtime").operation_model("Converse")
    return operation.input_shape, operation.output_shape


def against_service_model(value, shape):
    from botocore.validate import ParamValidator

    if (report := ParamValidator().validate(value, shape)).has_errors():
        yield report.generate_report()
    yield from _unchecked_by_botocore(value, shape)


def _unchecked_by_botocore(value, shape):
    """botocore leaves choices, patterns and upper bounds to the server."""
    if shape.type_name == "structure" and not shape.is_document_type:
        for key, item in value.items():
            yield from _unchecked_by_botocore(item, shape.members[key])
    elif shape.type_name == "list":
        for item in value:
            yield from _unchecked_by_botocore(item, shape.member)
    elif shape.type_name == "string":
        if (shape.enum and value not in shape.enum) or not re.fullmatch(shape.metadata.get("pattern", "(?s).*"), value):
            yield f"Value '{value}' failed to satisfy the constraint of {shape.name}"
    elif shape.type_name in ("integer", "float") and value > shape.metadata.get("max", value):
        yield f"Value '{value}' failed to satisfy the constraint of {shape.name}"


def _bedrock(body):
    yield from against_service_model({**body, "modelId": "vendor.model"}, converse_shapes()[0])
    asked, names = [], []
    for at, turn in enumerate(body["messages"]):
        if turn["role"] != ("assistant" if at % 2 else "user") or not turn["content"]:
            yield "A conversation must start with a user message and alternate, and each message needs content."
        by_kind = {
            kind: [block[kind] for block in turn["content"] if kind in block] for kind in ("toolUse", "toolResult")
        }
        if sorted(asked) != sorted(result["toolUseId"] for result in by_kind["toolResult"]):
            yield f"Expected toolResult blocks at messages.{at}.content for the following Ids: {asked}"
        asked = [use["toolUseId"] for use in by_kind["toolUse"]]
        if asked and "toolConfig" not in body:
            yield "The toolConfig field must be defined when using toolUse and toolResult content blocks."
        if any(AFTER_THINKING in call_id for call_id in asked) and "reasoningContent" not in turn["content"][0]:
            yield f"messages.{at}.content.0.type: Expected `thinking` or `redacted_thinking`"
        for block in (*turn["content"], *(inner for result in by_kind["toolResult"] for inner in result["content"])):
            if not block.get("text", "x").strip():
                yield f"The text field in the ContentBlock object at messages.{at}.content is blank."
            if file := block.get("image"):
                yield from file_mismatch(f"image/{file['format']}", file["source"]["bytes"])
            if file := block.get("document"):
                yield from file_mismatch(f"application/{file['format']}", file["source"]["bytes"])
                names.append(file["name"])
        if any("document" in block for block in turn["content"]) and all("text" not in b for b in turn["content"]):
            yield "A text block must be included when using documents."
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[\w ()\[\]-]+", name) for name in names):
        yield "Each document needs a name of its own, made of letters, digits, spaces, hyphens and brackets."
    for tool in body.get("toolConfig", {}).get("tools", ()):
        if tool.get("toolSpec", {}).get("strict"):
            yield from anthropic_schema(tool["toolSpec"]["inputSchema"]["json"])
    if text_format := body.get("outputConfig", {}).get("textFormat"):
        yield from anthropic_schema(json.loads(text_format["structure"]["jsonSchema"]["schema"]))


def _claude_on_a_cloud(body):
    if "model" in body or "anthropic_version" not in body:
        yield "The body needs `anthropic_version`, and the model belongs in the URL."
    own = {key: value for key, value in body.items() if key not in ("anthropic_version", "anthropic_beta")}
    yield refusal("anthropic", {**own, "model": "in-the-url"})


_RULES = {"gemini": _gemini, "interactions": _interactions, "bedrock": _bedrock, "claude": _claude_on_a_cloud}
