"""Compares text that only explains an answer, a value or some code. Most of it may come and go."""

from collections.abc import Iterator

from msgspec.structs import replace

from snapgold.meaning import lexicon
from snapgold.meaning.claims import Text
from snapgold.meaning.habits import Habits
from snapgold.meaning.prose import changed_facts, conditions, turned
from snapgold.meaning.reasons import Difference
from snapgold.meaning.sides import Sides


def compare_explanations(sides: Sides, question: Text, has_steps: bool = False) -> Iterator[Difference]:
    """Yields only doubts. With `has_steps`, or among many numbers, even a fact may be a step on the way."""
    yield from _swaps_in_place(sides, of_words=not has_steps)
    if not (has_steps or all(text.is_numerical for text in sides.stored)):
        plain = (found for found in (*turned(sides), *changed_facts(sides, Habits(), question)) if found.certain)
        for found in (*plain, *conditions(sides, Habits())):
            yield from [replace(found, certain=False)] if found.went else []
    if not any("=" in text.terms for text in sides.stored):
        prices = (said for said in sides.went if said.claim.measure in lexicon.MONEY and not question.says(said.claim))
        yield from (Difference("fact", said.quote, "", certain=False) for said in prices)


def _swaps_in_place(sides: Sides, of_words: bool) -> Iterator[Difference]:
    """A claim that gave way to another between the very same words."""
    came = {
        text.around(claim, 2): text.quote(claim)
        for said in sides.came
        for text in sides.new
        if said.own == 1 and (of_words or said.claim.is_fact) and (claim := text.first.get(said.claim.key))
    }
    for said in sides.went:
        for text in sides.stored if came and not said.other else ():
            if (claim := text.first.get(said.claim.key)) and (instead := came.get(text.around(claim, 2))):
                yield Difference("fact", text.quote(claim), instead, certain=False)
                break
