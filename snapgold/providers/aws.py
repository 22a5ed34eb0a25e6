"""Where Bedrock is, and who calls it. Credentials and signatures come from botocore, which an API key can spare."""

import hashlib
import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any

import httpx2

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers.base import Provider
from snapgold.providers.hosted import first_set, missing_extra
from snapgold.text import shorten

KEY_VARIABLE = "AWS_BEARER_TOKEN_BEDROCK"
URL_VARIABLE = "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"
_REGION = r"[a-z]+(?:-[a-z]+)+-\d+"
_REGION_IN_HOST = re.compile(rf"\.({_REGION})\.(?:vpce\.)?(?:amazonaws\.com|api\.aws)")


@cache
def _session() -> Any:
    try:
        import botocore.session
    except ImportError:
        raise missing_extra(f"Without {KEY_VARIABLE}, Bedrock", "bedrock") from None
    return botocore.session.get_session()


@contextmanager
def _aws_errors() -> Iterator[None]:
    _session()
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError, RuntimeError, ValueError, OSError) as error:
        why = shorten(str(error), 200).rstrip(".")
        raise SnapgoldError(f"cannot sign in to AWS: {why}. Check with `aws sts get-caller-identity`.") from None


def region(host: str = "") -> str:
    """A signature must be for the region that the host is in."""
    name = match[1] if (match := _REGION_IN_HOST.search(host)) else first_set("AWS_REGION", "AWS_DEFAULT_REGION")
    if not name and find_spec("botocore"):
        with _aws_errors():
            name = _session().get_config_variable("region") or ""
    if not re.fullmatch(_REGION, name):
        raise SnapgoldError("Bedrock needs a region. Set AWS_REGION to one, such as us-east-1.")
    return name


def address() -> str:
    if url := first_set(URL_VARIABLE, "AWS_ENDPOINT_URL"):
        return url
    name = region()
    if first_set(KEY_VARIABLE):
        return f"https://bedrock-runtime.{name}.amazonaws.com"
    # botocore knows the other partitions, FIPS, and an endpoint in a profile.
    with _aws_errors():
        return str(_session().create_client("bedrock-runtime", name).meta.endpoint_url)


def api_key(provider: Provider) -> str:
    """Empty where calls are to be signed. The credentials for that are then found now, before any call."""
    if key := provider.read_key(KEY_VARIABLE, required=False):
        return key
    found = credentials()
    provider.secrets += [found.secret_key, found.token or ""]
    return ""


def credentials() -> Any:
    """botocore renews those of a role or of single sign-on when they near their end."""
    with _aws_errors():
        if found := _session().get_credentials():
            return found.get_frozen_credentials()
    raise SnapgoldError(
        f"no AWS credentials were found. Set AWS_PROFILE, the access keys or {KEY_VARIABLE}, "
        "or check without calls: snapgold check --offline"
    )


def signature(
    signer: Any,
    region: str,
    method: str,
    url: str,
    headers: Mapping[str, str],
    content: bytes,
    service: str = "bedrock",
) -> dict[str, str]:
    """The headers that sign a request with the credentials `signer`. All names are in lower case."""
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest

    # Other headers are left unsigned, so that a proxy may change them.
    own = {name: value for name, value in headers.items() if name.startswith("x-amz-")}
    if "x-amz-content-sha256" in own:
        own["x-amz-content-sha256"] = hashlib.sha256(content).hexdigest()
    request = AWSRequest(method, url, own, content)
    SigV4Auth(signer, service, region).add_auth(request)
    return {name.lower(): value for name, value in request.headers.items()}


class Signing(httpx2.Auth):
    def __init__(self, region: str) -> None:
        self._region = region

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        try:
            signer = credentials()
        except SnapgoldError as error:
            raise ProviderError(str(error), fatal=True) from None
        url, content = str(request.url), request.read()
        request.headers.update(signature(signer, self._region, request.method, url, request.headers, content))
        yield request
