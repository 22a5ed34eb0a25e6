"""What the project's own files say about a prompt: which sentences are written there, and where text is filled in."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from snapgold.errors import Place

_CODE = {".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rb", ".java", ".kt", ".cs", ".rs", ".php"}
_TEMPLATES = {".j2", ".jinja", ".jinja2", ".tmpl", ".hbs", ".mustache", ".prompt", ".prompty"}
_TEXT = {".md", ".txt", ".rst", ".yaml", ".yml", ".toml", ".json", ".xml"}
_NAMED_AS_PROMPT = re.compile("prompt|instruction|system|template|persona|agent", re.IGNORECASE)
_NOT_THE_PROJECTS = {"node_modules", "site-packages", "__pycache__", "dist", "build", "_data", "_carried"}
_MOST_FILES, _LARGEST_FILE = 3000, 256 * 2**10

_EXPRESSION = r"""[A-Za-z_](?:[\[(]["']\w+["']|[^"'`+\n])*"""
# Each turns one way of putting strings together into a single string with {holes}.
_AS_ONE_STRING = (
    (re.compile(r"""(["'])(?:\\n|[^\w"'\n]){0,8}\1\.join\("""), "join("),
    (re.compile(rf"""["'`]\s*\+\s*({_EXPRESSION}?)\s*\+\s*f?["'`]"""), r"{\1}"),
    (re.compile(rf"""["'`]\s*\+\s*({_EXPRESSION})"""), r'{\1}"'),
    (re.compile(r"""\b(\w+\)?)\s*\+\s*f?["'`]"""), r'"{\1}'),
    (re.compile(r"""["'`]\s*\+?\s*[fr]{0,2}["'`]"""), ""),
)
# An escape or a string's prefix would otherwise read as a letter of the next word.
_NO_LETTERS = re.compile(r"""\\[nrt]|(?<![\w'’])[fr]{1,2}(?=["'])(?<=[\s(=+,][fr])""")
_HOLE = re.compile(r"\$?\{\{?\s*([A-Za-z_][^{}\n]{0,120}|\d?)\}\}?|%s")
_STRING_EDGE = re.compile(r"""["`{}]|(?<!\w)'|'(?!\w)|%s""")
_MATERIAL = re.compile(
    r"(?<![a-z])(?:context|doc|document|passage|source|snippet|chunk|excerpt|result|article|hit|reference|evidence"
    r"|knowledge|kb|corpus|faq|retriev[a-z]*|search)s?(?![a-z])"
)
_WORDS_AT_AN_EDGE, _WINDOW = 4, 120
_WORD = re.compile(r"\w+")


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


class Hole(NamedTuple):
    """A place in a string of the code where something is filled in, known by the words on either side of it."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    # Its variable or its label says that it takes retrieved text, as `{docs}` and `Context:` do.
    takes_material: bool


class _File(NamedTuple):
    name: str
    text: str
    # Its words alone, so that quotes, indentation and wrapped lines do not matter.
    words: str
    holds_prompts: bool


class ProjectSource:
    """The files are read on first use, which a run needs only when a prompt is new to it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._found: dict[str, list[_File]] = {}

    def has(self, text: str) -> bool:
        return bool(self._files_with(text))

    def has_in_code(self, text: str) -> bool:
        """Whether it is written in code or in a prompt's file, and not merely in a document."""
        return any(file.holds_prompts for file in self._files_with(text))

    def head_before_a_hole(self, sentence: str) -> str:
        """The code's own words at its start, where a hole begins in mid-sentence."""
        heads = (sentence[: word.end()] for word in reversed(list(_WORD.finditer(sentence))[1:-1]))
        return next((head for head in heads if self.holes_after(words_of(head)) and self.has_in_code(head)), "")

    def tail_after_a_hole(self, sentence: str) -> str:
        starts = {hole.after for holes in self._holes.values() for hole in holes if len(hole.after) > 1}
        tails = (sentence[word.start() :] for word in list(_WORD.finditer(sentence))[1:])
        return next(
            (tail for tail in tails if words_of(tail)[:_WORDS_AT_AN_EDGE] in starts and self.has_in_code(tail)), ""
        )

    def holes_after(self, words: tuple[str, ...]) -> list[Hole]:
        return [hole for hole in self._holes.get(words[-1:], ()) if words[-len(hole.before) :] == hole.before]

    def is_of_a_document_in(self, sentence: str, prompt: str) -> bool:
        """Whether it is from a file with a name such as docs/returns.md, all of which is in the prompt."""
        files = (file for file in self._files_with(sentence) if not file.holds_prompts)
        return any(_MATERIAL.search(file.name.lower()) and file.words in _spaced(prompt) for file in files)

    def place_of(self, text: str, beside: Sequence[str] = ()) -> Place | None:
        """Of several places, it is the one nearest to the sentences that are sent `beside` it."""
        anchors = sorted(filter(self.has, beside), key=len, reverse=True)
        files = self._files_with(text) or (self._files_with(anchors[0]) if anchors else [])

        def fit(file: _File) -> tuple[int, bool]:
            return sum(file in self._files_with(each) for each in anchors), file.holds_prompts

        for file in sorted(files, key=fit, reverse=True) if words_of(text) else ():
            near = next((start for each in anchors for start in _starts(each, file.text)), 0)
            if starts := [(abs(start - near), start) for start in _starts(text, file.text)]:
                return Place(file.name, file.text.count("\n", 0, min(starts)[1]) + 1)
        return None

    @cached_property
    def _holes(self) -> dict[tuple[str, ...], list[Hole]]:
        """By the last word before each, or by nothing where its string begins with it."""
        holes: dict[tuple[str, ...], list[Hole]] = {}
        found = {hole for file in self._files if file.holds_prompts for hole in _holes_in(self._read(file.name))}
        for hole in sorted(found):
            holes.setdefault(hole.before[-1:], []).append(hole)
        return holes

    def _files_with(self, text: str) -> list[_File]:
        if text not in self._found:
            words = words_of(text)
            # A single word is in some file or other. Scripts without spaces have long ones.
            sought = f" {' '.join(words)} " if len(words) > 1 or (len(text) > 5 and not text.isascii()) else None
            self._found[text] = [file for file in self._files if sought in file.words] if sought else []
        return self._found[text]

    @cached_property
    def _files(self) -> list[_File]:
        files = []
        names = sorted(islice(self._names(), 10 * _MOST_FILES), key=lambda name: (not _holds_prompts(name), name))
        for name in names[:_MOST_FILES]:
            text = _NO_LETTERS.sub(" ", self._read(name))
            files.append(_File(name, text, _spaced(text), _holds_prompts(name)))
        return files

    def _names(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self._root):
            own = (name for name in folders if name[0] != "." and name not in _NOT_THE_PROJECTS)
            folders[:] = [] if "pyvenv.cfg" in files else sorted(own)
            for path in (Path(folder, name) for name in files):
                if path.suffix in _CODE or path.suffix in _TEMPLATES or path.suffix in _TEXT:
                    yield path.relative_to(self._root).as_posix()

    def _read(self, name: str) -> str:
        path = self._root / name
        try:
            return path.read_text("utf-8", "replace") if path.is_file() and path.stat().st_size < _LARGEST_FILE else ""
        except OSError:
            return ""


@lru_cache(maxsize=8)
def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def _starts(sought: str, text: str) -> list[int]:
    pattern = r"\W+".join(map(re.escape, _WORD.findall(sought)))
    return [found.start() for found in re.finditer(rf"(?<!\w){pattern}(?!\w)", text)]


def _holds_prompts(name: str) -> bool:
    return Path(name).suffix not in _TEXT or bool(_NAMED_AS_PROMPT.search(name))


def _holes_in(code: str) -> Iterator[Hole]:
    for pattern, joined in _AS_ONE_STRING:
        code = pattern.sub(joined, code)
    code = _NO_LETTERS.sub(" ", code)
    for hole in _HOLE.finditer(code):
        left = _STRING_EDGE.split(code[max(0, hole.start() - _WINDOW) : hole.start()])[-1]
        right = _STRING_EDGE.split(code[hole.end() : hole.end() + _WINDOW])[0]
        before, after = words_of(left)[-_WORDS_AT_AN_EDGE:], words_of(right)[:_WORDS_AT_AN_EDGE]
        name = (hole[1] or "").strip()
        label = " ".join(before[-2:]) if left.rstrip().endswith((":", ">")) else ""
        # A name in capitals is a constant, and so a part of the prompt.
        is_constant = name.isidentifier() and name.isupper()
        if (before or after) and not is_constant:
            yield Hole(before, after, bool(_MATERIAL.search(f"{name.lower()} {label}")))
