"""AWS signs a request's address and body. One that snapgold has changed or forwarded must be signed again."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from snapgold.errors import SnapgoldError

_SCOPE = re.compile(r"AWS4-HMAC-SHA256 Credential=(?P<key_id>[^/]+)/\d+/(?P<region>[^/]+)/(?P<service>[^/]+)/")
# By their id, the credentials that code in this process has signed with.
_in_use: dict[str, Any] = {}


def noting_credentials(add_auth: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps botocore's `SigV4Auth.add_auth`, with which boto3, the anthropic SDK and litellm all sign."""

    def noted_add_auth(signer: Any, request: Any) -> Any:
        if signer.credentials is not None:
            _in_use[signer.credentials.access_key] = signer.credentials
        return add_auth(signer, request)

    return noted_add_auth


def signed_again(method: str, url: str, headers: Mapping[str, str], content: bytes) -> dict[str, str]:
    """The headers of a new signature, or none for a request that had none. `headers` have names in lower case.

    It is signed only with the credentials that signed it first, so that a call never gains another's rights.
    """
    if not headers.get("authorization", "").startswith("AWS4-"):
        return {}
    from snapgold.providers import aws

    if scope := _SCOPE.match(headers["authorization"]):
        with suppress(SnapgoldError):
            credentials = _in_use.get(scope["key_id"]) or aws.credentials()
            if credentials.access_key == scope["key_id"]:
                return aws.signature(credentials, scope["region"], method, url, headers, content, scope["service"])
    raise SnapgoldError(
        "the call is signed for AWS, and snapgold cannot sign it again. It needs its `bedrock` extra, and the same "
        "credentials as the code: set them as AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN"
    )
