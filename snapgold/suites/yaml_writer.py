"""YAML as a person would lay it out, which snapgold's reader takes back unchanged."""

import re
import sys
from typing import Any

import yaml

from snapgold.text import to_json
from snapgold.typed import Spelled

_WIDEST_INLINE_LIST = 80
_NEEDS_QUOTES = re.compile(r"-?[\d.]+(?:[eE][-+]?\d+)?$|.*[\\#]")
_ODD_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


class Shared(list[Any]):
    """A list that is written once, and named by an alias after that."""


class _Lines(list[Any]):
    """A list that is never written on one line."""


class Inline(dict[str, Any]):
    """A small mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return not isinstance(data, Shared)

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def generate_anchor(self, node: Any) -> str:
        return "earlier-turns"


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    style = '"' if _ODD_LINE_BREAK.search(text) else "|" if "\n" in text else "'" if _NEEDS_QUOTES.match(text) else None
    # A block that keeps blank last lines would take in the blank line between two cases.
    if style == "|" and (text.endswith("\n\n") or not text.strip()):
        style = '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    inline = not any(isinstance(item, list | dict) for item in items) and len(to_json(items)) <= _WIDEST_INLINE_LIST
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=inline)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)
_Dumper.add_multi_representer(list, _list)
_Dumper.add_multi_representer(dict, _Dumper.represent_dict)
_Dumper.add_representer(_Lines, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, False))
_Dumper.add_representer(Inline, lambda dumper, keys: dumper.represent_mapping("tag:yaml.org,2002:map", keys, True))
_Dumper.add_representer(Spelled, lambda dumper, number: dumper.represent_scalar("tag:yaml.org,2002:float", number.text))


def to_yaml(value: Any) -> str:
    """A list as a whole has a line for each item, so that it can follow the items of another."""
    value = _Lines(value) if isinstance(value, list) else value
    text = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    if isinstance(value, list):
        return text.replace("\n- id: ", "\n\n- id: ")
    # Only below `cases:` can such a line be nothing but the start of a case.
    settings, heading, cases = text.partition("\ncases:")
    return settings + (heading and f"\n{heading}") + cases[:1] + cases[1:].replace("\n  - id: ", "\n\n  - id: ")
