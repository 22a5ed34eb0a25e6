"""Finds changes in which both sides make the same claims, but of other things."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from snapgold.meaning import lexicon
from snapgold.meaning.claims import Claim, Text
from snapgold.meaning.reasons import Difference
from snapgold.meaning.sides import Said, Sides

_MOST_CLAIMS_PAIRED = 60


def rearranged(sides: Sides, of_words: bool) -> Iterator[Difference]:
    kept = [said for said in sides.kept if of_words or said.claim.is_fact or said.may_be_a_name]
    kept = [said for said in kept if all(said.claim.key in text.first for text in (*sides.stored, *sides.new))]
    yield from _traded(sides, sorted(kept, key=lambda said: not said.claim.is_fact)[:_MOST_CLAIMS_PAIRED])
    for key in (said.claim.key for said in kept if of_words):
        before, after = (_steady_company(side, key) for side in (sides.stored, sides.new))
        roles = {before.get("role"), after.get("role")}
        if roles in lexicon.OPPOSITE_ROLES or any(
            after.get(sort, was) != was for sort, was in before.items() if sort != "role"
        ):
            yield Difference("words", _span(sides.stored[0], key), _span(sides.new[0], key), certain=False)


def ties(text: Text, claim: Claim) -> set[str]:
    """The terms on its two sides, and the other claims of its clause."""
    before, after = text.around(claim)
    others = [each.key for each in text.clause_with(claim) if each != claim]
    return {f"{before[0]} _", f"_ {after[0]}", *others} - {"_ .", "_ ,", "_ \n", "\n _", ". _"}


def _traded(sides: Sides, kept: Sequence[Said]) -> Iterator[Difference]:
    """Two claims, each of which now has what the other was tied to: "from 50 to 20" became "from 20 to 50"."""
    old, new = (
        {each.claim.key: set.intersection(*(ties(t, t.first[each.claim.key]) for t in side)) for each in kept}
        for side in (sides.stored, sides.new)
    )
    for pair in combinations(kept, 2):
        one, other = (said.claim.key for said in pair)
        if len({(said.claim.kind == "amount", said.claim.measure) for said in pair}) > 1:
            continue
        ones, others = old[one] - old[other] - {other}, old[other] - old[one] - {one}
        crossed = len(ones & new[other] - new[one]), len(others & new[one] - new[other])
        straight = len(ones & new[one] - new[other]) + len(others & new[other] - new[one])
        are_facts = all(said.claim.is_fact or said.may_be_a_name for said in pair)
        is_traded = sum(crossed) > straight + 1 and min(crossed) > (0 if are_facts else 1)
        if is_traded and (are_facts or not straight) and not _are_listed(sides.stored[0], one, other):
            went, came = _span(sides.stored[0], one, other), _span(sides.new[0], one, other)
            yield Difference("fact", went, came, certain=are_facts and not straight)


def _are_listed(text: Text, one: str, other: str) -> bool:
    (_, start), (end, _) = sorted([text.first[one].run, text.first[other].run])
    names = sum(claim.kind == "name" for claim in text.within((start, end)))
    return start < end and sum(term not in (",", "and", "or", "、") for term in text.terms[start:end]) <= names


def _steady_company(texts: Sequence[Text], key: str) -> dict[str, str]:
    first, *others = (_company(text, text.first[key]) for text in texts)
    return {sort: value for sort, value in first.items() if all(each.get(sort) == value for each in others)}


def _company(text: Text, claim: Claim) -> dict[str, str]:
    """What its clause says of it: the one amount of each measure, the one stance on each matter, and who does it."""
    found: dict[str, set[str]] = {}
    for each in text.clause_with(claim):
        if each != claim and each.kind in ("amount", "date", "stance"):
            sort = each.key[1:] if each.kind == "stance" else each.measure or each.kind
            found.setdefault(sort, set()).add(each.key)
    for term in text.stems[max(0, claim.run[0] - 2) : claim.run[0]]:
        found |= {"role": {lexicon.ROLES[term]}} if term in lexicon.ROLES else {}
    return {sort: keys.pop() for sort, keys in found.items() if len(keys) == 1 and text.times[claim.key] == 1}


def _span(text: Text, *keys: str) -> str:
    runs = sorted(text.first[key].run for key in keys)
    return text.passage.quote(*text.passage.clause_around(runs[0][0], runs[-1][1], 4 // len(keys)))
