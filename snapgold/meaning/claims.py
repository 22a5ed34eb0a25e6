"""What a passage claims: its amounts, dates, names, stances and other words, each in one spelling."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, compress, count, groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from snapgold.meaning import lexicon
from snapgold.meaning.lexicon import stem
from snapgold.reading.negations import negated_by, negations
from snapgold.reading.numbers import Quantity, is_number, quantities
from snapgold.reading.passage import CLAUSE_ENDS, SENTENCE_ENDS, Passage, Run, is_mark, is_unspaced

ClaimKind = Literal["amount", "date", "name", "stance", "word"]

REFUSES = "-consent"
_OPERATORS = frozenset(["+", "*", "/", "==", "!=", "^", "×", "÷"])
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,11})(?:\.\d{1,9})?")
_ORDINAL = frozenset(["st", "nd", "rd", "th"])
_CLAUSE = re.compile(f"[^{re.escape(''.join(sorted(CLAUSE_ENDS)))}]+")
_BETWEEN_CLAUSES = CLAUSE_ENDS.union(["—", "but"])
_BY_PLACE = attrgetter("run")
_UNDONE = re.compile(r"un(\w{3,}(?:ed|able))")
_HIRAGANA = re.compile("[\u3041-\u309f]")
_FEWEST_AMOUNTS_OF_A_SUM = 10
_MOST_WORDS_OF_A_GREETING = 2
# In terms.
_WORDS_AROUND, _LONGEST_CONDITION, _LONGEST_CLAUSE = 5, 12, 30


class Claim(NamedTuple):
    kind: ClaimKind
    # Equal for two spellings of one thing. A stance's is its matter after + or -, and a negated word's starts with !.
    key: str
    run: Run
    # What an amount is of, if that is a known measure.
    measure: str = ""
    # An amount or a date as a bare number, which a text may give in its place.
    bare: str = ""

    @property
    def is_fact(self) -> bool:
        return self.kind in ("amount", "date", "name")


class Text:
    """A passage with its claims, in order."""

    def __init__(self, passage: Passage) -> None:
        self.passage, self.terms = passage, passage.folded
        self.stems = list(map(stem, self.terms))
        # For each term, the number of its clause and of its sentence.
        self.clauses: list[int] = list(accumulate(map(_BETWEEN_CLAUSES.__contains__, self.terms)))
        self.sentences: list[int] = list(accumulate(map(SENTENCE_ENDS.__contains__, self.terms)))
        taken: set[int] = set()
        negating = negations(passage)
        taken.update(at for run in negating for at in range(*run))
        claims = list(_dates(self))
        taken.update(at for claim in claims for at in range(*claim.run))
        claims += [claim for claim in _amounts(self) if taken.isdisjoint(range(*claim.run))]
        # "It costs $5" says no more than "it is $5".
        prices = (claim.run[0] for claim in claims if claim.measure in lexicon.MONEY)
        taken.update(
            at for start in prices for at in range(max(0, start - 3), start) if self.stems[at] in lexicon.COSTS
        )
        claims += [claim for claim in _stances(self) if claim.run[0] not in taken]
        taken.update(at for claim in claims if claim.key[1:] not in lexicon.LOOSE_MATTERS for at in range(*claim.run))
        claims += _words(self, taken)
        self.claims = self._without_courtesies(self._negated(sorted(claims, key=_BY_PLACE), negating))
        self.first = {claim.key: claim for claim in reversed(self.claims)}
        self._bare = {claim.bare for claim in self.claims if claim.bare}

    @cached_property
    def times(self) -> Counter[str]:
        return Counter(claim.key for claim in self.claims)

    @property
    def is_numerical(self) -> bool:
        """It has so many amounts that some are likely to be steps on the way to others."""
        return sum(claim.kind == "amount" for claim in self.claims) >= _FEWEST_AMOUNTS_OF_A_SUM

    @property
    def negates(self) -> bool:
        return any(key in (REFUSES, "unless") or key.startswith("!") for key in self.first)

    def says(self, claim: Claim) -> bool:
        return claim.key in self.first or claim.bare in self.first or claim.key in self._bare

    def quote(self, claim: Claim) -> str:
        """A fact by itself, and any other claim with the words around it."""
        if claim.is_fact:
            return self.passage.quote(*claim.run)
        start, end = self.passage.clause_around(*claim.run, _WORDS_AROUND * (1 + is_unspaced(self.terms[claim.run[0]])))
        whole = self.passage.clause_around(*claim.run, _LONGEST_CONDITION)
        quote = self.passage.quote(*(whole if whole[1] - whole[0] <= _LONGEST_CONDITION else (start, end)))
        return next(
            (bold for bold in (f"{quote}**", f"**{quote}") if quote.count("**") % 2 and bold in self.passage.text),
            quote,
        )

    def clause_of(self, claim: Claim) -> int:
        return self.clauses[claim.run[0]]

    def sentence_of(self, claim: Claim) -> int:
        return self.sentences[claim.run[0]]

    def around(self, claim: Claim, reach: int = 1) -> tuple[tuple[str, ...], tuple[str, ...]]:
        start, end = claim.run
        return tuple(self.terms[max(0, start - reach) : start]), tuple(self.terms[end : end + reach])

    @cached_property
    def conditions(self) -> list[Run]:
        """From each word that sets a condition to the end of its clause, unless it is only a courtesy."""
        pairs = enumerate(zip(self.terms, self.terms[1:], strict=False))
        starts = [at for at, pair in pairs if self.stems[at] in lexicon.CONDITIONS or pair in lexicon.CONDITION_PHRASES]
        runs = [(at, self.passage.clause_around(at, at + 1, _LONGEST_CONDITION)[1]) for at in starts]
        return [run for run in runs if self.within(run) and not self._is_courtesy(run)]

    def _is_courtesy(self, run: Run) -> bool:
        return not lexicon.COURTESY.isdisjoint(self.stems[slice(*run)]) and not any(e.is_fact for e in self.within(run))

    def within(self, run: Run) -> list[Claim]:
        return _within(self.claims, run)

    def clause_with(self, claim: Claim) -> list[Claim]:
        return self.within(self.passage.clause_around(*claim.run, _LONGEST_CLAUSE))

    @cached_property
    def opening(self) -> list[Claim]:
        """The claims of the first sentence that has any."""
        first = self.claims[:_LONGEST_CLAUSE]
        return [claim for claim in first if self.sentence_of(claim) == self.sentence_of(first[0])]

    def framing(self) -> list[str]:
        """Its first and last two clauses, where greetings stand, if they are short and hold no number."""
        clauses = list(filter(None, map(str.strip, _CLAUSE.findall(self.passage.text))))
        short = [each for each in (*clauses[:2], *clauses[-2:]) if len(each.split()) < _WORDS_AROUND]
        return [each for each in short if not any(map(str.isdecimal, each))]

    def _negated(self, claims: list[Claim], negating: list[Run]) -> list[Claim]:
        """A negation turns the stance that it bears on, or else the nearest word. By itself it is a no."""
        turned: dict[Run, Claim] = {}
        for run in negating:
            reach = negated_by(self.passage, run)
            reached = [claim for claim in _within(claims, reach) if not claim.is_fact]
            if self.terms[run[0]] in ("can't", "cannot", "unable"):
                reached = []
            elif self.stems[run[1]] in lexicon.IDLY_NEGATED:
                continue
            nearest_first = reached if reach[0] >= run[1] else reached[::-1]
            claim = min(nearest_first, key=lambda claim: claim.kind != "stance", default=None)
            turned[claim.run if claim else run] = (
                claim._replace(key=opposite(claim.key)) if claim else Claim("stance", REFUSES, run)
            )
        return sorted([*(claim for claim in claims if claim.run not in turned), *turned.values()], key=_BY_PLACE)

    def _without_courtesies(self, claims: list[Claim]) -> list[Claim]:
        """Without the words of a greeting, and without the "can" of an offer such as "if I can help"."""
        polite = {self.clauses[at] for at, each in enumerate(self.stems) if each in lexicon.COURTESY}
        if not polite and not lexicon.GREETINGS.search(self.passage.text.lower()):
            return claims
        polite -= {self.clause_of(claim) for claim in claims if self.terms[claim.run[0]] not in ("can", "free")}
        for clause, group in groupby(claims, self.clause_of):
            words = list(group)
            if len(words) <= _MOST_WORDS_OF_A_GREETING and all(each.kind == "word" for each in words):
                start, end = self.passage.clause_around(*words[0].run, _LONGEST_CONDITION)
                polite |= {clause} if lexicon.GREETINGS.match(" ".join(self.terms[start:end])) else set()
        return [claim for claim in claims if self.clause_of(claim) not in polite]


def _within(claims: list[Claim], run: Run) -> list[Claim]:
    return claims[bisect_left(claims, (run[0], 0), key=_BY_PLACE) : bisect_left(claims, (run[1], 0), key=_BY_PLACE)]


@lru_cache(maxsize=32)
def read_text(text: str) -> Text:
    """Samples repeat themselves, and one output is often compared with several in turn."""
    return Text(Passage(text))


def opposite(key: str) -> str:
    """Of a stance's key or a word's."""
    if len(key) > 1 and key[0] in "+-":
        return ("+" if key[0] == "-" else "-") + key[1:]
    return key[1:] if key.startswith("!") else f"!{key}"


def _dates(text: Text) -> Iterator[Claim]:
    """A year is a number of its own, since one spelling of a date may leave it out."""
    terms = text.terms
    for at in text.passage.positions(
        {term for term in text.passage.vocabulary if term in lexicon.MONTHS or "-" in term}
    ):
        term = terms[at]
        if iso := _ISO_DATE.fullmatch(term):
            yield Claim("date", f"{int(iso[2])}/{int(iso[3])}", (at, at + 1), bare=str(int(iso[3])))
            yield Claim("amount", iso[1], (at, at + 1))
        elif term in lexicon.MONTHS and text.passage.terms[at][0].isupper():
            before = at - 1 - (terms[at - 1] == "of")
            before -= terms[before] in _ORDINAL
            after = at + 1 + (terms[at + 1] == "." and len(term) < 5)
            for day, run in ((after, (at, after + 1)), (before, (before, at + 1))):
                if terms[day].isdecimal() and len(terms[day]) <= 2:
                    number = str(int(terms[day]))
                    yield Claim("date", f"{lexicon.MONTHS[term]}/{number}", run, bare=number)
                    break


def _amounts(text: Text) -> Iterator[Claim]:
    terms, found = text.terms, quantities(text.passage)
    for each, following in zip(found, [*found[1:], None], strict=False):
        if terms[each.start - 1] == "step" or _ISO_DATE.fullmatch(each.number):
            continue
        clock = _CLOCK.fullmatch(each.number)
        half = "".join(terms[each.end : each.end + 3]).replace(".", "")[:2] if each.unit in ("a", "p") else each.unit
        if clock and (clock[2] or half in ("am", "pm")):
            hour = int(clock[1]) % 12 + 12 * (half == "pm") if half in ("am", "pm") else int(clock[1])
            end = each.end + (3 if each.unit in ("a", "p") else 1) * (half in ("am", "pm"))
            yield Claim("date", f"{hour}:{clock[2] or '00'}", (each.start, end), "time", clock[1])
        elif not _PLAIN_NUMBER.fullmatch(each.number):
            yield Claim("amount", each.number, (each.start, each.end))
        elif following and _is_fraction(terms, each, following):
            yield Claim("amount", _spell(int(each.number) / int(following.number)), (each.start, following.end))
        else:
            yield _measured(text, each)


def _is_fraction(terms: list[str], above: Quantity, below: Quantity) -> bool:
    between, outside = terms[above.end : below.start], (terms[above.start - 1], terms[below.end])
    is_whole = above.number.lstrip("-").isdecimal() and below.number.isdecimal() and below.number[0] != "0"
    in_latex = between == ["}", "{"] and terms[above.start - 2].endswith("frac")
    return is_whole and len(below.number) < 12 and (in_latex or (between == ["/"] and "/" not in outside))


def _measured(text: Text, amount: Quantity) -> Claim:
    number, run, unit = amount.number, amount.whole, stem(amount.unit)
    # As in "5 business days".
    if unit not in lexicon.UNITS and unit.isalpha() and run[1] > amount.end and len(text.stems[run[1]]) > 2:
        unit, run = text.stems[amount.end + 1], (amount.start, amount.end)
    # A lone dollar sign after a number closes a formula.
    if unit not in lexicon.UNITS or (unit == "$" and "$" in text.terms[amount.end : amount.end + 2]):
        return Claim("amount", number, (amount.start, amount.end + (amount.unit in _ORDINAL)))
    measure, size = lexicon.UNITS[unit]
    return Claim("amount", f"{_spell(float(number) * size)} {measure}", run, measure, number)


def _spell(value: float) -> str:
    return f"{value:.12g}"


def _stances(text: Text) -> Iterator[Claim]:
    for at in compress(count(), map(lexicon.FIRST_OF_A_SIDE.__contains__, text.stems)):
        stems = ["#" if is_number(term) or term in lexicon.MONEY else term for term in text.stems[at : at + 3]]
        for length in (3, 2, 1):
            if side := lexicon.SIDES.get(phrase := tuple(stems[:length])):
                yield Claim("stance", "-+"[side[1]] + side[0], (at, at + len(phrase) - (phrase[-1] == "#")))
                break


def _words(text: Text, taken: set[int]) -> Iterator[Claim]:
    terms, written = text.terms, text.passage.terms
    for at, term in enumerate(terms):
        role, key = _role_of(term)
        if at in taken or (role == "none" and (len(term) > 2 or written[at] == term)):
            continue
        if role == "word":
            yield Claim("name" if written[at] != term and text.passage.is_name(at) else "word", key, (at, at + 1))
        elif role == "id":
            yield Claim("name", key, (at, at + 1))
        elif role == "character":
            # Without spaces, each two neighbouring characters stand for a word.
            before, after = (_role_of(terms[near])[0] == "character" for near in (at - 1, at + 1))
            if after or not before:
                yield Claim("word", term + terms[at + 1] * after, (at, at + 1 + after))
        elif terms[at - 1] != "\n" if role == "operator" else _is_initial(text, at):
            yield Claim("word", term, (at, at + 1))


@lru_cache(maxsize=2**14)
def _role_of(term: str) -> tuple[Literal["none", "word", "id", "character", "operator"], str]:
    """What a term can be taken for wherever it stands, and its key."""
    if is_unspaced(term):
        # Hiragana is mostly grammar.
        return "none" if _HIRAGANA.match(term) else "character", term
    if is_mark(term) or is_number(term) or term in _ORDINAL:
        return "operator" if term in _OPERATORS else "none", term
    if term in ("unless", "except"):
        return "word", "unless"
    if (key := stem(term)) in lexicon.IDLE or key in lexicon.CONDITIONS:
        return "none", key
    if term[0].isalpha() and any(each.isdecimal() or each == "_" for each in term):
        return "id", key
    undone = _UNDONE.fullmatch(term)
    return "word", f"!{stem(undone[1])}" if undone else key


def _is_initial(text: Text, at: int) -> bool:
    """As in "plan A" and "the US"."""
    return text.passage.is_name(at) and text.passage.terms[at].isupper()
