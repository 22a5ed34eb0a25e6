"""Compares free text, where every claim that the stored samples share counts."""

from collections.abc import Iterator, Sequence

from snapgold.meaning import lexicon
from snapgold.meaning.arrangement import rearranged, ties
from snapgold.meaning.claims import REFUSES, Claim, Text, opposite
from snapgold.meaning.habits import FEWEST_CASES, Habits
from snapgold.meaning.reasons import Agreement, Difference, Finding
from snapgold.meaning.sides import Said, Sides

# A word that this share of one side says is a part of its answer, where that side has several words for one thing.
OFTEN = 0.4
# Of a text's claims, this share must be on the other side too, or be habits.
_LEAST_IN_COMMON = 0.5
_MOST_WORDS_OF_A_SWAP = 3
_MOST_CLAIMS_ON_ONE_MATTER = 40
_MOST_CLAIMS_PAIRED = 60


def compare_prose(sides: Sides, habits: Habits, question: Text) -> Iterator[Finding]:
    found: list[Finding] = [*turned(sides), *changed_facts(sides, habits, question), *conditions(sides, habits)]
    # Words can only raise a doubt, so they are not looked at once there is one.
    found = found or list(_words(sides, habits, question))
    yield from found
    yield from rearranged(sides, of_words=all(isinstance(each, Agreement) for each in found))


def turned(sides: Sides) -> Iterator[Difference]:
    """A stance that gave way to its opposite, or a word that gained or lost a negation."""
    for key, said in sides.before.items():
        against = opposite(key)
        if said.claim.is_fact or against not in sides.after:
            continue
        # A text may have both sides of a matter, and then the one that it gives first is its verdict.
        holding = [text for text in sides.stored if _leads(text, key, against)]
        turning = [text for text in sides.new if _leads(text, against, key)]
        turning = [text for text in turning if key not in text.first or not sides.after[against].other]
        held, has_turned = len(holding) / len(sides.stored), len(turning) / len(sides.new)
        if (held == 1 and turning) or held + has_turned > 1.5:
            old, new = holding[0], turning[0]
            went, came = old.first[key], new.first[against]
            # In a long text, the two may be said of different things.
            is_one_matter = len(new.claims) <= _MOST_CLAIMS_ON_ONE_MATTER or bool(ties(old, went) & ties(new, came))
            yield Difference(
                "fact", old.quote(went), new.quote(came), is_one_matter and held == 1 and has_turned >= 0.5
            )


def _leads(text: Text, key: str, against: str) -> bool:
    return key in text.first and (against not in text.first or text.first[key].run < text.first[against].run)


def changed_facts(sides: Sides, habits: Habits, question: Text) -> Iterator[Difference]:
    went, came = ([said for said in side if not _stands_apart(said, habits)] for side in (sides.went, sides.came))
    went = [said for said in went if said.claim.is_fact][:_MOST_CLAIMS_PAIRED]
    came = [said for said in came if said.claim.is_fact or said.may_be_a_name][:_MOST_CLAIMS_PAIRED]
    # Where one sentence answers a question, its facts are the answer.
    is_plain = bool(question.claims) and all(text.opening == text.claims for text in sides.stored)
    was_the_answer = is_plain and all(question.says(said.claim) for said in sides.kept if said.claim.is_fact)
    for old in went:
        alike = [new for new in came if _may_replace(new, old)]
        new = max(alike, key=lambda new: _likeness(old, new), default=None)
        if new:
            came.remove(new)
            alone = len(alike) == 1 and sum(each.claim.kind == old.claim.kind for each in went) == 1
            certain = bool(_likeness(old, new) or alone) and not is_rounded(old.claim, new.claim)
            yield Difference("fact", old.quote, new.quote, certain)
        elif not _is_aside(old, question):
            may_be_a_step = old.text.is_numerical or question.says(old.claim)
            yield Difference(
                "fact",
                old.quote,
                "",
                bool(old.claim.measure or old.claim.kind == "date" or was_the_answer) and not may_be_a_step,
            )
    for said in sides.before.values():
        if said.own == 1 and 0.5 < said.other < 1 and said.claim.is_fact and not _is_aside(said, question):
            yield Difference("fact", said.quote, "", certain=False)
    for said in sides.after.values():
        is_news = said.claim.is_fact and not said.other and (said.own >= OFTEN or said.claim.measure)
        if is_news and not (_stands_apart(said, habits) or _is_aside(said, question)):
            yield Difference("fact", "", said.quote, certain=False)


def _stands_apart(said: Said, habits: Habits) -> bool:
    """Whether its whole clause is a habit of the suite, as a greeting or a signature is."""
    return habits.is_boilerplate(said.claim) and all(map(habits.is_boilerplate, said.text.clause_with(said.claim)))


def _may_replace(new: Said, old: Said) -> bool:
    in_place = old.text.around(old.claim) == new.text.around(new.claim)
    return new.claim.kind == old.claim.kind or (old.claim.kind == "name" and new.may_be_a_name and in_place)


def _likeness(old: Said, new: Said) -> int:
    """How much there is to show that two facts have the same part in the answer."""
    shared = ties(old.text, old.claim) & ties(new.text, new.claim)
    measured = bool(old.claim.measure) and (old.claim.measure == new.claim.measure or old.claim.bare == new.claim.bare)
    return len(shared) + 2 * measured


def is_rounded(first: Claim, second: Claim) -> bool:
    """As 0.67 and 66.7% are of 2/3."""
    try:
        values = [float(each.bare or each.key) / (100 if each.measure == "%" else 1) for each in (first, second)]
    except ValueError:
        return False
    places = min(len(f"{value:.12g}".partition(".")[2]) for value in values)
    comparable = {first.measure, second.measure} <= {"", "%"} and first.key.count(".") + second.key.count(".")
    return bool(comparable and places >= 2) and round(values[0], places) == round(values[1], places)


def conditions(sides: Sides, habits: Habits) -> Iterator[Difference]:
    """A condition that went, came, or lost words that the like cases keep or put in their own way."""
    old, now = sides.stored[0], max(sides.new, key=lambda text: len(text.conditions))
    had, has = (sum(bool(text.conditions) for text in side) / len(side) for side in (sides.stored, sides.new))
    news = {said.claim.key for said in sides.came if not habits.explain(said, sides, went=False)}
    odd = [run for run in now.conditions if any(claim.key in news for claim in now.within(run))]
    for run in old.conditions if had == 1 else ():
        terms = [said for claim in old.within(run) if (said := sides.before[claim.key]).own == 1]
        lost = [said for said in terms if not said.other]
        is_fewer = len(now.conditions) < len(old.conditions)
        is_unlike_others = any(
            habits.keep(said) or (len(sides.new) >= FEWEST_CASES and habits.lack_substitute(said, sides))
            for said in lost
        )
        is_cut = lost and lost == terms and is_fewer and all(habits.is_boilerplate(e.claim) for e in sides.came)
        if is_cut or (is_unlike_others and (is_fewer or odd)):
            yield Difference("condition", old.passage.quote(*run), now.passage.quote(*odd[0]) if odd else "", True)
    if had == 1 and has < 0.5:
        yield Difference("condition", old.passage.quote(*old.conditions[0]), "", certain=False)
    if not had and has >= 0.5:
        yield Difference("condition", "", now.passage.quote(*now.conditions[0]), certain=False)


def _words(sides: Sides, habits: Habits, question: Text) -> Iterator[Finding]:
    """No list can tell a synonym from another thing, so a word that no habit explains leaves a doubt."""
    went = _unexplained(sides, habits, question, went=True)
    came = _unexplained(sides, habits, question, went=False)
    # A reply may repeat the question or not, and add to a plain answer or not, as long as nothing takes their place.
    steady = [said for said in (*went, *came) if said.own == 1 and not _is_aside(said, question)]
    # So a new word is in doubt beside any that went, even one that goes in the other cases too.
    took_a_place = came and not all(_stands_apart(said, habits) for said in sides.went)
    if steady or (went and came) or (took_a_place and not all(_is_aside(said, question) for said in came)):
        yield Difference("words", _clearest(went), _clearest(came), certain=False)
    shared = [
        sum(said.own for said in side.values() if said.other or _is_spare(said, habits, question))
        / (sum(said.own for said in side.values()) or 1)
        for side in (sides.before, sides.after)
    ]
    agreed = [said for said in sides.kept if said.claim.is_fact or not question.says(said.claim)]
    habitual = [said for said in sides.went if not said.claim.is_fact and habits.explain(said, sides, went=True)]
    if agreed and (habitual or min(shared) >= _LEAST_IN_COMMON):
        yield Agreement(min(agreed, key=lambda said: (question.says(said.claim), not said.claim.is_fact)).quote)


def _is_spare(said: Said, habits: Habits, question: Text) -> bool:
    return habits.is_boilerplate(said.claim) or _is_aside(said, question)


def _unexplained(sides: Sides, habits: Habits, question: Text, went: bool) -> list[Said]:
    own = sides.before if went else sides.after
    other_negates = any(text.negates for text in (sides.new if went else sides.stored))
    # Without a new voice to account for it, a swap in like cases is a change in all of them.
    is_verbatim = sum(not _stands_apart(said, habits) for said in (*sides.went, *sides.came)) <= _MOST_WORDS_OF_A_SWAP
    found = []
    for key, said in own.items():
        if said.claim.is_fact or said.own < OFTEN or said.other > (0.25 if said.own == 1 else 0):
            continue
        is_habit = _stands_apart(said, habits) or (not is_verbatim and habits.explain(said, sides, went))
        if key == REFUSES or (key.startswith("!") and not said.text.terms[said.claim.run[0]].startswith("un")):
            is_habit &= other_negates
        if not is_habit or (went and said.own == 1 and habits.lack_substitute(said, sides)):
            found.append(said)
    return found


def _clearest(words: Sequence[Said]) -> str:
    return max(words, key=lambda said: (said.own, said.claim.kind == "stance")).quote if words else ""


def _is_aside(said: Said, question: Text) -> bool:
    """Whether it only repeats the question, or is background to a first sentence that answers it with a fact."""
    claim, text = said.claim, said.text
    if not question.claims or claim.kind == "stance" or claim.key.startswith("!"):
        return False
    if question.says(claim):
        return True
    opening = text.opening
    if claim in opening or claim.measure in lexicon.MONEY or claim.kind == "date":
        return False
    repeated = sum(map(question.says, opening))
    return 2 * repeated >= len(question.first) > 0 and any(e.is_fact and not question.says(e) for e in opening)
