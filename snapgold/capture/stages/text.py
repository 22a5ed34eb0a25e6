"""A captured prompt as text, and as a template: its fixed text, with placeholders for what is filled in."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import msgspec

from snapgold.records import Attachment, Message, Output, Request, SentPrompt, Step, Templates
from snapgold.suites.setup import tool_data
from snapgold.text import to_json

# What varies for another reason than the case or an earlier reply, such as retrieved text.
SLOT = "{{ ... }}"
REPLY = "{{ earlier reply }}"
PLACEHOLDER = re.compile(r"(\{\{ [^{}\n]{1,60} \}\})")
PROSE = ("system", "prompt")
# A prompt is cut into lines, sentences, labels and tags.
_CUT = re.compile(r"\n|(?<=[.!?:])[ \t](?!\}\})|(?<=[。！？：])|(?=</?\w[^<>\n]*>)|(?<=[\w\"']>)|(?<=\}\}) (?=[A-Z])")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
# Shorter text is as likely to be the prompt's own words as something that was filled in.
_SHORTEST_QUOTED, _SHORTEST_IN_SYSTEM = 12, 20


class Unit(NamedTuple):
    text: str
    start: int
    end: int


def units_of(text: str, is_prose: bool = True) -> list[Unit]:
    cuts = [0, *(cut.end() for cut in re.finditer(_CUT if is_prose else "\n", text)), len(text)]
    units = []
    for start, end in itertools.pairwise(cuts):
        if piece := text[start:end].strip():
            at = text.index(piece, start)
            units.append(Unit(piece, at, at + len(piece)))
    return units


def texts_of(request: Request) -> Templates:
    texts = {
        "system": request.system,
        "prompt": "\n\n".join(_turn(message, len(request.messages) > 1) for message in request.messages),
        "tools": to_json([tool_data(tool) for tool in request.tools], indent=2) if request.tools else "",
        "output_schema": to_json(request.output_schema, indent=2) if request.output_schema else "",
    }
    return {part: text for part, text in texts.items() if text}


def _turn(message: Message, with_role: bool) -> str:
    text = "\n".join(
        filter(None, [*map(file_line, message.attachments), message.content, *map(str, message.tool_calls)])
    )
    return f"{message.role}: {text}" if with_role else text


def file_line(attachment: Attachment) -> str:
    return f"[{attachment.media_type} {attachment.sha256[:12]}]"


def values_in(data: Any) -> Iterator[str]:
    """The strings and numbers in JSON data."""
    if isinstance(data, dict | list | tuple):
        for item in data.values() if isinstance(data, dict) else data:
            yield from values_in(item)
    elif text := (data if isinstance(data, str) else "" if data is None else to_json(data)).strip():
        yield text


def pieces_of(reply: Step | Output) -> list[str]:
    """What code may pass on of a reply: all of its text, which comes first, or a line, a value or an argument."""
    text = reply.text.strip()
    pieces = [text, text.strip("\"'`. "), *(_BULLET.sub("", line).strip() for line in text.split("\n"))]
    if (start := text.find("{")) >= 0 or (start := text.find("[")) >= 0:
        with suppress(ValueError, RecursionError):
            pieces += values_in(msgspec.json.decode(text[start:].rstrip("`\n ")))
    pieces += values_in([call.arguments for call in reply.tool_calls])
    return list(dict.fromkeys(filter(None, pieces)))


def is_long(text: str) -> bool:
    return len(text) >= _SHORTEST_QUOTED and (" " in text or not text.isascii())


class Sighting:
    """One prompt as one run of the code sent it.

    `case_values` gives the name of each text that the case supplied, and `replies` has the pieces of earlier replies.
    """

    def __init__(self, prompt: SentPrompt, case_values: Mapping[str, str], replies: Collection[str]) -> None:
        self.prompt, self.case_values, self.replies = prompt, case_values, replies
        self.texts = texts_of(prompt.request)

    @cached_property
    def marked(self) -> Templates:
        """With placeholders for the case's values and the earlier replies."""
        names = dict.fromkeys(filter(is_long, self.replies), REPLY)
        names |= {value: f"{{{{ {name} }}}}" for value, name in self.case_values.items()}
        in_system = {value: name for value, name in names.items() if name == REPLY or len(value) >= _SHORTEST_IN_SYSTEM}
        by_part = {"system": in_system, "prompt": names}
        return {part: _with_placeholders(text, by_part.get(part, {})) for part, text in self.texts.items()}

    @cached_property
    def units(self) -> dict[str, list[Unit]]:
        return {part: units_of(text, part in PROSE) for part, text in self.marked.items()}

    @cached_property
    def unit_texts(self) -> frozenset[str]:
        return frozenset(unit.text for units in self.units.values() for unit in units)

    def fills(self, template: Templates, approved_replies: Collection[str] = ()) -> list[str] | None:
        """What stands in each slot of the template. None if this prompt was not made from it.

        A reply that was the same in every sample was taken for fixed text, so any reply may stand where one did.
        """
        if template.keys() != self.texts.keys():
            return None
        fills: list[str] = []
        for part, text in self.texts.items():
            if template[part] == text:
                continue
            found = self._match(template[part], text, approved_replies)
            if found is None and part in PROSE:
                loose = _with_placeholders(template[part], dict.fromkeys(approved_replies, REPLY), anywhere=True)
                found = self._match(loose, text, approved_replies) if loose != template[part] else None
            if found is None:
                return None
            fills += found
        return fills

    def _match(self, template: str, text: str, approved_replies: Collection[str]) -> tuple[str, ...] | None:
        """Follows every way of reading the text as the template. `reached` has the slots' fills by position."""
        reached: dict[int, tuple[str, ...]] = {0: ()}
        pieces = _pieces(template)
        for at, piece in enumerate(pieces):
            if piece == SLOT:
                start, following = min(reached), next(iter(pieces[at + 1 : at + 2]), None)
                ends = _starts_of(following, text, start)
                reached = {end: (*reached[start], text[start:end].strip()) for end in ends}
            elif PLACEHOLDER.fullmatch(piece):
                values = (piece, *self.case_values, *self.replies, *approved_replies)
                reached = {end: fills for start, fills in reached.items() for end in _ends(values, text, start, piece)}
            else:
                reached = {
                    start + len(piece): fills for start, fills in reached.items() if text.startswith(piece, start)
                }
            if not reached:
                return None
        return reached.get(len(text))


@lru_cache(maxsize=512)
def _pieces(template: str) -> list[str]:
    """The space around a reply or a slot may have come with what was filled in, so it is left out."""
    loose = re.sub(rf"\s*({re.escape(SLOT)}|{re.escape(REPLY)})\s*", r"\1", template)
    return [piece for piece in PLACEHOLDER.split(loose) if piece]


def _starts_of(piece: str | None, text: str, start: int) -> Iterator[int]:
    if piece is None:
        yield len(text)
    elif PLACEHOLDER.fullmatch(piece):
        yield from range(start, len(text) + 1)
    else:
        while (start := text.find(piece, start)) >= 0:
            yield start
            start += 1


def _ends(values: Iterable[str], text: str, start: int, placeholder: str) -> Iterator[int]:
    def past_space(at: int) -> int:
        while placeholder == REPLY and text[at : at + 1].isspace():
            at += 1
        return at

    start = past_space(start)
    for value in values:
        end = start + len(value)
        if text[start : start + 1].lower() == value[:1].lower() and text[start:end].lower() == value.lower():
            yield from range(end, past_space(end) + 1)


def _with_placeholders(text: str, names: Mapping[str, str], anywhere: bool = False) -> str:
    """A short value counts where no word follows it, since the input `refund` is not in "Refund only lost parcels"."""
    lowered = text.lower()
    by_lowered = {value.lower(): name for value, name in names.items()}
    values = sorted((value for value in names if value.lower() in lowered), key=len, reverse=True)
    if not values:
        return text

    def sought(value: str) -> str:
        regex = f"(?i:{re.escape(value)})" if names[value] == REPLY else re.escape(value)
        return regex if anywhere or is_long(value) or any(map(str.isdigit, value)) else rf"{regex}(?! \w)"

    # Placeholders are matched too, so that nothing is replaced inside one.
    any_value = rf"{PLACEHOLDER.pattern}|(?<![A-Za-z0-9_])(?:{'|'.join(map(sought, values))})(?![A-Za-z0-9_])"
    return re.sub(any_value, lambda found: found[1] or by_lowered.get(found[0].lower(), found[0]), text)
