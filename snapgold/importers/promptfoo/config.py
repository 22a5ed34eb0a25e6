"""A config file: where its references lead, and how its templates are filled."""

import os
import re
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Prefix

from snapgold.errors import Place, SnapgoldError
from snapgold.importers.draft import Draft, Unsupported
from snapgold.importers.promptfoo import nunjucks
from snapgold.importers.source_files import JSON, YAML, read_document
from snapgold.suites.readers.text_file import matching, read_text, shown
from snapgold.suites.templates.rendering import MissingVariable, Renderer
from snapgold.text import shorten

_CODE = re.compile(r"\.(?:[cm]?[jt]s|py|rb|go|sh)(?::[\w.]+)?$|^(?:exec|package):", re.IGNORECASE)
_BINARY = re.compile(r"\.(?:pdf|png|jpe?g|gif|bmp|webp|svg|mp[34]|wav|webm|mov|xlsx?)(?:#.*)?$", re.IGNORECASE)
_BUILT_IN = ("env", "_conversation")


class Config:
    def __init__(self, draft: Draft, path: Path, document: dict[str, Any]) -> None:
        self.draft = draft
        self.document = document
        self.place = Place(shown(path, draft.root))
        self._folder = path.parent
        # A config must not copy just any file of the machine into a suite.
        self._edge = draft.root if path.is_relative_to(draft.root) else path.parent
        self._renderer = Renderer(self._edge, ".")

    def files(self, reference: str, folder: Path | None = None) -> list[Path]:
        """The path starts at `folder`, or else at the config's."""
        name = reference.removeprefix("file://")
        if _CODE.search(name):
            raise Unsupported(f"{name} is code, which is never run")
        if "://" in name or _BINARY.search(name):
            raise Unsupported(f"{name.partition('?')[0]} is not a local text file")
        try:
            return matching(self._edge, os.path.relpath((folder or self._folder) / name.replace("\\", "/"), self._edge))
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
        """As snapgold would. A missing variable prints nothing in promptfoo, so it is added as empty text."""
        self.variables_in(source)
        try:
            return self._renderer.render(self._renderer.from_text(source, self.place), variables)
        except MissingVariable as error:
            if not error.name.isidentifier() or error.name in (*variables, *_BUILT_IN):
                raise Unsupported(f"`{error.name}` has no value") from None
            variables[error.name] = ""
            return self.render(source, variables)
        except SnapgoldError as error:
            raise Unsupported(getattr(error, "message", str(error))) from None

    def render_as_promptfoo(self, source: str, variables: dict[str, Any]) -> str:
        if built_in := self.variables_in(source).intersection(_BUILT_IN).difference(variables):
            raise Unsupported(f"`{min(built_in)}` has no value")
        return nunjucks.render(source, variables)

    def fitted(self, templates: list[str], variables: dict[str, Any]) -> dict[str, Any]:
        """Variables with which snapgold sends the very prompt that promptfoo would."""
        wanted = [self.render_as_promptfoo(template, variables) for template in templates]
        used = {name for template in templates for name in self.variables_in(template)}
        # JavaScript turns the cell `9` into a number where it needs one, and Jinja does not.
        numbers = {name: int(value) for name, value in variables.items() if name in used and _is_digits(value)}
        reasons = []
        for changed in ({}, numbers, *({name: number} for name, number in numbers.items())):
            candidate = variables | changed
            try:
                # The second time, every template sees the empty texts that any of them added.
                for _ in range(2):
                    sent = [self.render(template, candidate) for template in templates]
            except Unsupported as reason:
                reasons.append(str(reason))
                continue
            if sent == wanted:
                for name in sorted(candidate.keys() - variables.keys()):
                    self.draft.note(f"where a test has no `{name}` it is now empty text, as promptfoo would print it")
                return candidate
            reasons.append(_difference("\n".join(wanted), "\n".join(sent)))
        raise Unsupported(reasons[0])


def _is_digits(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", value))


def _difference(theirs: str, ours: str) -> str:
    start = max(0, Prefix.similarity(theirs, ours) - 10)
    return f'promptfoo would send "{shorten(theirs[start:], 40)}" where snapgold sends "{shorten(ours[start:], 40)}"'
