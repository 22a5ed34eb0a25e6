"""The two versions of a prompt, part by part: its templates, its stages and the files that it depends on."""

from collections.abc import Iterator

from snapgold.capture.stages.stored import as_templates, likeness, stages_in
from snapgold.records import Templates
from snapgold.scoring.normalise import unify_line_ends
from snapgold.suites.setup import DEPENDENCY

_TITLES = {
    "system": "system prompt",
    "prompt": "user prompt",
    "output_schema": "output schema",
    "tool_results": "tool results",
    "depends_on": "files in depends_on",
}


def differing_parts(before: Templates, after: Templates) -> Iterator[tuple[str, str, str]]:
    """The title and both texts of each."""
    before, after = _with_stage_names(before, after), _with_stage_names(after, before)
    old_files, new_files = _hashes(before), _hashes(after)
    for name in {**after, **before}:
        if name != "depends_on" and not name.startswith(DEPENDENCY):
            yield from _if_different(_title(name), before.get(name, ""), after.get(name, ""))
    unshown = []
    for file in sorted(name for name in {*old_files, *new_files} if old_files.get(name) != new_files.get(name)):
        old, new = (side.get(DEPENDENCY + file, None if file in _hashes(side) else "") for side in (before, after))
        if old is not None and new is not None and old != new:
            yield from _if_different(file, old, new)
        else:
            unshown.append(file)
    # No copy is kept of a file that is large, private or no text.
    lines = (
        "\n".join(f"{name} {files[name][:12]}" for name in unshown if name in files) for files in (old_files, new_files)
    )
    yield from _if_different(_TITLES["depends_on"], *lines)


def _if_different(title: str, old: str, new: str) -> Iterator[tuple[str, str, str]]:
    """Spaces count in a prompt, so they stay. The last newline is shown only as the end of the last line."""
    old, new = (unify_line_ends(text).removesuffix("\n") for text in (old, new))
    if old != new:
        yield title, old, new


def _hashes(templates: Templates) -> dict[str, str]:
    return {
        name: value
        for name, _, value in (line.rpartition(" ") for line in templates.get("depends_on", "").splitlines())
    }


def _title(name: str) -> str:
    stage, _, part = name.rpartition(": ")
    return f"{_TITLES.get(part, part)} of the stage {stage}" if stage else _TITLES.get(name, name)


def _with_stage_names(templates: Templates, other: Templates) -> Templates:
    """A lone stage has no name. Where the other side has named ones, it stands against the most like it."""
    own, others = stages_in(templates), stages_in(other)
    if list(own) != [""] or not others or "" in others:
        return templates
    name = max(others, key=lambda name: likeness(own[""], others[name]))
    return as_templates({name: own[""]}) | {key: text for key, text in templates.items() if key not in own[""]}
