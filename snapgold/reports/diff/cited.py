"""Finds the words that a reason cites in an output, however that output spells them."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from snapgold.reports.diff.words import Span

# Scripts from here on (Thai, Chinese, Japanese and others) may have no spaces, so a match can start anywhere.
_IN_A_WORD = r"[^\W\u0e00-\U0010ffff]"
_PIECE = re.compile(r"(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(?P<fraction>\d+))?|(?P<space>\s+)|.", re.DOTALL)
_ESCAPED_SPACE = r"\\[nrt]"


def citation_pattern(cited: Iterable[str]) -> re.Pattern[str] | None:
    """Finds whole words and numbers, in any capitals, across line breaks and through JSON's escapes.

    `5` is found in `5kg` and `5.00`, but not in `15` or `5.5`.
    """
    # A long value is cited by its start.
    phrases = {phrase for each in cited if (phrase := _unescaped(each).removesuffix("...").strip())}
    if not phrases:
        return None
    return re.compile("|".join(map(_as_regex, sorted(phrases, key=lambda each: (-len(each), each)))), re.IGNORECASE)


def _unescaped(cited: str) -> str:
    """A value of a JSON output is cited as JSON."""
    with suppress(ValueError):
        return f'"{json.loads(cited)}"' if cited.startswith('"') else cited
    return cited


def _as_regex(phrase: str) -> str:
    regex = "".join(map(_of_piece, _PIECE.finditer(phrase)))
    if re.match(_IN_A_WORD, phrase[0]):
        regex = (
            rf"(?:(?<!{_IN_A_WORD})|(?<={_ESCAPED_SPACE}))" + (r"(?<!\d[.,])" if phrase[0].isdigit() else "") + regex
        )
    if phrase[-1].isdigit():
        # A unit or an ordinal's ending belongs to its number.
        return rf"{regex}(?![.,]?\d)(?:[a-z]{{1,4}}(?!{_IN_A_WORD}))?"
    return regex + (rf"(?!{_IN_A_WORD})" if re.match(_IN_A_WORD, phrase[-1]) else "")


def _of_piece(piece: re.Match[str]) -> str:
    if piece["space"]:
        return rf"(?:\s|{_ESCAPED_SPACE})+"
    if piece["whole"]:
        grouped = re.sub(r"(?<=\d)(?=(\d{3})+$)", "[,\u00a0\u202f]?", piece["whole"].replace(",", ""))
        fraction = (piece["fraction"] or "").rstrip("0")
        return rf"{grouped}\.{fraction}0*" if fraction else rf"{grouped}(?:\.0+)?"
    characters = "'’" if piece[0] in "'’" else piece[0]
    spellings = {spelling for each in characters for spelling in (each, json.dumps(each)[1:-1])}
    return f"(?:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})"


def with_citations(text: str, cited: re.Pattern[str] | None) -> Iterator[Span]:
    end = 0
    for found in cited.finditer(text) if cited else ():
        if found.start() > end:
            yield Span("same", text[end : found.start()])
        yield Span("cited", found[0])
        end = found.end()
    if text[end:]:
        yield Span("same", text[end:])
