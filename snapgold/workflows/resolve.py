"""`resolve`: ends git's conflicts in the goldens folder, so that each golden is one side's, whole."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from snapgold.errors import Place, PlacedError, SnapgoldError
from snapgold.store import golden_format
from snapgold.store.git_merge import Files, Merge
from snapgold.store.golden_reader import DATA_FOLDER, SUFFIX, is_named_by_content
from snapgold.store.goldens import GoldenStore
from snapgold.suites.case_ids import file_stem
from snapgold.suites.project import Project
from snapgold.suites.selection import Selection

MergeSide = Literal["ours", "theirs"]


class Kept(NamedTuple):
    # SUITE/ID, or the path of a file that is no golden.
    name: str
    # "edited" is a file whose conflict someone had already ended by hand.
    side: MergeSide | Literal["edited"]
    # The side that was asked for has no such golden.
    is_survivor: bool = False


class Resolution(NamedTuple):
    kept: list[Kept]
    # How many files of samples, templates and carry-overs were put right.
    other_files: int
    # How many goldens in conflict the selectors left out.
    left: int


def resolve(project: Project, side: MergeSide, selectors: Sequence[str] = ()) -> Resolution:
    merge, store = Merge(project.root, project.goldens), GoldenStore(project)
    ours, theirs = merge.sides()
    sides: dict[MergeSide, Files] = {"ours": ours, "theirs": theirs}
    with store.writing():
        present = {name: content for name in store.all_files() if (content := store.content(name)) is not None}
        conflicts = _in_conflict(merge, present, ours, theirs)
        choices = {
            name: _choose(store, name, present.get(name), sides, side, blended)
            for name, blended in conflicts.items()
            if not is_named_by_content(name)
        }
        selected = Selection(selectors).choose([kept.name for kept, _ in choices.values()])
        contents = {name: content for name, (kept, content) in choices.items() if kept.name in selected}
        goldens = {name: content for name, content in (present | contents).items() if name.endswith(SUFFIX) and content}
        lost = {name for golden, content in goldens.items() for name in _data_of(golden, content)} - present.keys()
        others: dict[str, bytes | None] = {}
        for name in sorted(lost | (conflicts.keys() - choices.keys())):
            content = ours.get(name) or theirs.get(name) or merge.as_first_committed(name)
            if content or name in conflicts:
                others[name] = content
        # As in any write, the samples come before the golden that names them.
        store.put(others | contents)
        for name in contents:
            store.release(name, ours.get(name, b"") + theirs.get(name, b""))
    merge.mark_resolved({*others, *contents, *(present.keys() - store.all_files())})
    kept = [choices[name][0] for name, content in sorted(contents.items()) if content is not None]
    return Resolution(kept, len(others), len(choices) - len(contents))


def _in_conflict(merge: Merge, present: Files, ours: Files, theirs: Files) -> dict[str, bool]:
    """For each such file, whether it is still git's blend of the two sides.

    Git also blends without a conflict, and one side's output would then stand under the other side's prompt hash.
    """
    marked = (name for name, content in present.items() if golden_format.has_conflict_markers(content))
    blended = (
        name
        for name, content in merge.as_git_merged_them().items()
        if content not in (ours.get(name), theirs.get(name)) and _same(content, present.get(name))
    )
    own = (name for name in (*marked, *blended) if name.endswith(SUFFIX) or is_named_by_content(name))
    return dict.fromkeys(merge.unmerged, False) | dict.fromkeys(own, True)


def _choose(
    store: GoldenStore,
    name: str,
    present: bytes | None,
    sides: dict[MergeSide, Files],
    wanted: MergeSide,
    blended: bool,
) -> tuple[Kept, bytes | None]:
    """A golden that one side deleted and the other changed is kept, as only `prune` deletes."""
    versions = {side: files[name] for side, files in sides.items() if name in files and _is_whole(name, files[name])}
    is_edited = present is not None and not blended and not any(_same(present, each) for each in versions.values())
    if present is not None and is_edited and _is_whole(name, present):
        return Kept(_title(name, present), "edited"), present
    if versions:
        side = wanted if wanted in versions else next(iter(versions))
        return Kept(_title(name, versions[side]), side, side != wanted), versions[side]
    if present is not None:
        raise PlacedError(
            Place(store.shown(name)),
            "git has no whole version of this golden from either side of a merge. Restore one with `git checkout "
            "REVISION -- FILE`, or delete it and run: snapgold update",
        )
    return Kept(name, wanted), None


def _is_whole(name: str, content: bytes) -> bool:
    if not name.endswith(SUFFIX):
        return not golden_format.has_conflict_markers(content)
    try:
        return file_stem(golden_format.parse(content, name)[0].id) == PurePosixPath(name).stem
    except SnapgoldError:
        return False


def _title(name: str, content: bytes) -> str:
    return f"{name.partition('/')[0]}/{golden_format.parse(content, name)[0].id}" if name.endswith(SUFFIX) else name


def _data_of(golden: str, content: bytes) -> Iterator[str]:
    return (f"{golden.partition('/')[0]}/{DATA_FOLDER}/{each}.json" for each in golden_format.data_files(content))


def _same(one: bytes, other: bytes | None) -> bool:
    return other is not None and one.splitlines() == other.splitlines()
