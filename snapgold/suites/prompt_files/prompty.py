"""Microsoft's `.prompty` files, of the first and the second version.

Their library reads only one version at a time, wants the application's keys, and would clash with the application's
own copy of it. So MiniJinja renders them here, and the tests compare that with the library.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import minijinja

from snapgold import limits
from snapgold.errors import Place, PlacedError, SnapgoldError
from snapgold.suites.conversation import read_turns
from snapgold.suites.prompt_files.base import EarlierTurns, FilePiece, Marks, Media, PromptFile, TurnStart, front_matter
from snapgold.suites.prompt_files.prompty_settings import PromptyHeader
from snapgold.suites.templates.tags import includes_in, made_strict
from snapgold.text import map_strings
from snapgold.typed import plain
from snapgold.wire import media

_ROLE_LINE = re.compile(
    r"^[ \t]*#?[ \t]*(system|developer|user|assistant|tool|function)(?:\[[^\n]*\])?[ \t]*:[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
# Put after a line of a value that looks like a role, so that it starts no turn. Unicode keeps it for such inner use.
_NO_ROLE = "\ufdd0"
_MARKDOWN_IMAGE = re.compile(r"!\[[^\]]*\]\(\s*([^)\s]+)[^)]*\)")
_UNDEFINED = re.compile(r"`(.+)` is undefined")
# A loop over earlier turns, of which a case may well have none.
_HISTORY = re.compile(r"{%-?\s*for\s+\w+\s+in\s+(\w*history\w*)\s*-?%}", re.IGNORECASE)
_RICH_KINDS = {"thread": "", "image": media.ANY_IMAGE, "file": media.PDF, "audio": "audio/*"}


@dataclass
class Prompty(PromptFile):
    is_first_version: bool = False
    # By input: its kind, such as `string` or `thread`.
    kinds: dict[str, str] = field(default_factory=dict)

    def compile(self) -> Iterable[str]:
        if include := next(includes_in(self.source), None):
            message = f"snapgold cannot build a Prompty file on `{include.target}`. Write the whole prompt in it."
            raise PlacedError(self.place_of(include.target), message)
        # A missing variable is false in a condition, and an error elsewhere. The library's type hints lack that mode.
        self._environment = minijinja.Environment(  # type: ignore[call-overload]
            undefined_behavior="semi_strict",
            keep_trailing_newline=True,
            auto_escape_callback=lambda name: False,
            fuel=limits.TEMPLATE_STEPS,
            filters={"tojson": _to_json, "e": _escape, "escape": _escape},
        )
        try:
            self._environment.add_template("prompt", made_strict(self.source))
        except minijinja.TemplateError as error:
            raise self._explain(error, {}) from None
        return {*self._environment.undeclared_variables_in_str(self.source), *self.kinds}

    def render(self, values: dict[str, Any]) -> list[FilePiece]:
        marks = Marks()
        rich = {name: _rich(name, kind, values.get(name)) for name, kind in self.kinds.items() if kind in _RICH_KINDS}
        filled = map_strings(plain(values), lambda text: _ROLE_LINE.sub(rf"\g<0>{_NO_ROLE}", text))
        filled |= {name: marks(piece) for name, piece in rich.items()}
        try:
            text = self._environment.render_template("prompt", **filled)
        except minijinja.TemplateError as error:
            raise self._explain(error, values) from None
        except (ValueError, TypeError, AttributeError, LookupError) as error:
            raise PlacedError(self.template.place, f"template error: {error}.") from None
        text = _ROLE_LINE.sub(lambda line: marks(self._role(line[1].lower())), text).replace(_NO_ROLE, "")
        if self.is_first_version:
            text = _MARKDOWN_IMAGE.sub(lambda image: marks(Media(self._beside(image[1]))), text)
        pieces = marks.split(text)
        # Earlier turns that the template gives no place go at its end.
        left_over = [piece for piece in rich.values() if isinstance(piece, EarlierTurns) and piece not in pieces]
        return [TurnStart("system"), *pieces, *left_over]

    def trimmed(self, text: str) -> str:
        return text.strip() if self.is_first_version else text.strip("\n")

    def _role(self, name: str) -> TurnStart:
        if name in ("tool", "function"):
            message = f"a `{name}` turn does not say which call it answers. Put the call and its result in `messages`."
            raise PlacedError(self.place_of(f"{name}:"), message)
        return TurnStart("system" if name == "developer" else name)

    def _beside(self, address: str) -> str:
        return address if ":" in address else f"{Path(self.name).parent}/{address}"

    def _explain(self, error: minijinja.TemplateError, values: dict[str, Any]) -> PlacedError:
        if undefined := _UNDEFINED.search(error.detail or ""):
            return self.missing(undefined[1], values)
        line = self.source.split("\n")[(error.line or 1) - 1].strip()
        place = Place(self.name, self.place_of(self.source).line + (error.line or 1) - 1)
        return PlacedError(place, f"snapgold cannot render `{line[:80]}`: {error.detail or error.kind}.")


def _rich(name: str, kind: str, value: Any) -> FilePiece:
    if kind == "thread":
        return EarlierTurns(read_turns(plain(value)) if value else [])
    if not value:
        raise SnapgoldError(f"`{name}` is not defined. Add the path or the address of the {kind} to the case.")
    return Media(str(value), _RICH_KINDS[kind])


def _to_json(value: Any, indent: int | None = None) -> str:
    """As Jinja's, which sorts keys and escapes more than MiniJinja's."""
    text = json.dumps(map_strings(value, lambda text: text.replace(_NO_ROLE, "")), sort_keys=True, indent=indent)
    return re.sub("[<>&']", lambda found: f"\\u{ord(found[0]):04x}", text)


def _escape(value: Any) -> str:
    return str(value).translate(str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;"}))


def read(text: str, name: str, root: Path) -> PromptFile:
    data, body = front_matter(text, name)
    header = PromptyHeader(plain(data or {}), (root / name).parent, root)
    inputs = header.inputs()
    return Prompty(
        name,
        text,
        body.lstrip(),
        settings=header.settings(),
        defaults={key: each["default"] for key, each in inputs.items() if each.get("default") is not None},
        optional=frozenset((*(key for key in inputs if inputs[key].get("required") is False), *_HISTORY.findall(body))),
        is_first_version=header.is_first_version,
        kinds={key: str(each.get("kind")) for key, each in inputs.items()},
    )
