"""Words and names. They are known by their place and their capitals, with no list, so in any language."""

import unicodedata
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import filterfalse, pairwise, product
from typing import NamedTuple

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, within
from snapgold.features.gaps import Gap, closed_gap
from snapgold.features.parts import Parts
from snapgold.reading.negations import IN_FAVOUR
from snapgold.reading.numbers import is_number
from snapgold.reading.passage import NO_PASSAGE, Passage, Run
from snapgold.scoring.tokens import is_prose

# In Latin letters, shorter words are mostly grammar, and words that share this many first letters are one word.
_STEM = 4


class Words(Family):
    """A word that gives way to another between the same neighbours, or comes or goes between two that stay."""

    name = "words"
    moves = ("verdict", "topic", "in place", "item", "swap", "loss", "gain")
    telling = ("verdict", "topic", "in place", "item")
    anchors = False

    def read(self, parts: Parts) -> Features:
        return {(where,): prose.words for where, prose in parts.prose.items()}

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> Iterator[str]:
        old, new = _passages(before, place), _passages(after, place)
        # Where the text is a mere label, `Values` watches it.
        if not is_prose(old[0].text):
            return
        if _turned_verdict(went, came):
            yield "verdict"
        if went and came and (swap := _swap(went, came, old, new)):
            yield from ("in place", "swap") if swap.in_place else ("swap",)
        if gone := closed_gap(went, old, new):
            yield "item" if gone[0].is_item else "loss"
        if closed_gap(came, new, old):
            yield "gain"
        lost = _echoed(went, before[0].prompt)
        if lost and lost == _echoed(self.shared_by(before)[place], before[0].prompt):
            yield "topic"

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        place, old, new = change.place, _passages(before, change.place), _passages(after, change.place)
        if verdicts := _turned_verdict(change.went, change.came):
            was, now = (
                side[0].quote(*side[0].runs({word})[0]) for side, word in zip((old, new), verdicts, strict=True)
            )
            return became(place, "word", [was], [now])
        if "swap" in change.moves and (swap := _swap(change.went, change.came, old, new)):
            return became(place, "word" * (" " not in swap.was.quote), [swap.was.quote], [swap.now.quote])
        if gone := closed_gap(change.went, old, new):
            noun, having, lacking = _gap_in_words(*gone, old[0], new[0])
            return became(place, noun, having, lacking)
        if added := closed_gap(change.came, new, old):
            noun, having, lacking = _gap_in_words(*added, new[0], old[0])
            return became(place, noun, lacking, having)
        lost = old[0].runs(_echoed(change.went, before[0].prompt))
        return became(place, "word", [old[0].quote(*run) for run in lost], [])

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        prose = parts.prose[place[0]]
        words = dict.fromkeys(prose.quote(*run) for run in prose.runs(set(filter(_is_content, values))))
        listed = f"the word{'s' * (len(words) > 1)} {', '.join(words)}{within(place)}"
        return listed if words and is_prose(prose.text) else ""


class Names(Family):
    """Words with a capital inside a sentence. Chinese and Japanese have no capitals, so there it is any noun."""

    name = "names"
    moves = ("given", "in place", "nearby", "swap", "loss")
    telling = ("given", "in place", "nearby", "swap")

    def read(self, parts: Parts) -> Features:
        return {(where,): _candidates(prose) for where, prose in parts.prose.items()}

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> Iterator[str]:
        old, new = _passages(before, place), _passages(after, place)
        if not (went and is_prose(old[0].text) and (went := _names(went, old))):
            return
        yield "loss"
        if came := _names(came, new):
            yield "swap"
            if swap := _swap(went, came, old, new, as_written=True):
                yield from ("in place", "nearby") if swap.in_place else ("nearby",)
            # A name that the prompt supplies is hardly ever swapped by chance for one that it does not.
            prompt = before[0].prompt
            if any(name in prompt for name in went) and not any(name in prompt for name in came):
                yield "given"

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        old, new = _passages(before, change.place), _passages(after, change.place)
        went, came = _names(change.went, old), _names(change.came, new)
        noun = "name" if any(map(str.isupper, "".join(went))) else "word"
        if swap := _swap(went, came, old, new, as_written=True):
            return became(change.place, noun, [swap.was.quote], [swap.now.quote])
        return became(change.place, noun, _quoted(went, old[0]), _quoted(came, new[0]))

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        prose = parts.prose[place[0]]
        names = dict.fromkeys(_quoted(_names(values, [prose]), prose))
        return f"the name{'s' * (len(names) > 1)} {', '.join(names)}{within(place)}" if names else ""


class _Phrase(NamedTuple):
    passage: Passage
    run: Run

    @property
    def quote(self) -> str:
        return self.passage.quote(*self.run)

    @property
    def terms(self) -> list[str]:
        return self.passage.folded[self.run[0] : self.run[1]]

    @property
    def neighbours(self) -> list[tuple[str, ...]]:
        """One on each side, two on the left, and two on the right. Marks alone on one side name no place."""
        terms, (start, end) = self.passage.folded, self.run
        one_sided = (*terms[max(0, start - 2) : start], ""), ("", *terms[end : end + 2])
        return [(terms[start - 1], "", terms[end]), *(key for key in one_sided if any(map(str.isalnum, key)))]


class _Swap(NamedTuple):
    was: _Phrase
    now: _Phrase
    # The neighbours are the same on both sides of it.
    in_place: bool


def _swap(
    went: Set[str], came: Set[str], old: list[Passage], new: list[Passage], as_written: bool = False
) -> _Swap | None:
    """A phrase that went, and one that has the same neighbours in most of the outputs after."""
    went, came = set(filterfalse(is_number, went)), set(filterfalse(is_number, came))

    def phrases(words: Set[str], passage: Passage) -> list[_Phrase]:
        return [_Phrase(passage, run) for run in passage.runs(words, as_written)]

    places = {key: phrase for each in old for phrase in phrases(went, each) for key in phrase.neighbours}
    found = []
    for passage in new:
        matches = ((key, now) for now in phrases(came, passage) for key in now.neighbours if key in places)
        swaps = [_Swap(places[key], now, bool(key[0] and key[-1])) for key, now in matches if _differ(places[key], now)]
        found += sorted(swaps, key=lambda swap: not swap.in_place)[:1]
    if 2 * len(found) <= len(new):
        return None
    in_place = [swap for swap in found if swap.in_place]
    return in_place[0] if 2 * len(in_place) > len(new) else found[0]._replace(in_place=False)


def _differ(old: _Phrase, new: _Phrase) -> bool:
    """Whether two phrases are more than small words, or two forms of one word."""
    was, now = old.terms, new.terms
    stem = max(_STEM, min(len(was[0]), len(now[0])) - 2)
    is_content = any(map(_is_content, [*was, *now])) or not new.passage.terms[new.run[0]].islower()
    return is_content and (was[0][:stem] != now[0][:stem] or len(was) + len(now) > 2)


def _is_content(word: str) -> bool:
    return not is_number(word) and (len(word) >= _STEM or not word.isascii())


def _gap_in_words(gap: Gap, run: Run, having: Passage, lacking: Passage) -> tuple[str, list[str], list[str]]:
    """A noun, and the quotes from each of the two."""
    if gap.is_item:
        return "item", [having.quote(*run)], []
    start = list(pairwise(lacking.folded)).index(gap[:2])
    return "", [having.quote(run[0] - 1, run[1] + 1)], [lacking.quote(start, start + 2)]


def _turned_verdict(went: Set[str], came: Set[str]) -> tuple[str, str] | None:
    """A word of approval that gives way to one of refusal, or the reverse, counts wherever it stands."""
    pairs = product(sorted(IN_FAVOUR.keys() & went), sorted(IN_FAVOUR.keys() & came))
    return next(((was, now) for was, now in pairs if IN_FAVOUR[was] != IN_FAVOUR[now]), None)


def _echoed(words: Set[str], prompt: str) -> set[str]:
    """Those that the prompt has too. An output that loses all of them has left the topic."""
    prompt = prompt.casefold()
    return {word for word in words if _is_content(word) and word in prompt}


def _passages(side: Side, place: Place) -> list[Passage]:
    return [parts.prose.get(place[0], NO_PASSAGE) for parts in side]


def _candidates(prose: Passage) -> Set[str]:
    return prose.capitalised if prose.is_spaced else prose.capitalised.union(filter(_is_ideographic, prose.words))


@lru_cache(2**16)
def _is_ideographic(word: str) -> bool:
    return all(unicodedata.name(character, "").startswith(("CJK", "KATAKANA")) for character in word)


def _names(candidates: Set[str], passages: Sequence[Passage]) -> set[str]:
    names = set(filter(_is_ideographic, candidates))
    for passage in passages if len(names) < len(candidates) else ():
        runs = passage.runs(candidates - names, as_written=True)
        names.update([passage.terms[at] for run in runs for at in range(*run) if passage.is_name(at)])
    return names


def _quoted(names: Set[str], passage: Passage) -> list[str]:
    return [passage.quote(*run) for run in passage.runs(names, as_written=True)]
