"""HTTP headers that come from the user: `extra_headers`, and the variables that the vendors' SDKs read."""

import os
import re
from collections.abc import Mapping
from typing import Any

from snapgold.errors import SnapgoldError
from snapgold.scrubbing.known import remember
from snapgold.scrubbing.names import names_a_secret
from snapgold.typed import as_text

_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_SET_BY_THE_CLIENT = ("content-length", "transfer-encoding")
# A shorter one is a placeholder, and hiding it would garble the message.


def checked(given: Mapping[Any, Any], source: str) -> dict[str, str]:
    """With names in lower case, so that one replaces another of the same name. No message shows a value."""
    headers = {}
    for name, value in given.items():
        text = as_text(value).strip()
        if not _NAME.fullmatch(str(name)) or str(name).lower() in _SET_BY_THE_CLIENT:
            raise SnapgoldError(f"{source} cannot set a header called `{name}`. Correct the name.")
        if isinstance(value, dict | list | None) or not (text.isascii() and text.isprintable()):
            raise SnapgoldError(f"the header `{name}` in {source} must be one line of ASCII text. Correct it.")
        headers[str(name).lower()] = text
    return headers


def extra_headers(params: Mapping[str, Any]) -> dict[str, str]:
    if not (given := params.get("extra_headers")):
        return {}
    if not isinstance(given, dict):
        raise SnapgoldError("`extra_headers` holds names and values, such as `X-Team: support`.")
    return checked(given, "`extra_headers`")


def from_variable(variable: str) -> dict[str, str]:
    """The variable has a line `Name: value` for each header."""
    lines = [line.partition(":") for line in os.environ.get(variable, "").splitlines()]
    return checked({name.strip(): value for name, colon, value in lines if colon}, variable)


def values_of(headers: Mapping[str, Any], secrets_only: bool = False) -> list[str]:
    """Each value, and its last word, since a server may echo `Bearer TOKEN` as just the token."""
    values = [str(value) for name, value in headers.items() if not secrets_only or names_a_secret(name)]
    return [text for value in values for text in (value, *value.split()[-1:])]


def remember_tokens(sent: Mapping[str, str]) -> None:
    """An error may echo a token that was fetched during the run, which the provider's list of secrets lacks."""
    remember(sent.get("authorization", "").removeprefix("Bearer "), sent.get("x-amz-security-token", ""))
