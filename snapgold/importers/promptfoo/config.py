"""A config file: where its references lead, and how its templates are filled."""

import os
import re
from pathlib import Path
from typing import Any

from snapgold.errors import Place, SnapgoldError
from snapgold.importers.draft import Draft, Unsupported
from snapgold.importers.reading import JSON, YAML, read_document
from snapgold.suites.readers.text_file import matching, read_text, shown
from snapgold.suites.templates.rendering import MissingVariable, Renderer
from snapgold.typed import as_text

_CODE = re.compile(r"\.(?:[cm]?[jt]s|py|rb|go|sh)(?::[\w.]+)?$|^(?:exec|package):", re.IGNORECASE)
_BINARY = re.compile(r"\.(?:pdf|png|jpe?g|gif|bmp|webp|svg|mp[34]|wav|webm|mov|xlsx?)(?:#.*)?$", re.IGNORECASE)


class Config:
    def __init__(self, draft: Draft, path: Path, document: dict[str, Any]) -> None:
        self.draft = draft
        self.document = document
        self.place = Place(shown(path, draft.root))
        self._folder = path.parent
        # A config must not copy just any file of the machine into a suite.
        self._edge = draft.root if path.is_relative_to(draft.root) else path.parent
        self._renderer = Renderer(self._edge, ".")

    def files(self, reference: str) -> list[Path]:
        name = reference.removeprefix("file://")
        if _CODE.search(name):
            raise Unsupported(f"{name} is code, which is never run")
        if "://" in name or _BINARY.search(name):
            raise Unsupported(f"{name.partition('?')[0]} is not a local text file")
        try:
            return matching(self._edge, os.path.relpath(self._folder / name.replace("\\", "/"), self._edge))
        except SnapgoldError as error:
            reason = str(error).replace("the project root", "the config's folder")
            raise SnapgoldError(f"{self.place}: {reason}") from None

    def content(self, path: Path) -> Any:
        if path.suffix.lower() in (*YAML, *JSON):
            return read_document(path, self.draft.root)
        return read_text(path, self.draft.root).strip()

    def resolved(self, value: Any) -> Any:
        """What a `file://` or a `$ref` stands for."""
        if isinstance(value, str) and value.startswith("file://"):
            first, *others = self.files(value)
            if others:
                raise Unsupported(f"{value} names several files")
            return self.content(first)
        if not (isinstance(value, dict) and value.keys() == {"$ref"}):
            return value
        target: Any = {"#": self.document}
        for step in str(value["$ref"]).split("/"):
            if not isinstance(target, dict) or step not in target:
                raise Unsupported(f"`{value['$ref']}` leads to nothing in this file")
            target = target[step]
        return target

    def variables_in(self, source: str) -> frozenset[str]:
        if re.search(r"{%-?\s*(?:include|import|from|extends)\b", source):
            raise Unsupported("it includes another template")
        try:
            return self._renderer.from_text(source, self.place).variables
        except SnapgoldError as error:
            raise Unsupported(getattr(error, "message", str(error))) from None

    def render(self, source: str, variables: dict[str, Any]) -> str:
        """A missing variable prints nothing in promptfoo, so it is added to `variables` as empty text."""
        self.variables_in(source)
        try:
            return self._renderer.render(self._renderer.from_text(source, self.place), variables)
        except MissingVariable as error:
            if not error.name.isidentifier() or error.name in (*variables, "env", "_conversation"):
                raise Unsupported(f"`{error.name}` has no value") from None
            self.draft.note(f"where a test has no `{error.name}` it is now empty text, as promptfoo would print it")
            variables[error.name] = ""
            return self.render(source, variables)
        except SnapgoldError as error:
            raise Unsupported(getattr(error, "message", str(error))) from None


def as_javascript(value: Any) -> Any:
    """JavaScript prints 1.10 as 1.1, and 2.0 as 2."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(value)
    return value


def printed(value: Any) -> str:
    return as_text(as_javascript(value))
