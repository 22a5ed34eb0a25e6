"""The difference between two versions of a prompt, as edits that can be applied in any combination."""

from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from rapidfuzz import fuzz

from snapgold.suites.templates.sentences import Piece, split
from snapgold.suites.variants import PromptPart, Version

# Two sentences that are at least this alike, in percent, are one sentence that was reworded.
_ALIKE = 50


class Edit(NamedTuple):
    part: PromptPart
    # Empty for an addition, and for a removal. They are equal where text was moved or only its spacing changed.
    before: str
    after: str
    # In today's text of the part.
    lines_above: int = 0


class _Slot(NamedTuple):
    """A stretch of one part. It reads `after` if the edit with the number `edit` is applied."""

    before: str
    after: str
    edit: int | None = None


class PromptDifference:
    """`redact` is what the approved version went through, so text that it alone changed does not count as edited."""

    def __init__(self, approved: Version, today: Version, redact: Callable[[str], str] = str) -> None:
        self.edits: list[Edit] = []
        self._redact = redact
        self._slots: dict[PromptPart, list[_Slot]] = {}
        for part in approved | today:
            before, after = approved.get(part, ""), today.get(part, "")
            if before == redact(after):
                self._slots[part] = [_Slot(after, after)]
            elif part.is_prose and not (part in approved and part in today):
                # It comes and goes with the tool that it describes, or with the tag that includes it.
                self._slots[part] = [_Slot(before or after, before or after)]
            elif part.is_prose:
                self._slots[part] = list(self._of_prose(part, split(before), split(after)))
            else:
                self._slots[part] = [_Slot(before, after, self._add(Edit(part, before, after)))]

    def applied(self, chosen: Collection[int]) -> Version:
        """The approved version with the edits of those numbers."""
        return {part: _joined(slots, chosen) for part, slots in self._slots.items()}

    def _add(self, edit: Edit) -> int:
        self.edits.append(edit)
        return len(self.edits) - 1

    def _of_prose(self, part: PromptPart, before: list[Piece], after: list[Piece]) -> Iterator[_Slot]:
        pairs = list(_aligned(before, after, self._redact))
        moved = {old.text for old, new in pairs if old and not new} & {
            new.text for old, new in pairs if new and not old
        }
        # Edits that span several slots: a move, all changes of spacing, and tags that only work together.
        shared: dict[tuple[str, str], int] = {}
        lines_above, last = 0, None
        for old, new in pairs:
            lines_above = new.lines_above if new else lines_above
            lost_line = not new and bool(old and "\n" in old.gap)
            edit = Edit(part, old.text if old else "", new.text if new else "", lines_above + lost_line)
            slot = _Slot(old.gap + old.text if old else "", new.gap + new.text if new else "")
            if old and new and old.text == self._redact(new.text):
                slot = slot._replace(before=old.gap + new.text)
                # The spacing after an edit is a part of that edit.
                if old.gap != new.gap:
                    slot = slot._replace(edit=self._shared(shared, ("spacing", ""), edit) if last is None else last)
                last = None
                yield slot
                continue
            if any(piece and piece.kind == "logic" and "include" not in piece.text for piece in (old, new)):
                last = self._shared(shared, ("logic", ""), edit)
            elif not (old and new) and (text := edit.before or edit.after) in moved:
                last = self._shared(shared, ("move", text), Edit(part, text, text, lines_above))
            else:
                last = self._add(edit)
            yield slot._replace(edit=last)

    def _shared(self, shared: dict[tuple[str, str], int], key: tuple[str, str], edit: Edit) -> int:
        if key not in shared:
            shared[key] = self._add(edit)
        elif key[0] == "logic":
            first = self.edits[shared[key]]
            before, after = (" ... ".join(filter(None, texts)) for texts in zip(first[1:3], edit[1:3], strict=True))
            self.edits[shared[key]] = first._replace(before=before, after=after)
        return shared[key]


def _joined(slots: Sequence[_Slot], chosen: Collection[int]) -> str:
    # Each version's first sentence has no space before it, and in a mixture it may not be the first.
    first_before = next((slot for slot in slots if slot.before), None)
    first_after = next((slot for slot in slots if slot.after), None)
    text = ""
    for slot in slots:
        piece, first = (slot.after, first_after) if slot.edit in chosen else (slot.before, first_before)
        lacks_space = text and slot is first and slot.edit is not None and not piece[0].isspace()
        text += f" {piece}" if lacks_space else piece
    return text


def _aligned(
    before: list[Piece], after: list[Piece], redact: Callable[[str], str]
) -> Iterator[tuple[Piece | None, Piece | None]]:
    matcher = SequenceMatcher(None, [old.text for old in before], [redact(new.text) for new in after], autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        olds, news = before[old_start:old_end], after[new_start:new_end]
        yield from zip(olds, news, strict=True) if tag == "equal" else _paired(olds, news)


def _paired(olds: list[Piece], news: list[Piece]) -> Iterator[tuple[Piece | None, Piece | None]]:
    """Pairs the two that are most alike, and then what lies on either side of them."""
    scores = (
        (fuzz.ratio(old.text, new.text), -abs(left - right), left, right)
        for left, old in enumerate(olds)
        for right, new in enumerate(news)
    )
    likeness, _, left, right = max(scores, default=(0, 0, 0, 0))
    if likeness >= _ALIKE:
        yield from _paired(olds[:left], news[:right])
        yield olds[left], news[right]
        yield from _paired(olds[left + 1 :], news[right + 1 :])
    elif ["\n" in old.gap for old in olds] == ["\n" in new.gap for new in news]:
        # Unlike sentences still count as rewritten if they stand in the same places.
        yield from zip(olds, news, strict=True)
    else:
        yield from zip_longest(olds, ())
        yield from zip_longest((), news)
