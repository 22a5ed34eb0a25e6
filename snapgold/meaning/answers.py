"""Compares reasoned replies by their final answer. The steps that lead to it may come and go."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from snapgold.meaning import lexicon
from snapgold.meaning.claims import Text
from snapgold.meaning.conclusions import YES_OR_NO, Conclusion, marked_answer, sums_in, unmarked_answer, value_of
from snapgold.meaning.explanations import compare_explanations
from snapgold.meaning.habits import Habits
from snapgold.meaning.prose import OFTEN, conditions, is_rounded, turned
from snapgold.meaning.reasons import Agreement, Difference, Finding
from snapgold.meaning.sides import Sides
from snapgold.meaning.values import compare_sets
from snapgold.reading.numbers import is_number
from snapgold.reading.passage import Passage

_ASKS_FOR_A_NUMBER = re.compile(r"\bhow (?:many|much|far|long|old)\b", re.IGNORECASE)
_FEWEST_WORDS_OF_AN_ARGUMENT = 80
_LAST_AMOUNTS = 4


class Reasoned:
    """Both sides of a case's text, read as reasoning that leads to an answer."""

    def __init__(self, sides: Sides, question: Text, labels: set[str]) -> None:
        self._sides, self._question = sides, question
        self._marks = [[marked_answer(text, question, labels) for text in side] for side in (sides.stored, sides.new)]
        self._is_marked = _is_marked(self._marks[0])
        self._is_numerical = all(text.is_numerical for text in sides.stored)
        self._asks_for_a_number = bool(_ASKS_FOR_A_NUMBER.search(question.passage.text))
        sums = [[len(sums_in(text)) for text in side] for side in (sides.stored, sides.new)]
        has_a_sum = any(_most(list(map(bool, side))) for side in sums)
        self._are_bare = [len(set(map(text.sentence_of, text.claims))) == 1 for text in sides.stored]
        may_calculate = _most([n > 1 or is_bare for n, is_bare in zip(sums[0], self._are_bare, strict=True)])
        self._calculates = (may_calculate and max(*sums[0], *sums[1]) > 1) or (
            has_a_sum and (self._is_numerical or self._asks_for_a_number)
        )

    @cached_property
    def _stored(self) -> list[Conclusion]:
        return self._conclusions(self._marks[0], self._sides.stored)

    @cached_property
    def _new(self) -> list[Conclusion]:
        return self._conclusions(self._marks[1], self._sides.new)

    def _conclusions(self, marks: Sequence[Conclusion | None], replies: Sequence[Text]) -> list[Conclusion]:
        return [mark or unmarked_answer(reply, self._question) for mark, reply in zip(marks, replies, strict=True)]

    @cached_property
    def is_evident(self) -> bool:
        """Whether most stored samples mark a short answer, calculate, or argue their way to a conclusion."""
        argues = _most([_is_long(text) and _concludes(text) for text in self._sides.stored])
        argues |= self._is_numerical and all(each.value for each in self._stored)
        return self._is_marked or self._calculates or argues or (all(self._are_bare) and _is_marked(self._marks[1]))

    @property
    def is_possible(self) -> bool:
        """In a suite that reasons, a long reply is taken for reasoning too."""
        return any(_most(list(map(_is_long, side))) for side in (self._sides.stored, self._sides.new))

    def compare(self) -> Iterator[Finding]:
        stored, new = self._stored, self._new
        lacking = sum(each.marked != "for a program" for each in new)
        if lacking and all(each.marked == "for a program" for each in stored):
            yield Difference("form", "marked as a program reads its answer", "", 2 * lacking >= len(new))
        if self._gives_a_number():
            stored, new = self._with_numbers(stored, self._sides.stored), self._with_numbers(new, self._sides.new)
            if not self._is_marked and any(map(self._question.says, stored[0].text.claims)):
                yield from self._lost_results()
        with_values = [[each for each in side if each.value] for side in (stored, new)]
        if all(with_values):
            is_plain = all(_most([bool(each.value) for each in side]) for side in (stored, new))
            # Without a mark, the approved answer may still be there, with another number after it.
            is_plain &= _most([bool(each.marked) for each in new]) or not _most(
                [_ends_with(reply, with_values[0][0].value) for reply in self._sides.new]
            )
            for found in _compare_values(*with_values):
                yield found if is_plain or isinstance(found, Agreement) else replace(found, certain=False)
        if not all(each.marked and each.value not in ("", *YES_OR_NO) for each in (*stored, *new)):
            yield from self._compare_sentences(must_agree=not all(each.value for each in (*stored, *new)))
        is_an_answer = self._is_marked and not any(each.marked == "by a label" for each in self._stored)
        yield from compare_explanations(self._sides, self._question, has_steps=is_an_answer)

    def _gives_a_number(self) -> bool:
        if any(each.value in YES_OR_NO for each in self._new):
            return False
        if any(each.value for each in self._stored):
            return _most([is_number(each.value) for each in self._stored if each.value])
        return self._calculates or self._asks_for_a_number

    def _with_numbers(self, conclusions: list[Conclusion], replies: Sequence[Text]) -> list[Conclusion]:
        """A reply may go on to check its result, so it is taken to give its side's usual number if it has that."""
        candidates = [
            [] if e.value else self._results(e.text, reply) for e, reply in zip(conclusions, replies, strict=True)
        ]
        votes = Counter(each.value for each in (*conclusions, *chain.from_iterable(candidates)))
        usual = max(chain.from_iterable(candidates), key=lambda number: votes[number.value], default=None)
        return [
            usual if usual and numbers and _ends_with(reply, usual.value) else next(iter(numbers), each)
            for each, numbers, reply in zip(conclusions, candidates, replies, strict=True)
        ]

    def _results(self, conclusion: Text, reply: Text) -> list[Conclusion]:
        """The last number of the conclusion, of the reply and of its sums. One that was worked out is preferred."""
        results = [claim for claim in reply.claims if claim.kind == "amount" and "=" in reply.around(claim, 2)[0]]
        worked_out, found = set(map(value_of, results)), []
        for text in (conclusion, reply):
            amounts = [claim for claim in reversed(text.claims) if claim.kind == "amount"]
            amounts = ([claim for claim in amounts if not text.quote(claim).isalpha()] or amounts)[:_LAST_AMOUNTS]
            if last := min(
                amounts, key=lambda e: (value_of(e) not in worked_out) + self._question.says(e), default=None
            ):
                found.append(Conclusion(Text(Passage(text.quote(last))), value_of(last)))
        return [*found, *(Conclusion(Text(Passage(reply.quote(last))), value_of(last)) for last in results[-1:])]

    def _compare_sentences(self, must_agree: bool) -> Iterator[Finding]:
        """One side may put its conclusion more fully, but it may not have words in the place of the other's."""
        sides = Sides(*([each.text for each in side] for side in (self._stored, self._new)))
        yield from turned(sides)
        yield from (replace(found, certain=False) for found in conditions(sides, Habits()) if found.went)
        often = OFTEN if must_agree else 1
        went, came = (
            [said for said in side.values() if said.own >= often and not said.other and said.claim.kind != "amount"]
            for side in (sides.before, sides.after)
        )
        is_bare = (
            any(all(len(text.claims) == 1 or "=" in text.terms for text in side) for side in (sides.stored, sides.new))
            and not must_agree
        )
        negates = [sum(text.negates for text in side) / len(side) for side in (sides.stored, sides.new)]
        numbers = [[said for said in side if said.claim.is_fact] for side in (sides.went, sides.came)]
        if (went and came and not is_bare) or abs(negates[0] - negates[1]) > 0.5 or (must_agree and all(numbers)):
            yield Difference("answer", self._stored[0].spelled, self._new[0].spelled, certain=False)
        elif must_agree and any(said.own + said.other >= 1.6 for said in sides.before.values()):
            yield Agreement(self._stored[0].spelled)

    def _lost_results(self) -> Iterator[Difference]:
        """A number that the question gave may only be repeated, so the samples' own closing numbers count as well."""
        for said in self._sides.went:
            closes = all(_ends_with(text, value_of(said.claim)) for text in self._sides.stored)
            if said.claim.measure and closes and not said.other and not self._question.says(said.claim):
                yield Difference("fact", said.quote, "", certain=False)


def _most(holds: Sequence[bool]) -> bool:
    return 2 * sum(holds) > len(holds)


def _is_marked(marks: Sequence[Conclusion | None]) -> bool:
    return _most([bool(each and each.value) for each in marks])


def _is_long(reply: Text) -> bool:
    return reply.passage.length >= _FEWEST_WORDS_OF_AN_ARGUMENT


def _concludes(reply: Text) -> bool:
    return not lexicon.CONCLUDING.isdisjoint(reply.stems[len(reply.stems) // 2 :])


def _ends_with(reply: Text, value: str) -> bool:
    return value in map(value_of, reply.claims[len(reply.claims) // 2 :])


def _compare_values(stored: list[Conclusion], new: list[Conclusion]) -> Iterator[Finding]:
    by_spelling = {each.spelled: each for each in (*new, *stored)}
    before, after = ([{each.value: each.spelled} for each in side] for side in (stored, new))
    for found in compare_sets("answer", before, after):
        if isinstance(found, Difference) and found.certain:
            found = replace(found, certain=_are_two_answers(by_spelling[found.went], by_spelling[found.came]))
        yield found
    # A value is a bare number, so that a unit may be left out.
    units = Sides(*([each.text for each in side] for side in (stored, new)))
    went, came = ([said for said in side if said.claim.measure] for side in (units.went, units.came))
    if went and came:
        yield Difference("answer", went[0].quote, came[0].quote, certain=True)


def _are_two_answers(old: Conclusion, new: Conclusion) -> bool:
    """A letter and a number may be one choice, two phrases one thing, and two amounts one in other units."""
    if old.marked == new.marked == "for a program" or {old.value, new.value} == set(YES_OR_NO):
        return True
    if len(old.text.claims) == len(new.text.claims) == 1:
        one, other = old.text.claims[0], new.text.claims[0]
        if one.key == other.key or is_rounded(one, other):
            return False
    is_letter = [len(each.value) == 1 and each.value.isupper() for each in (old, new)]
    is_of_one_sort = is_letter[0] == is_letter[1] and (old.value in YES_OR_NO) == (new.value in YES_OR_NO)
    return is_of_one_sort and set(old.value.split()).isdisjoint(new.value.split())
