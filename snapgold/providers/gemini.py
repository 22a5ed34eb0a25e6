"""Gemini through generateContent, on Google's own API or on Vertex.

Calls go straight through httpx2, so Google's own API needs no further package.
"""

import re
import time
from typing import Any
from urllib.parse import quote

from snapgold.errors import SnapgoldError
from snapgold.providers import common_params, google_cloud, http, media_sizes
from snapgold.providers.base import Call, Target
from snapgold.providers.common_params import given_only
from snapgold.providers.hosted import HostedProvider, check_objects, first_set
from snapgold.providers.prices import Seller
from snapgold.text import to_json
from snapgold.wire import gemini, schemas
from snapgold.wire.replies import parse_body
from snapgold.wire.turns import without

# These stand at the top of a request. All other params belong to its `generation_config`, as in the SDK's `config`.
_TOP_LEVEL = (
    *("safety_settings", "tools", "tool_config", "labels", "cached_content", "cache_control", "service_tier"),
    *("store", "model_armor_config"),
)
_NOT_PARAMS = {"contents": "messages", "system_instruction": "system"}
_VERSION_AT_THE_END = re.compile(r"/v\d\w*$")


class GeminiServer(HostedProvider):
    wire = gemini
    media_limits = media_sizes.GEMINI

    def path_of(self, collection: str) -> str:
        """Google's SDK takes a base URL without the API's version, and others take one with it."""
        version = "" if _VERSION_AT_THE_END.search(self.url.path) else "v1/"
        model = quote(self.target.argument.removeprefix("models/"), safe="@")
        return f"{version}{collection}/{model}:generateContent"

    @classmethod
    def check_params(cls, params: dict[str, Any]) -> None:
        super().check_params(params)
        in_one_spelling = gemini.respelled(params)
        check_objects(in_one_spelling, ("generation_config", "tool_config", "thinking_config"))
        for key, owner in _NOT_PARAMS.items():
            if key in in_one_spelling:
                raise SnapgoldError(f"`params` cannot set `{key}`. Use `{owner}`.")
        if _in_geminis_words(params).get("generation_config", {}).get("candidate_count", 1) != 1:
            raise SnapgoldError("`params` cannot set `candidate_count`: one output is judged a call. Use `samples`.")

    def most_output_tokens(self, params: dict[str, Any]) -> int | None:
        return super().most_output_tokens(_in_geminis_words(params))

    def body(self, call: Call) -> dict[str, Any]:
        request = schemas.narrowed(call.request, schemas.for_gemini, every_tool=True)
        return {**gemini.encode_request(request, _in_geminis_words(call.params)), **call.params.get("extra_body", {})}

    def send(self, body: dict[str, Any], extra_headers: dict[str, str], timeout: float) -> bytes:
        """A long reply comes in parts, each with a token to ask for the next. Google's SDK follows those too."""
        deadline, parts = time.monotonic() + timeout, []
        content = super().send(body, extra_headers, timeout)
        while b'"CONTINUATION"' in content and (token := gemini.continuation_token(part := parse_body(content))):
            if (left := deadline - time.monotonic()) <= 0:
                raise http.timed_out(timeout)
            parts.append(part)
            content = super().send({**body, "continuationToken": token}, extra_headers, left)
        return to_json(gemini.join_parts([*parts, parse_body(content)])).encode() if parts else content


class GeminiProvider(GeminiServer):
    vendor_url = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.path = self.path_of("models")
        # Where both are set, Google's SDK takes this one.
        variable = "GOOGLE_API_KEY" if first_set("GOOGLE_API_KEY") else "GEMINI_API_KEY"
        key = self.read_key(variable, required=True)
        self.connect(self.key_headers(key) if target.api_key_header or not key else {"x-goog-api-key": key})


class GeminiOnVertex(GeminiServer):
    url_variable = "GOOGLE_VERTEX_BASE_URL"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        account = google_cloud.account(self)
        self.path = self.path_of(f"projects/{account.project}/locations/{account.location}/publishers/google/models")
        self.connect(self.key_headers(account.token), account.auth())

    @classmethod
    def default_address(cls) -> str:
        return google_cloud.address()

    @classmethod
    def seller(cls, target: Target) -> Seller:
        return google_cloud.seller()


def _in_geminis_words(given: dict[str, Any]) -> dict[str, Any]:
    common = common_params.read(given)
    others = gemini.respelled(common.others)
    params = {key: others[key] for key in _TOP_LEVEL if key in others}
    config = given_only(
        max_output_tokens=common.max_tokens,
        stop_sequences=common.stop,
        thinking_config=given_only(thinking_level=common.effort),
    )
    config |= without(others, *_TOP_LEVEL, "generation_config") | others.get("generation_config", {})
    # OpenAI's `response_format` has a `type`, and Gemini's own has none.
    match config.pop("response_format", None):
        case {"json_schema": {"schema": schema}}:
            config |= {"response_mime_type": "application/json", "response_json_schema": schema}
        case {"type": kind}:
            config["response_mime_type"] = "text/plain" if kind == "text" else "application/json"
        case own:
            config |= given_only(response_format=own)
    if common.tool_mode:
        choice = given_only(mode=common.tool_mode.upper(), allowed_function_names=common.tool and [common.tool])
        params["tool_config"] = {"function_calling_config": choice, **params.get("tool_config", {})}
    return params | given_only(generation_config=config)
