"""Sends HTTP requests, waiting out rate limits. Its errors never contain an address or a token, which are secrets."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import httpx2

from snapgold.errors import SnapgoldError
from snapgold.providers.endpoint import new_client, trusted_certificates, valid_url
from snapgold.providers.http import retry_after

T = TypeVar("T")

_TIMEOUT_SECONDS = 30
_MOST_SECONDS_WAITED = 300
_MOST_WAITS = 5
_SECONDS_BEFORE_RETRIES = (1, 3)


class Undelivered(Exception):
    """The server is down or is limiting the rate. Nothing is wrong with the user's command."""


class _Hiccup(Undelivered):
    pass


def checked_url(address: str, variable: str) -> httpx2.URL:
    if url := valid_url(address):
        return url
    raise SnapgoldError(f"{variable} is not an address that starts with https:// or http://. Correct it.")


class Sender:
    def __init__(self, party: str, headers: Mapping[str, str] | None = None) -> None:
        self._party = party
        all_headers = {"User-Agent": "snapgold", **(headers or {})}
        self._client = new_client(trusted_certificates(), headers=all_headers, timeout=_TIMEOUT_SECONDS)
        self._waited = 0.0

    def send(self, method: str, url: httpx2.URL, body: Any = None) -> httpx2.Response:
        """Returns the response, after waiting out any rate limit. A server error raises. Redirects are not followed."""
        for waits in range(_MOST_WAITS + 1):
            try:
                response = self._client.request(method, url, json=body)
            except Exception as error:
                # The error's own message is left out, because it can contain the secret address.
                raise _Hiccup(f"cannot reach {self._party} ({type(error).__name__}). Try again later.") from None
            if response.is_server_error:
                raise _Hiccup(f"{self._party} answered HTTP {response.status_code}. Try again later.")
            if (seconds := rate_limit_wait(response, waits)) is None:
                return response
            self._waited += seconds
            if self._waited > _MOST_SECONDS_WAITED or waits == _MOST_WAITS:
                break
            time.sleep(seconds)
        raise Undelivered(f"{self._party} limits the rate of requests. Try again in {seconds:,.0f} s.")


def rate_limit_wait(response: httpx2.Response, waits: int) -> float | None:
    """The seconds to wait, or None if this is not a rate limit. Headers are read in the order that GitHub advises."""
    if response.status_code not in (403, 429):
        return None
    if (seconds := retry_after(response.headers)) is not None:
        return seconds
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") == "0" and re.fullmatch("[0-9]{1,12}", reset):
        return max(0.0, int(reset) - time.time()) + 1
    return 60.0 * 2**waits if response.status_code == 429 or "rate limit" in response.text.lower() else None


def persistently(deliver: Callable[[], T]) -> T:
    """Calls `deliver`, and calls it again after a temporary failure.

    The server may have acted on a request that seemed to fail, so `deliver` should look at what exists before it posts.
    """
    for seconds in _SECONDS_BEFORE_RETRIES:
        try:
            return deliver()
        except _Hiccup:
            time.sleep(seconds)
    return deliver()
