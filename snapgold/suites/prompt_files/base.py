"""What the kinds of prompt file share: settings that are defaults, and a template that gives whole turns."""

import re
import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from snapgold import limits
from snapgold.errors import Place, PlacedError, SnapgoldError
from snapgold.records import Attachment, Message
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.suites.templates.rendering import MissingVariable, Template, missing_variable
from snapgold.text import shorten
from snapgold.wire import media

# Comments, such as a licence, may stand above it.
_FRONT_MATTER = re.compile(
    r"(?:(?:#[^\n]*|[ \t]*)\n)*---[ \t]*\n(?P<data>.*?)(?:^---[ \t]*(?:\n|\Z)|(?P<open>\Z))", re.DOTALL | re.MULTILINE
)


class TurnStart(NamedTuple):
    """Starts a turn."""

    name: str


class Media(NamedTuple):
    address: str
    media_type: str = media.ANY_IMAGE


class EarlierTurns(NamedTuple):
    """Earlier turns. None stands for the case's `messages`."""

    turns: list[Message] | None = None


FilePiece = str | TurnStart | Media | EarlierTurns


class Marks:
    """Lets a template engine, which only makes text, give pieces too. No value can imitate a mark."""

    def __init__(self) -> None:
        self._fence = secrets.token_hex(8)
        self._pieces: list[FilePiece] = []

    def __call__(self, piece: FilePiece) -> str:
        self._pieces.append(piece)
        return f"{self._fence}{len(self._pieces) - 1}{self._fence}"

    def split(self, text: str) -> list[FilePiece]:
        parts = re.split(rf"{self._fence}(\d+){self._fence}", text)
        return [self._pieces[int(part)] if at % 2 else part for at, part in enumerate(parts)]


@dataclass
class PromptFile:
    """`source` is only what the model is sent. Metadata, keys and test data are in `text` alone."""

    name: str
    text: str
    source: str
    includes: dict[str, str] = field(default_factory=dict)
    # Under the names that a suite has for them.
    settings: dict[str, Any] = field(default_factory=dict)
    # By setting: why the suite has to give it, since the file only refers to it.
    needs: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    optional: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        self.template = Template(self.source, self.place_of(self.source), frozenset(self.compile()), self.includes)

    def compile(self) -> Iterable[str]:
        """Returns the template's variables."""
        raise NotImplementedError

    def render(self, values: dict[str, Any]) -> list[FilePiece]:
        """Starts with a `Role`."""
        raise NotImplementedError

    def trimmed(self, text: str) -> str:
        """A turn's text, without the space around it that the file's own tool drops."""
        return text

    def with_texts(self, texts: Mapping[str, str]) -> Self | None:
        """Another version, from its texts by file. None if that version was not made from this file."""
        includes = {name: text for name, text in texts.items() if name != self.name}
        return replace(self, source=texts[self.name], includes=includes) if texts.get(self.name) else None

    def place_of(self, words: str) -> Place:
        found = self.text.find(words, max(self.text.rfind(self.source), 0))
        return Place(self.name, 1 + self.text.count("\n", 0, max(found, 0)))

    def missing(self, name: str, values: Mapping[str, Any]) -> MissingVariable:
        tag = re.search(rf"{{[{{%][^{{}}]*\b{re.escape(name)}\b", self.source)
        return missing_variable(self.place_of(tag[0] if tag else self.source), name, values)

    def turns(
        self, variables: Mapping[str, Any], history: list[Message], read_file: Callable[[str], Attachment]
    ) -> list[Message]:
        """`history` goes where the file says, or else before its last turn if that is the user's."""
        pieces = self._pieces({**self.defaults, **variables})
        if sum(len(piece) for piece in pieces if isinstance(piece, str)) > limits.RENDERED_CHARACTERS:
            raise PlacedError(self.template.place, "this is past the rendered size limit. Send less text.")
        turns: list[Message] = []
        role, text = "", ""
        files: tuple[Attachment, ...] = ()
        for piece in (*pieces, TurnStart("")):
            if isinstance(piece, str):
                text += piece
            elif isinstance(piece, Media):
                files += (self._attachment(piece, role, read_file),)
            else:
                if text.strip() or files:
                    turns.append(Message(role, self.trimmed(text), attachments=files))
                text, files = "", ()
                if isinstance(piece, TurnStart):
                    role = piece.name
                else:
                    turns += history if piece.turns is None else piece.turns
        if EarlierTurns() not in pieces:
            at = len(turns) - bool(turns and turns[-1].role == "user")
            turns[at:at] = history
        return turns

    def _pieces(self, values: dict[str, Any]) -> list[FilePiece]:
        """The file's own tool prints nothing for any missing variable. Here only an optional one may be missing."""
        while True:
            try:
                return self.render(values)
            except MissingVariable as error:
                if error.name not in self.optional or error.name in values:
                    raise
                values[error.name] = ""

    def _attachment(self, given: Media, role: str, read_file: Callable[[str], Attachment]) -> Attachment:
        if role != "user":
            raise PlacedError(self.template.place, f"a `{role}` turn cannot hold a file. Move it to a `user` turn.")
        if not given.address.startswith(("http://", "https://", "data:")):
            return read_file(given.address)
        is_known = given.media_type == media.PDF or given.media_type.startswith("image/")
        kind = media.PDF if given.media_type == media.PDF else media.ANY_IMAGE
        if is_known and (attachment := media.from_url(given.address, kind)):
            return attachment
        raise PlacedError(self.template.place, f"{shorten(given.address)} is neither an image nor a PDF. Leave it out.")


def front_matter(text: str, name: str) -> tuple[dict[str, Any] | None, str]:
    """The data between the `---` lines at the top, if there are any, and the text below them."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return None, text
    first_line = 1 + text.count("\n", 0, match.start("data"))
    if match["open"] is not None:
        raise PlacedError(Place(name, first_line - 1), "this `---` is never closed. Add another below the settings.")
    data = read_yaml(match["data"], name, first_line) or {}
    if not isinstance(data, dict):
        raise PlacedError(Place(name, first_line), "between the `---` lines go keys and values. Correct them.")
    return data, text[match.end() :]


def section(data: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(value := data.get(key) or {}, dict):
        raise SnapgoldError(f"`{key}` holds keys and values. Correct it.")
    return value


def settings_of(provider: str, params: Mapping[str, Any], **more: Any) -> dict[str, Any]:
    """`params` may be in OpenAI's words or in camel case. Their tools and their schema become settings."""
    params = {_PARAM_NAMES.get(name, name): value for name, value in params.items() if value is not None}
    found = {"provider": provider, "tools": params.pop("tools", None)}
    match params.get("response_format"):
        case {"json_schema": {"schema": dict(schema)} as wanted}:
            found |= {"output_schema": schema, "strict_schema": wanted.get("strict") is True}
            del params["response_format"]
        case {"type": "text"}:
            del params["response_format"]
    return {key: value for key, value in (*found.items(), *more.items(), ("params", params)) if value}


_PARAM_NAMES = {
    **dict.fromkeys(("maxTokens", "maxOutputTokens", "maxCompletionTokens"), "max_tokens"),
    **dict.fromkeys(("stop", "stopSequences"), "stop_sequences"),
    "topP": "top_p",
    "topK": "top_k",
    "frequencyPenalty": "frequency_penalty",
    "presencePenalty": "presence_penalty",
    "reasoningEffort": "reasoning_effort",
    "allowMultipleToolCalls": "parallel_tool_calls",
}
