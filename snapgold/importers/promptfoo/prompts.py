"""promptfoo's prompts, as text or as messages."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from snapgold.errors import Place, SnapgoldError
from snapgold.importers.draft import Unsupported, listed
from snapgold.importers.promptfoo.config import Config
from snapgold.importers.source_files import YAML
from snapgold.scoring.shape import parse_json
from snapgold.suites.readers.text_file import read_text
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.suites.yaml_writer import Shared
from snapgold.typed import place_of

_REFERENCE = re.compile(r"file://.+|\w+://\S+|exec:.+|[^\s{]+\.(?:txt|md|j2|jsonl?|ya?ml|csv|py|[cm]?[jt]s)(?::\w+)?")
_SEPARATOR = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
_DUMPED = re.compile(r"{{\s*([\w.]+)\s*\|\s*dump\s*(?:\|\s*safe\s*)?}}")
_LIKE_MESSAGES = re.compile(r'\s*(?:\[.*"role"\s*:|- role:)', re.DOTALL)


class Prompt(NamedTuple):
    label: str
    # The `system` and `prompt` templates.
    parts: dict[str, str]
    earlier_turns: Shared
    file: Path | None
    place: Place

    @property
    def templates(self) -> list[str]:
        return [*self.parts.values(), *(text for turn in self.earlier_turns for text in turn.values())]


def read_prompts(config: Config) -> list[Prompt]:
    entries = config.document.get("prompts", "{{ prompt }}")
    if isinstance(entries, dict):
        entries = [{"id": key, "label": label} for key, label in entries.items()]
    prompts = []
    for at, entry in enumerate(entries := listed(entries)):
        place = place_of(entries, at, config.place)
        given = entry if isinstance(entry, dict) else {"raw": entry}
        config.draft.drop_other_keys(place, given, ("id", "raw", "label"))
        with config.draft.carrying(place, "a prompt"):
            for text, file in _texts(config, given.get("raw", given.get("id"))):
                with config.draft.carrying(place, "a prompt"):
                    prompt = _prompt(str(given.get("label") or (file.stem if file else "prompt")), text, file, place)
                    for template in prompt.templates:
                        config.variables_in(template)
                    prompts.append(prompt)
    return prompts


def _texts(config: Config, source: Any) -> list[tuple[str, Path | None]]:
    if not isinstance(source, str):
        raise Unsupported("it is not text")
    if not _REFERENCE.fullmatch(source):
        return [(source, None)]
    found: list[tuple[str, Path | None]] = []
    for path in config.files(source):
        if path.suffix.lower() in (".csv", ".jsonl"):
            raise Unsupported(f"prompts are not read from {path.suffix} files")
        text = read_text(path, config.draft.root)
        parts = map(str.strip, _SEPARATOR.split(text)) if path.suffix.lower() == ".txt" else [text]
        found += [(part, path) for part in parts if part]
    return found


def _prompt(label: str, text: str, file: Path | None, place: Place) -> Prompt:
    # Here a comment needs a space after its opening.
    text = re.sub(r"{#(?![ -])(?=.*?#})", "{# ", text, flags=re.DOTALL)
    is_yaml = text.lstrip().startswith("- role:") or bool(file and file.suffix.lower() in YAML)
    if not (is_yaml or _LIKE_MESSAGES.match(text)):
        return Prompt(label, {"prompt": text}, Shared(), file, place)
    quoted = _DUMPED.sub(r'"{{ \1 }}"', text)
    try:
        messages = listed(read_yaml(quoted, label) if is_yaml else parse_json(quoted))
    except (ValueError, SnapgoldError):
        raise Unsupported("it is a list of messages only once its template is filled") from None
    turns = list(map(_turn, messages))
    system = "\n\n".join(turn["system"] for turn in turns if "system" in turn)
    turns = [turn for turn in turns if "system" not in turn]
    if not turns or "user" not in turns[-1] or any("assistant" not in turn for turn in turns[-2:-1]):
        raise Unsupported("its messages do not end with one user turn")
    parts = {"system": system} if system else {}
    return Prompt(label, {**parts, "prompt": turns[-1]["user"]}, Shared(turns[:-1]), file, place)


def _turn(message: Any) -> dict[str, str]:
    match message:
        case {"role": "system" | "user" | "assistant" as role, "content": str(content), **others} if not others:
            return {role: content}
    raise Unsupported("a message is not plain text of the system, the user or the assistant")
