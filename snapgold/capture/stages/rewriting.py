"""Sends other prompts than the code has, by changing its requests on their way. `blame` and `coverage` need that."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

import msgspec

from snapgold.capture.stages.text import PLACEHOLDER, texts_of
from snapgold.records import Request, Templates
from snapgold.scoring.normalise import unify_line_ends
from snapgold.scrubbing import scrubber

# Where the APIs keep a prompt's text.
_TEXT_KEYS = ("content", "text", "system", "instructions", "input", "system_instruction")
_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction")
_LATER_TURNS = r"(?:\n\n(?:assistant|user|tool): .*)?"


class Rewrite(NamedTuple):
    """One stage as the code has it, and as it is to be sent."""

    today: Templates
    wanted: Templates


class _Leaf(NamedTuple):
    """A string in a request's body."""

    owner: dict[str, Any]
    key: str
    is_system: bool


class Rewriter:
    """`rewrites` has every stage, so that a request is not taken for one that is merely like it.

    `stand_ins` are what masks leave in a template, and `values` are the case's variables.
    """

    def __init__(self, rewrites: Sequence[Rewrite], stand_ins: Sequence[str], values: Mapping[str, Any]) -> None:
        self._rewrites, self._values = rewrites, values
        others = [PLACEHOLDER.pattern[1:-1], scrubber.PLACEHOLDER.pattern, *map(re.escape, filter(None, stand_ins))]
        self._filled_in = re.compile(f"({'|'.join(others)})")

    def __call__(self, body: dict[str, Any], request: Request) -> dict[str, Any]:
        request, body = request.with_strings(unify_line_ends), deepcopy(body)
        fitting = [each for each in self._rewrites if self._is_of(each.today, request)]
        for today, wanted in fitting:
            if today == wanted or any(self._is_within(today, other.today) for other in fitting):
                continue
            for part, text in self._places(today, request):
                if found := self._match(today[part], text):
                    new = self._filled(wanted.get(part, ""), today[part], found) + text[found.end("own") :]
                    _change_text(body, text, new, is_system=part == "system")
            _change_definitions(body, today, wanted)
        return _without_empty_blocks(body)  # type: ignore[no-any-return]

    def _places(self, template: Templates, request: Request) -> Iterator[tuple[str, str]]:
        """A user's turn may stand anywhere in a conversation."""
        if "system" in template:
            yield "system", request.system
        if template.get("prompt", "").startswith(("user: ", "assistant: ")):
            yield "prompt", texts_of(request).get("prompt", "")
        elif "prompt" in template:
            yield from (("prompt", each.content) for each in request.messages if each.role == "user")

    def _is_of(self, template: Templates, request: Request) -> bool:
        matched = {part for part, text in self._places(template, request) if self._match(template[part], text)}
        names = {tool.get("name") for tool in _as_json(template.get("tools")) or ()}
        is_same_text = matched == template.keys() & {"system", "prompt"} and bool(request.system) == (
            "system" in matched
        )
        return is_same_text and names >= {tool.name for tool in request.tools}

    def _is_within(self, template: Templates, other: Templates) -> bool:
        """The other stage has all of its fixed text and more, so a request that fits both is of the other."""
        own, others = (self._filled_in.sub("\0", each.get("prompt", "")) for each in (template, other))
        return len(own) < len(others) and all(piece in others for piece in own.split("\0"))

    def _match(self, template: str, text: str) -> re.Match[str] | None:
        fixed = self._filled_in.split(template)[::2]
        # A fill may have brought its own space.
        pieces = [piece.strip() for piece in fixed]
        if not all(piece in text for piece in pieces):
            return None
        for option in (fixed, pieces):
            own = "(.*?)".join(map(re.escape, option))
            later = _LATER_TURNS if template.startswith(("user: ", "assistant: ")) else ""
            if found := re.fullmatch(rf"\s*?(?P<own>{own})\s*?{later}", text, re.DOTALL):
                return found
        return None

    def _filled(self, wanted: str, today: str, found: re.Match[str]) -> str:
        fills: defaultdict[str, deque[str]] = defaultdict(deque)
        for name, fill in zip(self._filled_in.findall(today), found.groups()[1:], strict=True):
            fills[name].append(fill)

        def fill_of(placeholder: re.Match[str]) -> str:
            own = fills[placeholder[0]]
            return (
                (own.popleft() if len(own) > 1 else own[0]) if own else str(self._values.get(placeholder[0][3:-3], ""))
            )

        return self._filled_in.sub(fill_of, wanted)


def _change_text(body: dict[str, Any], old: str, new: str, is_system: bool) -> None:
    """The text may be spread over several strings of the body. Each gets the changes that fall within it."""
    from rapidfuzz.distance import Levenshtein

    leaves = [leaf for leaf in _leaves(body) if leaf.is_system == is_system]
    if whole := [leaf for leaf in leaves if unify_line_ends(leaf.owner[leaf.key]) == old]:
        for leaf in whole:
            leaf.owner[leaf.key] = new
        return
    words = [re.findall(r"\s+|\S+", text) for text in (old, new)]
    starts = [0]
    for word in words[0]:
        starts.append(starts[-1] + len(word))
    changes = deque(
        (starts[each.src_start], starts[each.src_end], "".join(words[1][each.dest_start : each.dest_end]))
        for each in Levenshtein.opcodes(*words)
        if each.tag != "equal"
    )
    done = 0
    for leaf in leaves:
        text = unify_line_ends(leaf.owner[leaf.key])
        if not text or (at := old.find(text, done)) < 0:
            continue
        done, pieces, kept = at + len(text), [], at
        while changes and changes[0][0] <= done:
            start, end, put = changes.popleft()
            pieces += [old[kept:start], put]
            kept = max(kept, min(end, done))
            if end > done:
                changes.appendleft((done + 1, end, ""))
        leaf.owner[leaf.key] = "".join(pieces) + old[kept:done]


def _leaves(value: Any, is_system: bool = False) -> Iterator[_Leaf]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item, is_system)
    elif isinstance(value, dict):
        for key, item in value.items():
            within = is_system or key in _SYSTEM_KEYS or value.get("role") in ("system", "developer")
            if isinstance(item, str) and key in _TEXT_KEYS:
                yield _Leaf(value, key, within)
            elif key not in ("tools", "toolConfig"):
                yield from _leaves(item, within)


def _change_definitions(body: dict[str, Any], today: Templates, wanted: Templates) -> None:
    """A tool that the code no longer has cannot be run, and so is not put back."""
    if today.get("output_schema") != wanted.get("output_schema"):
        _swap(body, _as_json(today.get("output_schema")), _as_json(wanted.get("output_schema")))
    if today.get("tools") == wanted.get("tools"):
        return
    others = {tool["name"]: tool for tool in _as_json(wanted.get("tools")) or ()}
    for tool in _as_json(today.get("tools")) or ():
        for entries, entry, definition in list(_definitions(body.get("tools") or body.get("toolConfig"), tool["name"])):
            if (other := others.get(tool["name"])) is None:
                entries.remove(entry)
                continue
            if other.get("description") != tool.get("description"):
                definition["description"] = other.get("description", "")
            _swap(definition, tool["input_schema"], other["input_schema"])


def _definitions(value: Any, name: str) -> Iterator[tuple[list[Any], Any, dict[str, Any]]]:
    """Each list of tools that has this one, its entry there, and the object with its name, which may be inside."""
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        inner = [item, *item.values()] if isinstance(item, dict) and isinstance(value, list) else []
        if named := next((each for each in inner if isinstance(each, dict) and each.get("name") == name), None):
            yield value, item, named
        else:
            yield from _definitions(item, name)


def _swap(data: Any, old: Any, new: Any) -> None:
    for key, item in data.items() if isinstance(data, dict) and old and new else ():
        if item == old:
            data[key] = new
        else:
            _swap(item, old, new)


def _as_json(text: str | None) -> Any:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text or "null")
    return None


def _without_empty_blocks(value: Any) -> Any:
    """The APIs refuse a block of text with nothing in it, and an empty list of tools."""
    if isinstance(value, list):
        return [
            _without_empty_blocks(item) for item in value if not (isinstance(item, dict) and item.get("text") == "")
        ]
    if not isinstance(value, dict):
        return value
    cleaned = {key: _without_empty_blocks(item) for key, item in value.items()}
    return {key: item for key, item in cleaned.items() if item not in ("", []) or key not in ("tools", *_SYSTEM_KEYS)}
