"""YAML that means what was typed: `NO`, `02134` and `12:30` stay text, and every value knows its line."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from snapgold import limits
from snapgold.errors import Place, PlacedError
from snapgold.scoring.shape import too_deep
from snapgold.suites.readers.text_file import pasting_hint
from snapgold.typed import LinedDict, LinedList, read_float

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS: dict[str, Any] = {"": None, "~": None}
for _word, _value in (("null", None), ("true", True), ("false", False)):
    _WORDS.update(dict.fromkeys((_word, _word.title(), _word.upper()), _value))
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99}|(?=\.[0-9]))(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_HASH_SIGN = re.compile(r" ?#(\w+)")
_COLOUR_OR_NUMBER = re.compile(r"[0-9]\w*|[0-9a-fA-F]{6}")
_HINTS = {
    "mapping values are not allowed": 'Put text that holds ": " in quotes, and check the indentation.',
    "cannot start any token": "Indent with spaces, not tabs, and quote text that starts with @, ` or %.",
    "tab character": "Indent with spaces, not tabs.",
    "Unicode character escape": r"Type the character itself, or write it with eight digits, as in \U0001F600.",
    "escape": "Put text with backslashes, such as a regex, in 'single quotes'.",
    "hexdecimal": "Put text with backslashes, such as a path, in 'single quotes'.",
}
_USUAL_HINT = "Check the indentation, and quote text that starts with [, { or a quote mark."


def read_yaml(text: str, file: str, first_line: int = 1) -> Any:
    # A block of text at the very end must not depend on whether the editor adds a last newline.
    text = text.removeprefix("\ufeff").removesuffix("\n") + "\n"
    try:
        return _Builder(text, Place(file, first_line)).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line, problem = mark.line if mark else 0, error.problem or "not valid YAML"
        # The parser reads ahead, and can reach a limit of its own first.
        if "nesting" in problem:
            raise PlacedError(Place(file, first_line + line), str(too_deep())) from None
        hint = pasting_hint(text, line + 1) or next((_HINTS[key] for key in _HINTS if key in problem), _USUAL_HINT)
        raise PlacedError(Place(file, first_line + line), f"{problem}. {hint}") from None
    except (yaml.YAMLError, UnicodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        place = Place(file, first_line + text.count("\n", 0, found.start() if found else 0))
        what = f"the character U+{ord(found[0]):04X}" if found else "a character here"
        raise PlacedError(place, f"YAML cannot hold {what}. Remove it, or escape it in double quotes.") from None


def _scalar(event: Any) -> Any:
    text = event.value
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return text
    if text in _WORDS:
        return _WORDS[text]
    if text != "-0" and (number := _NUMBER.fullmatch(text)):
        return read_float(text) if number[1] or number[2] else int(text)
    return text


class _Builder:
    """Builds values from the parser's events, which is what lets it stop at the limits."""

    def __init__(self, text: str, start: Place) -> None:
        self._text = text
        self._events: Iterator[Any] = yaml.parse(text, Loader=_Loader)
        self._start = start
        self._has_hash_signs = bool(_HASH_SIGN.search(text))
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        # Roughly the characters so far, and how many of them aliases added.
        self._size = self._expansion = 0
        self._deepest = 0

    def document(self) -> Any:
        document = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, 1)
                if document is not None and value is not None:
                    raise self._error(event, "a second YAML document starts here. Remove the --- above it.")
                document = document if value is None else value
        return document

    def _line(self, event: Any) -> int:
        return self._start.line + int(event.start_mark.line)

    def _error(self, event: Any, message: str) -> PlacedError:
        return PlacedError(Place(self._start.file, self._line(event)), message)

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            raise self._error(event, f"YAML reads `{event.tag}` as a tag. Put the text in quotes.")
        if depth > limits.NESTING:
            raise self._error(event, str(too_deep()))
        size_before, deepest_before, self._deepest = self._size, self._deepest, depth
        if isinstance(event, yaml.ScalarEvent):
            self._size += 1 + len(event.value) // 20
            value = _scalar(event)
            if self._has_hash_signs and not event.style:
                self._refuse_lost_text(event, value)
        else:
            self._size += 1
            value = self._list(event, depth) if isinstance(event, yaml.SequenceStartEvent) else self._dict(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _refuse_lost_text(self, event: Any, value: Any) -> None:
        """In `Order #123 is late`, YAML takes all but the first word for a comment."""
        if not (sign := _HASH_SIGN.match(self._text, event.end_mark.index)):
            return
        word = sign[1]
        in_sentence = isinstance(value, str) and " " in value
        if in_sentence or (not isinstance(value, int | float) and _COLOUR_OR_NUMBER.fullmatch(word)):
            fix = "Put the text in quotes or, if it is a comment, a space after the #."
            raise self._error(event, f"YAML drops `#{word}` and the rest of this line as a comment. {fix}")

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(event, f"*{event.anchor} names no finished anchor. Quote text that starts with *.")
        value, size, height = self._anchors[event.anchor]
        self._size += size
        self._expansion += size
        self._deepest = max(self._deepest, depth + height)
        if self._deepest > limits.NESTING:
            raise self._error(event, str(too_deep()))
        if self._expansion > limits.ALIAS_EXPANSION:
            limit = f"the alias expansion limit of {limits.ALIAS_EXPANSION:,} values"
            raise self._error(event, f"aliases expand past {limit}. Use fewer aliases inside anchors.")
        return value

    def _list(self, start: Any, depth: int) -> LinedList:
        items = LinedList()
        items.line, items.lines = self._line(start), []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.lines.append(self._line(event))
            items.append(self._value(event, depth + 1))
        return items

    def _dict(self, start: Any, depth: int) -> LinedDict:
        items = LinedDict()
        items.line, items.lines = self._line(start), {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, 'a value that starts with {{ needs quotes: "{{ name }}".')
            key, following = event.value, next(self._events)
            if key.startswith("\xa0") and not event.style:
                raise self._error(event, "this line is indented with no-break spaces. Type plain spaces instead.")
            if start.flow_style and self._has_no_colon(event, following):
                raise self._error(event, f"`{key}` has no value. Inside {{ }}, quote text that holds a comma.")
            value = self._value(following, depth + 1)
            if key == "<<" and not event.style:
                self._merge(items, value, event)
            elif key in items.lines:
                raise self._error(event, f"the key `{key}` is repeated (first on line {items.lines[key]}). Keep one.")
            else:
                items[key], items.lines[key] = value, self._line(event)
        return items

    def _has_no_colon(self, key: Any, value: Any) -> bool:
        return ":" not in self._text[key.end_mark.index : value.start_mark.index]

    def _merge(self, items: LinedDict, value: Any, event: Any) -> None:
        for merged in value if isinstance(value, list) else [value]:
            if not isinstance(merged, dict):
                raise self._error(event, "<< takes an alias of keys and values.")
            items.update({key: item for key, item in merged.items() if key not in items})
