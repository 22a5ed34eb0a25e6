"""How an output is written: what a prompt's instructions on tone and layout control."""

import re
import unicodedata
from collections.abc import Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told
from snapgold.features.parts import Parts
from snapgold.reading.passage import is_mark
from snapgold.scoring.patterns import pattern
from snapgold.scoring.tokens import is_prose

# Each is searched for in the text with a line break before it.
_LAYOUTS = {
    "several lines": re.compile(r"[^\n]\n"),
    "several paragraphs": re.compile(r"\n\n"),
    "bullets": re.compile(r"\n[ \t]*[-*•+] "),
    "a numbered list": re.compile(r"\n[ \t]*\d{1,2}[.)] "),
    "headings": re.compile(r"\n#{1,6} "),
    "a table": re.compile(r"\n\|[-:| ]{3}"),
    "bold text": re.compile(r"\*\*\S"),
}
_MARKS = frozenset("!?;:(—…！？")
_SENTENCE_ENDS = tuple(".!?。！？।؟")
_CLOSERS = "\"'”’»)]*_ \ufe0f"
_EMOJI = r"\p{Emoji_Presentation}|\uFE0F"


class Style(Family):
    """Each habit is its own words for itself."""

    name = "style"
    nature = "style"
    telling = ()
    habits = True
    anchors = False

    def read(self, parts: Parts) -> Features:
        passages = [prose for prose in parts.prose.values() if is_prose(prose.text)]
        if not passages:
            return {}
        text = "\n" + "\n".join([prose.text for prose in passages])
        habits = [name for name, sign in _LAYOUTS.items() if sign.search(text)]
        habits += [f'the mark "{mark}"' for mark in _MARKS if mark in text]
        habits += ["emoji"] if not text.isascii() and pattern(_EMOJI).first(text) else []
        habits += ["only capitals"] if text.isupper() else ["only small letters"] if text.islower() else []
        habits += [] if _ends_whole(text) else ["an unfinished last sentence"]
        found: dict[Place, set[str]] = {("", habit): {habit} for habit in habits}
        first, last = (
            next((t for t in terms if not is_mark(t)), "") for terms in (passages[0].folded, passages[-1].folded[::-1])
        )
        return found | {("", "first word"): {first}, ("", "last word"): {last}}

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        if place[1] in (*went, *came):
            return ["loss" if went else "gain"]
        return ["swap"] if went and came else []

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        if "swap" in change.moves:
            went, came = min(change.went), min(change.came)
            return Told(f'the {change.place[1]} "{went}" became "{came}"', (went, came))
        return Told(f"{'no longer' if change.went else 'now'} has {change.place[1]}")

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        return place[1] if place[1] in values else f'the {place[1]} "{min(values)}"'


def _ends_whole(text: str) -> bool:
    end = text.rstrip(_CLOSERS)[-1:]
    return end in _SENTENCE_ENDS or (not end.isascii() and unicodedata.category(end) == "So")
