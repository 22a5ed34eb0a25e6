"""Which variables name a program's model servers, and what the environment sets them to."""

from collections.abc import Mapping
from typing import NamedTuple


class _Vendor(NamedTuple):
    # Each variable that some client reads its base URL from, with the server that this client uses otherwise.
    base_urls: dict[str, str | None]
    keys: tuple[str, ...]


_GEMINI = "https://generativelanguage.googleapis.com"
_VENDORS = (
    _Vendor(
        {"ANTHROPIC_BASE_URL": "https://api.anthropic.com", "ANTHROPIC_API_BASE": None},
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
    _Vendor(
        {"OPENAI_BASE_URL": "https://api.openai.com/v1", "OPENAI_API_BASE": None, "AZURE_OPENAI_ENDPOINT": None},
        ("OPENAI_API_KEY",),
    ),
    _Vendor(
        {"GOOGLE_GEMINI_BASE_URL": _GEMINI, "GEMINI_API_BASE": f"{_GEMINI}/v1beta"},
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
    # A cloud's credentials do not say that the program asks a model there, nor in which region.
    _Vendor(dict.fromkeys(("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "ANTHROPIC_BEDROCK_BASE_URL")), ()),
    _Vendor(dict.fromkeys(("GOOGLE_VERTEX_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL")), ()),
)


def configured_servers(environment: Mapping[str, str]) -> dict[str, str]:
    """Base URLs by variable.

    A vendor's own server is assumed only where its key is set and none of its URLs is. A program that loads both
    from a `.env` file would otherwise have the key of its gateway sent to the vendor.
    """
    servers: dict[str, str] = {}
    for vendor in _VENDORS:
        given = {name: url for name in vendor.base_urls if (url := environment.get(name, "").strip())}
        if not given and any(environment.get(key, "").strip() for key in vendor.keys):
            given = {name: url for name, url in vendor.base_urls.items() if url}
        servers |= given
    return servers
