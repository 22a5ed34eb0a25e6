"""Finds the JSON objects in a text that may also hold prose."""

import json
import re
from typing import Any

from snapgold.checks.base import CheckError
from snapgold.scoring.shape import parse_json, too_deep

_OPENING = re.compile(r'\{\s*["}]')
# Each failed attempt to parse may read the whole text, so without a limit the search could take quadratic time.
_MOST_FALSE_STARTS = 1000


def objects_in(text: str) -> list[dict[str, Any]]:
    """The JSON objects in `text`, in order. An object inside another is not listed separately."""
    decoder = json.JSONDecoder()
    objects = []
    position = false_starts = 0
    while opening := _OPENING.search(text, position):
        try:
            _, position = decoder.raw_decode(text, opening.start())
            objects.append(parse_json(text[opening.start() : position]))
        except RecursionError:
            raise too_deep() from None
        except ValueError:
            position, false_starts = opening.start() + 1, false_starts + 1
        if false_starts > _MOST_FALSE_STARTS:
            raise CheckError(f"the reply is past the limit of {_MOST_FALSE_STARTS:,} broken JSON objects.")
    return objects
