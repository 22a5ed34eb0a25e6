"""`init`: a small project that works at once."""

import os
import re
from importlib.resources import files
from pathlib import Path

from snapgold.engine.options import RunOptions
from snapgold.errors import SnapgoldError
from snapgold.providers.registry import read_spec
from snapgold.root import SETTINGS_FILE, settings_file
from snapgold.store.files import write_atomically
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project, open_project
from snapgold.suites.readers.text_file import shown
from snapgold.text import to_json
from snapgold.workflows.update import update

_SUITE, _RECORDING = "support", "recordings/support.jsonl"
_WORKFLOWS = ("snapgold-pull-request.yml", "snapgold-approve.yml", "snapgold-nightly.yml")
# An underscore keeps it from being an account that anyone could register.
ACTION_PLACEHOLDER = "YOUR_ORG/snapgold@YOUR_REF"


def _starter(name: str) -> str:
    return files("snapgold").joinpath("starter", *name.split("/")).read_text(encoding="utf-8")


def scaffold(folder: Path, provider: str | None = None) -> list[str]:
    """The files written. A project that has a suite is left as it is."""
    root = folder.resolve()
    has_settings = (found := settings_file(root)) is not None and found.parent == root
    project = open_project(root) if has_settings else Project(root)
    if has_settings and suite_files(project):
        return []

    prompt = f"{project.settings.prompts_dir}/{_SUITE}.md"
    suite = _starter(f"fixtures/{_SUITE}.yaml").replace(f"prompts/{_SUITE}.md", prompt)
    contents = {} if has_settings else {SETTINGS_FILE: _starter(SETTINGS_FILE)}
    contents[prompt] = _starter(f"prompts/{_SUITE}.md")
    if provider:
        read_spec(provider, project)
        suite = re.sub(r"# Sample replies.*\nprovider: .*", lambda _: f"provider: {to_json(provider)}", suite)
    else:
        contents[_RECORDING] = _starter(_RECORDING)
    contents[f"{project.settings.fixtures_dir}/{_SUITE}.yaml"] = suite

    written = write_missing({root / name: text for name, text in contents.items()}, root)
    # Only where every file is the starter's own: anything else could call a model that nobody asked for.
    if not provider and len(written) == len(contents):
        update(open_project(root), RunOptions(selectors=(_SUITE,)))
        written.append(f"{shown(project.goldens / _SUITE, root)}/")
    return written


def workflows(folder: Path, action: str | None) -> dict[Path, str]:
    """The GitHub workflows for the project in `folder`, by their place in its repository."""
    if action and not re.fullmatch(r"[\w-]+(/[\w.-]+)+@[\w./-]+|\./[\w./-]*", action):
        raise SnapgoldError("write --action as OWNER/REPOSITORY@REF, or as ./FOLDER for a copy in your repository.")
    root = folder.resolve()
    repository = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    contents = {}
    for name in _WORKFLOWS:
        text = _starter(f"workflows/{name}").replace('PROJECT: "."', f"PROJECT: {to_json(shown(root, repository))}")
        contents[repository / ".github" / "workflows" / name] = _with_action(text, action) if action else text
    return contents


def _with_action(workflow: str, action: str) -> str:
    """The action that approves is in a folder of the other."""
    place, at, ref = action.partition("@")
    placeholder = ACTION_PLACEHOLDER.replace("@", "(/approve)?@") + ".*"
    return re.sub(
        placeholder, lambda found: f"{place.rstrip('/')}{found[1]}{at}{ref}" if found[1] else action, workflow
    )


def write_missing(contents: dict[Path, str], folder: Path) -> list[str]:
    """The files written, named from `folder`."""
    missing = [path for path in contents if not path.exists()]
    for path in missing:
        write_atomically(path, contents[path].encode())
    return [Path(os.path.relpath(path, folder.resolve())).as_posix() for path in missing]
