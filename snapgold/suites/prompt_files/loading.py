"""Tells whether a file is another tool's prompt file, and lays its settings under the suite's."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snapgold.errors import Place, PlacedError, Problems, SnapgoldError
from snapgold.suites.project import Layer
from snapgold.suites.readers.text_file import inside, read_text, shown

if TYPE_CHECKING:
    from snapgold.suites.prompt_files.base import PromptFile

GITHUB_ENDINGS = (".prompt.yml", ".prompt.yaml")
# People also give the ending `.prompt` to a plain template. Dotprompt's have front matter or Handlebars' own tags.
_DOTPROMPT = re.compile(r"\A(?:(?:#.*|[ \t]*)\n)*---[ \t]*\n|{{~?\s*(?:[#>]|(?:role|media|json) +[\w\"'])")


def read_prompt_file(root: Path, name: str) -> "PromptFile | None":
    """None for a plain template."""
    ending = name.lower()
    if not ending.endswith((".prompty", ".prompt", *GITHUB_ENDINGS)) or not (path := inside(root, name)).is_file():
        return None
    text, name = read_text(path, root), shown(path, root)
    try:
        if ending.endswith(GITHUB_ENDINGS):
            from snapgold.suites.prompt_files import github_models

            return github_models.read(text, name)
        if ending.endswith(".prompty"):
            from snapgold.suites.prompt_files import prompty

            return prompty.read(text, name, root)
        if _DOTPROMPT.search(text):
            from snapgold.suites.prompt_files import dotprompt

            return dotprompt.read(text, name, root)
    except SnapgoldError as error:
        raise error if isinstance(error, PlacedError) else PlacedError(Place(name, 1), str(error)) from None
    return None


def with_defaults(layer: Layer, file: "PromptFile", providers: Mapping[str, Any], problems: Problems) -> Layer:
    """Whatever the user wrote wins, also a named provider's params. A param that is null drops the file's."""
    values = {**file.settings, **layer.values}
    if "output_schema" in layer.values and "strict_schema" not in layer.values:
        values.pop("strict_schema", None)
    named = providers.get(values.get("provider", ""))
    own, written = file.settings.get("params", {}), layer.values.get("params", {})
    kept = {name: value for name, value in own.items() if not (named and name in named.params)}
    values["params"] = {name: value for name, value in (kept | written).items() if value is not None or name not in own}
    for setting, why in file.needs.items():
        if setting not in layer.values:
            problems.add(layer.places["prompt"], f"{file.name} is not enough: {why}. Add `{setting}` to the suite.")
    return layer._replace(values=values, places={**dict.fromkeys(values, Place(file.name, 1)), **layer.places})
