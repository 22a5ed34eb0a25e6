"""Where Vertex is, and who calls it. The credentials are Google's usual ones, found by its own library."""

import os
import re
import threading
from collections.abc import Generator
from typing import Any, NamedTuple

import httpx2

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers.hosted import HostedProvider, first_set, missing_extra
from snapgold.providers.prices import Seller
from snapgold.text import shorten

_SIGN_IN = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS."
_GLOBAL = "https://aiplatform.googleapis.com"


class Account(NamedTuple):
    project: str
    location: str
    # From a named provider's `api_key_env`, in place of credentials.
    token: str
    credentials: Any = None

    def auth(self) -> httpx2.Auth | None:
        return _Renewed(self.credentials) if self.credentials else None


def _location(first_variable: str = "") -> str:
    """There is no default, since the location decides where prompts are processed."""
    location = first_set(first_variable, "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
    if not re.fullmatch("[a-z0-9-]+", location):
        raise SnapgoldError("Vertex needs a location. Set GOOGLE_CLOUD_LOCATION to one, such as global or us-east5.")
    return location


def address(location_variable: str = "") -> str:
    location = _location(location_variable)
    if location in ("us", "eu"):
        return f"https://aiplatform.{location}.rep.googleapis.com"
    return _GLOBAL if location == "global" else f"https://{location}-aiplatform.googleapis.com"


def seller(location_variable: str = "") -> Seller:
    location = first_set(location_variable, "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
    return Seller(_GLOBAL, is_regional=location not in ("", "global"))


def account(provider: HostedProvider, location_variable: str = "", project_variable: str = "") -> Account:
    location, project = _location(location_variable), first_set(project_variable, "GOOGLE_CLOUD_PROJECT")
    target, token, credentials = provider.target, "", None
    # Google's token opens the whole project, so it goes to no `base_url` but Google's own.
    if target.api_key_env or (target.base_url and not provider.url.host.endswith(".googleapis.com")):
        token = provider.read_key("", required=False)
    else:
        credentials, own_project = _default_credentials()
        project = project or own_project
    if not project:
        raise SnapgoldError("Vertex needs a project. Set GOOGLE_CLOUD_PROJECT to its id.")
    return Account(project, location, token, credentials)


def _default_credentials() -> tuple[Any, str]:
    try:
        import google.auth.transport.requests
    except ImportError:
        raise missing_extra("Vertex", "vertex") from None
    try:
        credentials, project = google.auth.default(["https://www.googleapis.com/auth/cloud-platform"])
        _renew(credentials)
    except google.auth.exceptions.DefaultCredentialsError as error:
        is_named = os.environ.get("GOOGLE_APPLICATION_CREDENTIALS")
        why = f"cannot be read ({shorten(str(error.args[0]), 200).rstrip('.')})" if is_named else "were not found"
        raise SnapgoldError(f"Google's credentials {why}. {_SIGN_IN}") from None
    except ProviderError as error:
        raise SnapgoldError(str(error)) from None
    return credentials, project or ""


def _renew(credentials: Any) -> None:
    import google.auth.transport.requests

    try:
        credentials.refresh(google.auth.transport.requests.Request())
    except google.auth.exceptions.GoogleAuthError as error:
        is_passing = isinstance(error, google.auth.exceptions.TransportError)
        message = f"cannot sign in to Google ({shorten(str(error.args[0]), 200)})."
        raise ProviderError(message, advice=_SIGN_IN, retry=is_passing, fatal=not is_passing) from None


class _Renewed(httpx2.Auth):
    """A token lasts an hour, which a run may outlast."""

    def __init__(self, credentials: Any) -> None:
        self._credentials = credentials
        self._lock = threading.Lock()

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        with self._lock:
            if not self._credentials.valid:
                _renew(self._credentials)
            self._credentials.apply(request.headers)
        yield request
