"""Claude on Bedrock and on Vertex. The anthropic SDK's clients know each cloud's paths, bodies and signatures."""

import time
from importlib.util import find_spec
from typing import Any

from snapgold import limits
from snapgold.errors import SnapgoldError
from snapgold.providers import aws, google_cloud, http, media_sizes
from snapgold.providers.anthropic import MessagesServer, sdk_failures
from snapgold.providers.base import Target
from snapgold.providers.hosted import missing_extra
from snapgold.providers.prices import Seller
from snapgold.wire.turns import without

_REQUIRED = ("model", "messages", "max_tokens")
_VERTEX_LOCATION, _VERTEX_PROJECT = "CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID"


class ClaudeOnCloud(MessagesServer):
    media_limits = media_sizes.CLAUDE_ON_CLOUDS
    _client: Any

    def open_client(self, kind: Any, **options: Any) -> None:
        self.headers = self.custom_headers
        self._client = self.with_headers(self.new_sdk_client(kind, base_url=str(self.url), **options), {})

    def send(self, body: dict[str, Any], extra_headers: dict[str, str], timeout: float) -> bytes:
        deadline, content = time.monotonic() + timeout, bytearray()
        create = self._client.messages.with_streaming_response.create(
            **{key: body[key] for key in _REQUIRED},
            # This way the SDK sends them as they are, whichever of them its release knows.
            extra_body=without(body, *_REQUIRED),
            extra_headers=extra_headers,
            timeout=timeout,
        )
        with sdk_failures(timeout), create as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > limits.REPLY_BYTES:
                    raise http.too_large()
                if time.monotonic() > deadline:
                    raise http.timed_out(timeout)
        return bytes(content)

    def close(self) -> None:
        self._client.close()


class ClaudeOnBedrock(ClaudeOnCloud):
    url_variable = "ANTHROPIC_BEDROCK_BASE_URL"

    def __init__(self, target: Target) -> None:
        import anthropic

        super().__init__(target)
        key = aws.api_key(self)
        if not (key or find_spec("boto3")):
            raise missing_extra("Bedrock", "bedrock")
        self.open_client(anthropic.AnthropicBedrock, aws_region=aws.region(self.url.host))
        if key and not hasattr(self._client, "api_key"):
            raise SnapgoldError(f"anthropic {anthropic.__version__} takes no Bedrock API key. Upgrade that package.")
        # The client has taken the environment's key, which is not meant for a provider with its own `base_url`.
        self._client.api_key = key or None

    @classmethod
    def default_address(cls) -> str:
        return aws.address()

    @classmethod
    def seller(cls, target: Target) -> Seller:
        """The model's id tells the price."""
        return Seller()


class ClaudeOnVertex(ClaudeOnCloud):
    url_variable = "ANTHROPIC_VERTEX_BASE_URL"

    def __init__(self, target: Target) -> None:
        import anthropic

        super().__init__(target)
        account = google_cloud.account(self, _VERTEX_LOCATION, _VERTEX_PROJECT)
        # With neither, the client would look for Google's credentials and send those.
        who = {"credentials": account.credentials} if account.credentials else {"access_token": account.token or "none"}
        self.open_client(anthropic.AnthropicVertex, region=account.location, project_id=account.project, **who)

    @classmethod
    def default_address(cls) -> str:
        return f"{google_cloud.address(_VERTEX_LOCATION)}/v1"

    @classmethod
    def seller(cls, target: Target) -> Seller:
        return google_cloud.seller(_VERTEX_LOCATION)
