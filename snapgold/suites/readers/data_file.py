"""A JSON or YAML file of the project that holds one value, such as a schema."""

from pathlib import Path
from typing import Any

from snapgold.suites.readers.json_file import json_items
from snapgold.suites.readers.text_file import inside, read_text, shown
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.typed import plain


def read_data(root: Path, name: str) -> Any:
    path = inside(root, name)
    text, file = read_text(path, root), shown(path, root)
    if path.suffix.lower() != ".json":
        return plain(read_yaml(text, file))
    items = [plain(item) for _, item in json_items(text, file)]
    return items[0] if len(items) == 1 and not text.lstrip().startswith("[") else items
