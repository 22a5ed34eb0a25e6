"""What the providers that call a model over HTTP share."""

import os
from typing import TYPE_CHECKING, Any, ClassVar, Protocol
from urllib.parse import urlsplit

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers import headers, http, media_sizes
from snapgold.providers.base import Call, Provider, Target
from snapgold.providers.prices import Seller
from snapgold.records import Reply, Request, VerbatimTurn
from snapgold.wire.replies import parse_body
from snapgold.wire.turns import without

if TYPE_CHECKING:
    import httpx2

# Keys that `params` cannot set, and the setting that each belongs to.
_NOT_PARAMS = {
    "model": "provider",
    "messages": "messages",
    "input": "messages",
    "system": "system",
    "instructions": "system",
    "stream": "",
    "background": "",
}
# How a JSON Web Token starts.
_TOKEN_START = "eyJ"


class Replies(Protocol):
    """The part of a wire format that a call needs."""

    def decode_response(self, body: Any, /) -> Reply: ...

    def model_turn(self, body: Any) -> VerbatimTurn | None: ...


class HostedProvider(Provider):
    wire: Replies
    # Where a call is posted, from the base URL.
    path = ""
    vendor_url: ClassVar[str] = ""
    # The vendor's variables for another server, and for more headers.
    url_variable: ClassVar[str]
    headers_variable: ClassVar[str] = ""
    # Where compatible servers that take no bearer token expect the key.
    other_key_header: ClassVar[str] = ""
    media_limits: ClassVar[media_sizes.Limits]
    # The params that snapgold may add keys to.
    object_params: ClassVar[tuple[str, ...]] = ("output_config", "text")

    def __init__(self, target: Target) -> None:
        from snapgold.providers.endpoint import valid_url

        super().__init__(target)
        if (url := valid_url(self.address(target))) is None:
            # The address is not shown, since it may hold a key.
            source = "`base_url`" if target.base_url else self.url_variable
            raise SnapgoldError(
                f"{source} must start with http:// or https://, and have a valid host and port. Correct it."
            )
        # Portals show the address of the whole endpoint, and people paste that.
        self.url = url.copy_with(path=url.path.rstrip("/").removesuffix(f"/{self.path}"))
        # OpenAI also has regional hosts, such as eu.api.openai.com.
        self.is_vendor = f".{url.host}".endswith(f".{urlsplit(self.vendor_url).hostname}")
        # The environment's headers are meant for the environment's server, and may hold its secrets.
        self.custom_headers = {} if target.base_url else headers.from_variable(self.headers_variable)
        self.secrets += headers.values_of(self.custom_headers, secrets_only=True)
        self.secrets += [url.password, *headers.values_of(url.params, secrets_only=True)]

    @classmethod
    def address(cls, target: Target) -> str:
        return (target.base_url or "").strip() or first_set(cls.url_variable) or cls.default_address()

    @classmethod
    def default_address(cls) -> str:
        return cls.vendor_url

    @classmethod
    def seller(cls, target: Target) -> Seller:
        return Seller(cls.address(target), gets_a_key=bool(target.api_key_env or not target.base_url))

    def connect(self, own_headers: dict[str, str], auth: "httpx2.Auth | None" = None) -> None:
        from snapgold.providers.endpoint import Endpoint

        self.headers = own_headers | self.custom_headers
        self.endpoint = Endpoint(self.url, self.headers, auth)

    def key_headers(self, key: str) -> dict[str, str]:
        if not key:
            return {}
        if name := self.target.api_key_header:
            value = f"Bearer {key}" if name.lower() == "authorization" else key
            return headers.checked({name: value}, "`api_key_header`")
        # Azure refuses a good token that comes with a bad key, so a token is never sent as a key.
        if self.is_vendor or not self.other_key_header or key.startswith(_TOKEN_START):
            return {"authorization": f"Bearer {key}"}
        return {"authorization": f"Bearer {key}", self.other_key_header: key}

    @classmethod
    def check_params(cls, params: dict[str, Any]) -> None:
        headers.extra_headers(params)
        check_objects(params, ("extra_body",))
        params = body_params(params)
        check_objects(params, cls.object_params)
        for key, owner in _NOT_PARAMS.items():
            if params.get(key):
                raise SnapgoldError(f"`params` cannot set `{key}`. " + (f"Use `{owner}`." if owner else "Remove it."))
        if params.get("n") not in (None, 1):
            raise SnapgoldError("`params` cannot set `n`: one output is judged a call. Use `samples` or `passes`.")
        if not isinstance(params.get("tools", []), list):
            raise SnapgoldError("`tools` in `params` is a list of the vendor's built-in tools. Correct it.")

    @classmethod
    def check_request(cls, request: Request) -> None:
        if any(turn.attachments for turn in request.messages):
            media_sizes.check_limits(request, cls.media_limits)

    def header_values(self, params: dict[str, Any], secrets_only: bool) -> list[str]:
        sent = self.custom_headers | headers.extra_headers(params)
        return headers.values_of(sent, secrets_only)

    def body(self, call: Call) -> dict[str, Any]:
        raise NotImplementedError

    def send(self, body: dict[str, Any], extra_headers: dict[str, str], timeout: float) -> bytes:
        return self.endpoint.send("POST", self.path, timeout, extra_headers, json=body)

    def reply(self, call: Call) -> Reply:
        body, extra = self.body(call), headers.extra_headers(call.params)
        try:
            answer = parse_body(self.send(body, extra, call.timeout))
        except http.Filtered:
            return http.Filtered.reply()
        reply = self.decode(answer)
        if call.keep_turn or reply.paused:
            reply.verbatim = self.wire.model_turn(answer)
        return reply

    def decode(self, answer: Any) -> Reply:
        """The reply in a body that came with a 200."""
        if failure := http.failure_in_success(answer):
            raise failure
        try:
            return self.wire.decode_response(answer)
        except ProviderError as error:
            error.may_be_charged = True
            raise

    def close(self) -> None:
        self.endpoint.close()


def first_set(*variables: str) -> str:
    return next(filter(None, (os.environ.get(variable, "").strip() for variable in variables)), "")


def missing_extra(who: str, extra: str) -> SnapgoldError:
    return SnapgoldError(f'{who} needs an extra. In a checkout of snapgold, run: pip install ".[{extra}]"')


def check_objects(params: dict[str, Any], keys: tuple[str, ...]) -> None:
    for key in keys:
        if not isinstance(params.get(key, {}), dict):
            raise SnapgoldError(f"`{key}` in `params` holds keys and values. Correct it.")


def body_params(params: dict[str, Any]) -> dict[str, Any]:
    """Without the two that the SDKs take for themselves."""
    return {**without(params, "extra_headers", "extra_body"), **params.get("extra_body", {})}
