"""The Messages API.

Calls go straight through httpx2, because importing the SDK takes over a second and each call through it three times
the processor time. The SDK is loaded for what only it knows: profiles and federation, schemas and batches.
"""

import inspect
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers import headers, http, media_sizes
from snapgold.providers.base import Call, Target, thinking_budget
from snapgold.providers.hosted import HostedProvider, body_params, first_set
from snapgold.records import Request
from snapgold.wire import anthropic as messages_api
from snapgold.wire import schemas

API_VERSION = "2026-10-21"
# The API requires a limit. This much is left for the answer, after any thinking budget.
_DEFAULT_MAX_TOKENS = 4096
_SIGN_IN_VARIABLES = ("ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID")


class MessagesServer(HostedProvider):
    wire = messages_api
    headers_variable = "ANTHROPIC_CUSTOM_HEADERS"

    @classmethod
    def check_request(cls, request: Request) -> None:
        super().check_request(request)
        _with_accepted_schemas(request)

    def most_output_tokens(self, params: dict[str, Any]) -> int | None:
        return super().most_output_tokens(params) or _DEFAULT_MAX_TOKENS + thinking_budget(params)

    def body(self, call: Call) -> dict[str, Any]:
        params = {"max_tokens": self.most_output_tokens(call.params), **body_params(call.params)}
        request = _with_accepted_schemas(call.request)
        return messages_api.encode_request(request, self.target.argument, params, call.cache_system)

    def new_sdk_client(self, kind: Any, **options: Any) -> Any:
        import anthropic
        import httpx2

        from snapgold.providers.endpoint import new_client, proxy_errors, trusted_certificates

        if "open_telemetry" in inspect.signature(kind).parameters:
            options["open_telemetry"] = False
        # The SDK's own client fails on an IPv6 range in NO_PROXY, and takes the key along wherever it is redirected.
        if issubclass(anthropic.DefaultHttpxClient, httpx2.Client):
            client = new_client(trusted_certificates(), follow_redirects=self.is_vendor)
            return kind(max_retries=0, http_client=client, **options)
        # Older releases take only a client of their own HTTP library.
        with proxy_errors():
            older = anthropic.DefaultHttpxClient(follow_redirects=self.is_vendor)
        return kind(max_retries=0, http_client=older, **options)

    def with_headers(self, client: Any, more: Mapping[str, Any], replaced: tuple[str, ...] = ()) -> Any:
        """A copy that sends this provider's headers. The SDK would send the environment's to any server."""
        # The oldest releases do not export it from the top.
        from anthropic._types import Omit

        unwanted = (*headers.from_variable(self.headers_variable), *replaced)
        wanted: dict[str, Any] = {**dict.fromkeys(unwanted, Omit()), **self.headers, **more}
        # The SDK tells headers apart by their spelling, so each is replaced under the name that the SDK has for it.
        spelling = {name.lower(): name for name in client.default_headers}
        return client.with_options(default_headers={spelling.get(name, name): wanted[name] for name in wanted})


class AnthropicProvider(MessagesServer):
    path = messages_api.PATH
    vendor_url = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    other_key_header = "x-api-key"
    media_limits = media_sizes.ANTHROPIC

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        version = {"anthropic-version": API_VERSION}
        uses_no_key = not (target.base_url or target.api_key_env or first_set("ANTHROPIC_API_KEY"))
        self._key: str | None = None
        if uses_no_key and first_set("ANTHROPIC_AUTH_TOKEN"):
            self._key = self.read_key("ANTHROPIC_AUTH_TOKEN", required=True)
            self.connect({**version, "authorization": f"Bearer {self._key}"})
        elif uses_no_key and first_set(*_SIGN_IN_VARIABLES):
            self._sign_in(version)
        else:
            self._key = self.read_key("ANTHROPIC_API_KEY", required=True)
            self.connect(version | self.key_headers(self._key))

    def _sign_in(self, version: dict[str, str]) -> None:
        """The SDK fetches and renews the short-lived tokens of a profile or of workload identity federation."""
        import anthropic
        import httpx2

        try:
            client = self.new_sdk_client(anthropic.Anthropic)
        except (anthropic.AnthropicError, ValueError, OSError) as error:
            raise SnapgoldError(f"cannot sign in to Anthropic: {error}") from None
        if not isinstance(client.custom_auth, httpx2.Auth):
            raise SnapgoldError(
                f"anthropic {anthropic.__version__} cannot sign in with what {' or '.join(_SIGN_IN_VARIABLES)} names. "
                "Complete those settings, upgrade that package, or set ANTHROPIC_API_KEY."
            )
        # A profile may name the server and a workspace.
        self.url = httpx2.URL(str(client.base_url))
        own = {name.lower(): value for name, value in client.default_headers.items() if isinstance(value, str)}
        self.connect({name: own[name] for name in own if name.startswith("anthropic-")} | version, client.custom_auth)

    def sdk_client(self, extra_headers: Mapping[str, str]) -> Any:
        """A client that goes to the same server with the same headers, and never retries."""
        import anthropic

        options: dict[str, Any] = {"default_query": dict(self.url.params)}
        if self._key is not None:
            options["api_key"] = self._key or "none"
        client = self.new_sdk_client(anthropic.Anthropic, base_url=str(self.url.copy_with(query=None)), **options)
        return self.with_headers(client, extra_headers, replaced=("authorization", "x-api-key"))


@contextmanager
def sdk_failures(timeout: float) -> Iterator[None]:
    """Turns the SDK's errors into a provider's."""
    import anthropic

    try:
        yield
    except ProviderError:
        raise
    except anthropic.APIStatusError as error:
        headers.remember_tokens(error.request.headers)
        raise http.failure(error.status_code, error.response.headers, error.response.content) from None
    except anthropic.APITimeoutError:
        raise http.timed_out(timeout) from None
    except anthropic.APIConnectionError as error:
        raise http.unreachable(error) from None
    # While a body streams in, errors come from whichever HTTP library this release of the SDK uses.
    except Exception as error:
        raise http.broke_off(error) from None


def _with_accepted_schemas(request: Request) -> Request:
    return schemas.narrowed(request, lambda schema: _accepted(json.dumps(schema)))


@lru_cache(maxsize=256)
def _accepted(schema_json: str) -> dict[str, Any]:
    """The schema with closed objects, and with the bounds that Anthropic refuses moved into descriptions."""
    import anthropic

    # The SDK's 0.x releases either lack the function or fail on ordinary schemas, such as one with two types.
    transform = schemas.structure_only if anthropic.__version__.startswith("0.") else anthropic.transform_schema
    try:
        return transform(schemas.spelled_out(json.loads(schema_json)))
    except (ValueError, TypeError, AttributeError) as error:
        raise SnapgoldError(
            f"Anthropic refuses it: {str(error).rstrip('.')}. Give every part of it a `type`."
        ) from None
