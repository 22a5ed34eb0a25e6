"""The texts that the stored samples and the new outputs have at one place, and what went and came between them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from snapgold.meaning.claims import Claim, Text


class Said(NamedTuple):
    """A claim, with a text that makes it."""

    claim: Claim
    text: Text
    # The share of its own side that says it, and of the other side.
    own: float
    other: float

    @property
    def quote(self) -> str:
        return self.text.quote(self.claim)

    @property
    def may_be_a_name(self) -> bool:
        """It has a capital at the start of a sentence, where that says nothing."""
        return self.claim.kind == "word" and self.text.passage.terms[self.claim.run[0]][0].isupper()


class Sides:
    def __init__(self, stored: Sequence[Text], new: Sequence[Text]) -> None:
        self.stored, self.new = stored, new

    @cached_property
    def before(self) -> dict[str, Said]:
        """By key, all that any stored sample says."""
        return _said(self.stored, self.new)

    @cached_property
    def after(self) -> dict[str, Said]:
        return _said(self.new, self.stored)

    @cached_property
    def kept(self) -> list[Said]:
        """What every output on both sides says."""
        return [said for said in self.before.values() if said.own == said.other == 1]

    @cached_property
    def went(self) -> list[Said]:
        """What every stored sample says, and half or more of the new outputs do not."""
        return [said for said in self.before.values() if said.own == 1 and said.other <= 0.5]

    @cached_property
    def came(self) -> list[Said]:
        """What no stored sample says, and half or more of the new outputs do."""
        return [said for said in self.after.values() if said.own >= 0.5 and not said.other]


def _said(own: Sequence[Text], other: Sequence[Text]) -> dict[str, Said]:
    in_own, in_other = (Counter(chain.from_iterable(text.first for text in side)) for side in (own, other))
    found: dict[str, Said] = {}
    for text in own:
        for claim in text.claims:
            if (known := found.get(claim.key)) is None:
                shares = in_own[claim.key] / len(own), in_other[claim.key] / len(other)
                # A number may be said with or without its unit. In "item 5 costs $5", the bare one is another thing.
                if claim.kind in ("amount", "date") and claim.bare not in text.first:
                    shares = _share(claim, own), _share(claim, other)
                found[claim.key] = Said(claim, text, *shares)
            elif claim.kind == "name" and known.may_be_a_name:
                found[claim.key] = known._replace(claim=claim, text=text)
    return found


def _share(claim: Claim, texts: Sequence[Text]) -> float:
    return sum([text.says(claim) for text in texts]) / len(texts)
