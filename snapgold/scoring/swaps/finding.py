"""Decides which of the edits between two texts change a fact."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from snapgold.reading.code import split_code
from snapgold.reading.passage import is_unspaced
from snapgold.scoring.swaps import vocabulary as words
from snapgold.scoring.swaps.alignment import TermEdit, edits, in_order_of, keys
from snapgold.scoring.swaps.terms import SwapTerm, code_terms, prose_terms

# Where this share of all terms lines up, the texts match as a whole, and a fact counts wherever it comes or goes.
_MATCHING_SHARE = 0.7
# Elsewhere an edit counts only if it is short, and so many terms around it are unchanged.
_SHORT_EDIT, _ANCHORS = 4, 4
_LIST_WORDS, _CONJUNCTIONS = ("and", "or"), ("and", "but", "while")
_VALUES = ("number", "unit", "date", "name")


class Swap(NamedTuple):
    """A fact that changed, as each text spells it. One side is empty where nothing stands in its place."""

    old: str
    new: str


def swaps(old: str, new: str) -> list[Swap]:
    """Negations first, since they turn all else around, and then in the order of the text."""
    (old_prose, old_code), (new_prose, new_code) = split_code(old), split_code(new)
    if len(old_code) != len(new_code):
        old_prose, new_prose, old_code, new_code = old, new, [], []
    pairs = [
        _Pair(_Side(was.text, code_terms(was, now)), _Side(now.text, code_terms(now, was)), is_code=True)
        for was, now in zip(old_code, new_code, strict=True)
        if was.text != now.text
    ]
    if old_prose != new_prose:
        before = prose_terms(old_prose)
        after = in_order_of(before, prose_terms(new_prose), old_prose, new_prose)
        pairs.insert(0, _Pair(_Side(old_prose, before), _Side(new_prose, after), is_code=False))
    found = sorted((each for pair in pairs for each in pair.swaps()), key=lambda each: each[0] != "negation")
    return list(dict.fromkeys(swap for _, swap in found))


class _Side:
    def __init__(self, text: str, terms: list[SwapTerm]) -> None:
        self.text, self.terms = text, terms
        self.counts = Counter(keys(terms))

    def at(self, positions: range) -> list[SwapTerm]:
        return self.terms[max(0, positions.start) : positions.stop]

    def quote(self, positions: range, before: int, after: int) -> str:
        """With so many more terms on each side, from the same clause."""
        own = self.at(positions)
        near = self.at(range(positions.start - before, positions.stop + after))
        clauses = {term.clause for term in own or near[-1:]}
        shown = [term for term in near if term.clause in clauses]
        return self.text[min(term.start for term in shown) : max(term.end for term in shown)] if shown else ""


class _Pair:
    def __init__(self, old: _Side, new: _Side, is_code: bool) -> None:
        self._old, self._new, self._is_code = old, new, is_code
        self._edits = edits(old.terms, new.terms)
        changed = sum(len(edit.old) + len(edit.new) for edit in self._edits)
        self._matches_whole = changed <= (1 - _MATCHING_SHARE) * (len(old.terms) + len(new.terms))
        self._conjunctions = list(accumulate(term.key in _CONJUNCTIONS for term in old.terms))
        # By claim, the negations that came less those that went. One that only moves within its claim adds up to none.
        self._negated: Counter[int] = Counter()
        self._edited: Counter[int] = Counter()
        for edit in self._edits if old.terms else ():
            self._negated[self._claim(edit)] += self._negations_gained(edit)
            self._edited[self._sentence(edit)] += 1

    def swaps(self) -> Iterator[tuple[str, Swap]]:
        """Each with its kind."""
        for number, edit in enumerate(self._edits if self._old.terms and self._new.terms else ()):
            is_short = max(len(edit.old), len(edit.new)) <= _SHORT_EDIT
            if not (self._matches_whole or (is_short and self._is_anchored(number))):
                continue
            lone = list(self._came_or_went(edit))
            if is_short and (kind := self._swapped_kind(edit) or next((term.kind for _, _, term in lone), "")):
                yield kind, self._quoted(edit, kind)
            elif not is_short:
                for side, at, term in lone:
                    quote = side.quote(range(at, at + 1), *self._reach(term))
                    yield term.kind, Swap(quote, "") if side is self._old else Swap("", quote)

    def _is_anchored(self, number: int) -> bool:
        """Whether both sides of the edit are unchanged, or one is and the other is the edge of the text."""
        edit, size = self._edits[number].old, len(self._old.terms)
        before = edit.start - (self._edits[number - 1].old.stop if number else 0)
        after = (self._edits[number + 1].old.start if number + 1 < len(self._edits) else size) - edit.stop
        if len(self._edits) == 1:
            return before + after > 0
        return before + after >= _ANCHORS and (before > 1 or edit.start == before) and (after > 0 or edit.stop == size)

    def _place(self, edit: TermEdit) -> int:
        """The position of the old term at an edit. What was added at the end of a clause belongs to that clause."""
        old, new, at = self._old.terms, self._new.terms, edit.old.start
        joins_the_last = not edit.old and at and new[edit.new.start].clause == new[edit.new.start - 1].clause
        return at - 1 if joins_the_last or at == len(old) else at

    def _sentence(self, edit: TermEdit) -> int:
        return self._old.terms[self._place(edit)].sentence

    def _claim(self, edit: TermEdit) -> int:
        """A new claim starts with each clause and each conjunction."""
        at = self._place(edit)
        return self._old.terms[at].clause + self._conjunctions[at]

    def _negations_gained(self, edit: TermEdit) -> int:
        """Counts a prefix too, where the other side has the word without it."""
        old, new = self._old.at(edit.old), self._new.at(edit.new)
        return _negations(new, set(keys(old))) - _negations(old, set(keys(new)))

    def _swapped_kind(self, edit: TermEdit) -> str:
        """The kind of fact that a short edit puts another in the place of."""
        old, new = self._old.at(edit.old), self._new.at(edit.new)
        if self._negations_gained(edit) and self._negated[self._claim(edit)]:
            return "negation"
        for kind in dict.fromkeys(term.kind for term in old if term.kind not in ("", "opener", "negation")):
            was, now = ([term.key for term in side if _is_of(term, kind)] for side in (old, new))
            if now and was != now and not self._only_moved(edit, kind, was, now):
                return kind
        if not (old and new) or self._is_code:
            return ""
        if self._is_another_unit(edit):
            return "unit"
        return "name" if self._is_another_subject(edit) or self._is_another_caseless_word(edit) else ""

    def _only_moved(self, edit: TermEdit, kind: str, was: list[str], now: list[str]) -> bool:
        """Whether the facts are all still there, and either the words around them moved too or they are in a list."""
        old, new = self._old, self._new
        if self._is_code or any(old.counts[key] != new.counts[key] for key in (*was, *now)):
            return False
        if len(was) < len(edit.old) or len(now) < len(edit.new):
            return True
        around = old.at(range(edit.old.start - 1, edit.old.start)) + old.at(range(edit.old.stop, edit.old.stop + 1))
        in_a_list = sorted(was) == sorted(now) or any(term.key in _LIST_WORDS or term.kind == kind for term in around)
        return kind in ("name", "date") and in_a_list

    def _is_another_unit(self, edit: TermEdit) -> bool:
        """No list has all units, so the one word after a number counts as one, unless the number is a year."""
        if not (edit.old.start and len(edit.old) == len(edit.new) == 1):
            return False
        number, was = self._old.terms[edit.old.start - 1 : edit.old.stop]
        now = self._new.terms[edit.new.start]
        is_count = number.kind == "number" and number.is_firm and not (len(number.key) == 4 and number.key < "21")
        is_other_word = was.key.removesuffix("s") != now.key.removesuffix("s")
        return (
            is_count and is_other_word and number.clause == was.clause and not {was.key, now.key} & words.FUNCTION_WORDS
        )

    def _is_another_subject(self, edit: TermEdit) -> bool:
        """The capital at the start of a sentence says nothing, so a name is told there by the verb that follows."""
        old, new = self._old.at(edit.old), self._new.at(edit.new)
        following = self._old.at(range(edit.old.stop, edit.old.stop + 1))
        if not (following and all(term.kind in ("opener", "name") for term in (*old, *new))):
            return False
        verb = following[0].key
        is_verb = verb in words.VERBS or (verb.endswith(("s", "ed")) and verb not in words.FUNCTION_WORDS)
        is_common = any(key in words.FUNCTION_WORDS or key.endswith(words.COMMON_ENDINGS) for key in keys(old + new))
        return (is_verb or following[0].kind == "name") and following[0].clause == old[-1].clause and not is_common

    def _is_another_caseless_word(self, edit: TermEdit) -> bool:
        """In a script without capitals any word may be a name, so one counts if it is all that its sentence changed."""
        sides = keys(self._old.at(edit.old)), keys(self._new.at(edit.new))
        return self._edited[self._sentence(edit)] == 1 and all(any(map(_is_caseless, side)) for side in sides)

    def _came_or_went(self, edit: TermEdit) -> Iterator[tuple[_Side, int, SwapTerm]]:
        """The facts of an edit that the other text lacks. A value may be said less often, and a sign may not."""
        for side, other, positions in ((self._old, self._new, edit.old), (self._new, self._old, edit.new)):
            for at in positions:
                term = side.terms[at]
                is_counted = term.kind in ("negation", "sign")
                if term.kind == "negation" and not self._negated[self._claim(edit)]:
                    continue
                if term.is_firm and other.counts[term.key] < (side.counts[term.key] if is_counted else 1):
                    yield side, at, term

    def _reach(self, term: SwapTerm) -> tuple[int, int]:
        return (4, 4) if is_unspaced(term.key[0]) else (2, 2)

    def _quoted(self, edit: TermEdit, kind: str) -> Swap:
        """With as much around the edit as it takes to make sense of it."""
        old, new = self._old, self._new
        near = old.at(range(edit.old.start - 1, edit.old.stop + 1))
        if any(is_unspaced(term.key[0]) for term in near):
            before, after = (4, 2) if kind == "negation" else (2, 2)
        elif self._is_code or kind not in _VALUES or not (edit.old and edit.new):
            before, after = 1, 1 + _count_facts(old.at(range(edit.old.stop + 1, edit.old.stop + 2)))
        else:
            before = _count_facts(old.at(range(edit.old.start - 2, edit.old.start))[::-1])
            after = _count_facts(old.at(range(edit.old.stop, edit.old.stop + 2)))
        was, now = old.quote(edit.old, before, after), new.quote(edit.new, before, after)
        # A whole clause that came or went is not set against its neighbour.
        return Swap(was if edit.old or _overlap(was, now) else "", now if edit.new or _overlap(was, now) else "")


def _is_of(term: SwapTerm, kind: str) -> bool:
    return term.kind == kind or (kind, term.kind) == ("name", "opener")


def _count_facts(terms: Sequence[SwapTerm]) -> int:
    """How many of the first terms are part of a quantity, a date or a name."""
    return next((at for at, term in enumerate(terms) if term.kind not in _VALUES), len(terms))


def _overlap(first: str, second: str) -> bool:
    return bool(first and second) and (first[:2].lower() == second[:2].lower() or first[-2:] == second[-2:])


def _negations(terms: Sequence[SwapTerm], others: set[str]) -> int:
    def is_negated(word: str) -> bool:
        stems = (word.removeprefix(prefix) for prefix in words.NEGATING_PREFIXES if word.startswith(prefix))
        return word == "non" or any(len(stem) > 3 and stem in others for stem in stems)

    return sum(term.kind == "negation" or is_negated(term.key) for term in terms)


def _is_caseless(word: str) -> bool:
    """Hiragana is left out, since it mostly spells grammar."""
    return word[0].isalpha() and word == word.upper() and not "\u3040" <= word[0] <= "\u309f"
