"""Which source each claim rests on."""

import re
from collections.abc import Iterator, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, became, by_place, listed, within
from snapgold.features.parts import Parts
from snapgold.reading.passage import Passage
from snapgold.text import shorten

_FILE = r"[\w/-]+\.(?:md|pdf|txt|html?|docx?|csv|json|ya?ml|rst|xlsx?|pptx?)\b"
_SOURCE = rf"(?<=\[)\^?(?:\w+[ :_-]?)?\d+(?:, ?\d+)*(?=\])|(?<=【)[^】]+|https?://[^\s)\]>]*[\w/]|{_FILE}"
_SOURCES = re.compile(_SOURCE)
_HINT = re.compile(r"[\[【]|://|\.(?:md|pdf|txt|htm|doc|csv|json|ya?ml|rst|xls|ppt)")
# A citation that follows the full stop still belongs to the sentence before it.
_CLAIM = re.compile(
    r".+?(?:[.!?](?=[\s\[(【])|[。！？;]|$)(?:\s*(?:\[[^\]\n]*\]|\([^)\n]*\)|【[^】\n]*】))*", re.MULTILINE
)


class Citations(Family):
    """The sources, and for each word of a claim the source that it is cited with."""

    name = "citations"
    moves = ("swap", "loss")

    def read(self, parts: Parts) -> Features:
        cited = list(_cited(parts))
        sources = [((where,), source) for where, _, source in cited]
        return by_place([*sources, *((place, source) for where, claim, source in cited for place in _of(where, claim))])

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        return ["swap"] if went and came else ["loss"] if went and len(place) == 1 else []

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        went, came = sorted(change.went), sorted(change.came)
        if len(change.place) == 1:
            return became(change.place, "source", went, came)
        claim = next(
            claim for at, claim, source in _cited(after[0]) if source in came and change.place in _of(at, claim)
        )
        said = f'"{shorten(claim)}"{within(change.place)} now cites {listed(came)}, not {listed(went)}'
        return Told(said, (*went, *came))

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        return "" if len(place) > 1 else f"the source{'s' * (len(values) > 1)} {listed(sorted(values))}{within(place)}"


def _cited(parts: Parts) -> Iterator[tuple[str, str, str]]:
    """Each citation's place, claim and source."""
    yield from (("", each.claim, each.source) for each in parts.citations)
    for where, prose in parts.prose.items():
        for claim in _CLAIM.findall(prose.text) if _HINT.search(prose.text) else ():
            for found in _SOURCES.findall(claim):
                numbers = found.replace(" ", "").split(",")
                sources = [f"[{each}]" for each in numbers] if all(map(str.isdecimal, numbers)) else [found]
                yield from ((where, claim.strip(), source) for source in sources)


def _of(where: str, claim: str) -> list[Place]:
    return [(where, word) for word in sorted(Passage(_SOURCES.sub("", claim)).words)]
