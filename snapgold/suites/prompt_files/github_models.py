"""The `.prompt.yml` files of GitHub Models. Their templates only have `{{name}}`."""

import json
import re
from collections.abc import Iterable
from typing import Any

from snapgold.errors import Place, PlacedError, SnapgoldError, suggest
from snapgold.suites.prompt_files.base import FilePiece, PromptFile, TurnStart, section, settings_of
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.typed import as_text, place_of, plain

_ROLES = ("system", "user", "assistant")
# The turns are kept as one text with these lines between them, so that an edit shows like that of any template.
_ROLE_LINE = re.compile(rf"\n?^{{% ({'|'.join(_ROLES)}) %}}$\n?", re.MULTILINE)
PLACEHOLDER = re.compile(r"{{([^\W\d][\w.-]*)}}")
_SPACED_PLACEHOLDER = re.compile(r"{{(?: +([^\W\d][\w.-]*) *|([^\W\d][\w.-]*) +)}}")
_OPENAI_MODEL = re.compile(r"(?:openai/)?((?:gpt-(?!oss)|o\d).*)")


class GitHubPrompt(PromptFile):
    def compile(self) -> Iterable[str]:
        if spaced := _SPACED_PLACEHOLDER.search(self.source):
            message = f"GitHub's tools would send `{spaced[0]}` unfilled. Write it as {{{{{spaced[1] or spaced[2]}}}}}."
            raise PlacedError(self.place_of(spaced[0]), message)
        self._parts = _ROLE_LINE.split(self.source)
        return PLACEHOLDER.findall(self.source)

    def render(self, values: dict[str, Any]) -> list[FilePiece]:
        def fill(placeholder: re.Match[str]) -> str:
            if (value := values.get(placeholder[1])) is None:
                raise self.missing(placeholder[1], values)
            if isinstance(value, list | dict):
                message = (
                    f"`{placeholder[1]}` is a list or an object, which GitHub's tools print each in their own way."
                )
                raise PlacedError(self.place_of(placeholder[0]), f"{message} Write it as text.")
            return as_text(value)

        parts = enumerate(self._parts)
        return [TurnStart("user"), *(TurnStart(part) if at % 2 else PLACEHOLDER.sub(fill, part) for at, part in parts)]


def read(text: str, name: str) -> PromptFile:
    data = read_yaml(text, name)
    if not (isinstance(data, dict) and isinstance(data.get("messages"), list) and data["messages"]):
        raise SnapgoldError("a prompt file of GitHub Models lists its turns under `messages`. Add them.")
    messages = data["messages"]
    source = "\n".join(_turn(turn, place_of(messages, at, Place(name))) for at, turn in enumerate(messages))
    params = plain(section(data, "modelParameters"))
    if kind := data.get("responseFormat"):
        params["response_format"] = {"type": kind, **({"json_schema": _schema(data)} if kind == "json_schema" else {})}
    # Only OpenAI's models have the same name at their maker as at GitHub.
    model = _OPENAI_MODEL.fullmatch(str(data.get("model")))
    return GitHubPrompt(name, text, source, settings=settings_of(f"openai:{model[1]}" if model else "", params))


def _turn(turn: Any, place: Place) -> str:
    if not (isinstance(turn, dict) and "role" in turn and isinstance(turn.get("content"), str | int | float)):
        raise PlacedError(place, "a turn has a `role`, and text as its `content`. Correct it.")
    role, content = str(turn["role"]).lower(), as_text(turn["content"])
    if role not in _ROLES:
        raise PlacedError(place, f"a turn's role cannot be `{turn['role']}`. {suggest(role, _ROLES)}")
    if line := _ROLE_LINE.search(content):
        raise PlacedError(place, f"snapgold cannot send a line that is only `{line[0].strip()}`. Reword it.")
    return f"{{% {role} %}}\n{content}"


def _schema(data: dict[str, Any]) -> Any:
    given = data.get("jsonSchema")
    try:
        wanted = json.loads(given) if isinstance(given, str) else plain(given)
    except ValueError as error:
        raise SnapgoldError(f"`jsonSchema` is not JSON: {error}. Correct it.") from None
    if not (isinstance(wanted, dict) and isinstance(wanted.get("schema"), dict)):
        raise SnapgoldError("`responseFormat: json_schema` needs a `jsonSchema` with a `name` and a `schema`. Add it.")
    return wanted
