"""When a vendor shuts a model down. The dates hold for the vendor's own API: the clouds have their own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

NOTICE_DAYS = 90
# For users who have no SDK of that vendor, or an older one. Read on 2026-12-31: OpenAI's in openai 3.76.1
# (types/shared/chat_model.py), Anthropic's in anthropic 2.25.0 (_data/deprecated_models.py), and those of Google and of
# claude-sonnet-4-5 in the model table of litellm 1.115.1.
_TABLE = {
    "2026-10-23": """gpt-4.1-nano gpt-4.1-nano-2025-04-14 o4-mini o4-mini-2025-04-16 o3-mini o3-mini-2025-01-31 o1
        o1-2024-12-17 gpt-4o-2024-05-13 gpt-4-turbo gpt-4-turbo-2024-04-09 gpt-4 gpt-4-0613 gpt-3.5-turbo
        gpt-3.5-turbo-0125""",
    "2026-11-30": "claude-sonnet-4-5 claude-sonnet-4-5-20250929",
    "2026-12-01": "gemini-2.5-flash gemini-2.5-pro",
    "2026-12-11": """gpt-5 gpt-5-2025-08-07 gpt-5-mini gpt-5-mini-2025-08-07 gpt-5-nano gpt-5-nano-2025-08-07 o3
        o3-2025-04-16""",
    "2027-01-14": """gpt-4.1 gpt-4.1-2025-04-14 gpt-4.1-mini gpt-4.1-mini-2025-04-14 gpt-4o gpt-4o-2024-11-20
        gpt-4o-2024-08-06 gpt-4o-mini gpt-4o-mini-2024-07-18""",
    "2027-01-22": "claude-opus-4-5 claude-opus-4-5-20251101",
    "2027-04-01": "gpt-5.4-nano gpt-5.4-nano-2026-03-17 gpt-5.1 gpt-5.1-2025-11-13",
    "2027-05-07": "gemini-3.1-flash-lite",
}
_VENDORS = {"Anthropic": "claude", "Google": "gemini", "OpenAI": r"gpt|chatgpt|codex|o\d"}
_OPENAI_NOTICE = re.compile(r'- ((?:"[^"]+",?\s*)+):\s+Announced\s+shutdown\s+date:\s+(\d{4}-\d\d-\d\d)')
_ANTHROPIC_NOTICE = re.compile(r'"(claude[^"]*)": "(\w+ \d+)\w\w, (\d{4})"')


class Retirement(NamedTuple):
    vendor: str
    model: str
    day: date


def retirement_of(model: str, today: date) -> Retirement | None:
    """None unless the model is shut down within `NOTICE_DAYS`, or has been."""
    vendor = next((name for name, start in _VENDORS.items() if re.match(start, model)), None)
    day = _dates(vendor).get(model) if vendor else None
    return Retirement(vendor, model, day) if vendor and day and (day - today).days <= NOTICE_DAYS else None


@cache
def _dates(vendor: str) -> dict[str, date]:
    known = {model: date.fromisoformat(day) for day, models in _TABLE.items() for model in models.split()}
    # A date that a later release spells in another way is passed over.
    with suppress(ValueError):
        known.update(_from_sdk(vendor))
    return known


def _from_sdk(vendor: str) -> Iterator[tuple[str, date]]:
    """From the installed package's source, since importing either takes about a second."""
    if vendor == "OpenAI":
        for models, day in _OPENAI_NOTICE.findall(_source("openai", "types/shared/chat_model.py")):
            yield from ((model, date.fromisoformat(day)) for model in re.findall('"([^"]+)"', models))
    elif vendor == "Anthropic":
        for model, day, year in _ANTHROPIC_NOTICE.findall(_source("anthropic", "_data/deprecated_models.py")):
            yield model, datetime.strptime(f"{day} {year}", "%B %d %Y").date()


def _source(package: str, file: str) -> str:
    with suppress(OSError, ImportError):
        if (found := find_spec(package)) and found.origin:
            return (Path(found.origin).parent / file).read_text(encoding="utf-8")
    return ""
