"""What a family of features is.

A family answers one question: what sets these outputs apart from those? The test asks it of the stored samples against
the new outputs. It also asks it of one half of the stored samples against the other, which shows how often noise gives
the same answer. So a family needs no statistics of its own.

To add one, subclass `Family` in a module of its own, and list it in `families.py`.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, ClassVar, Literal, NamedTuple

from msgspec import Struct

from snapgold.features.parts import Part, Parts
from snapgold.text import shorten, some

# `form` is what a program relies on, `fact` what a reader relies on, and `style` how it is said.
Nature = Literal["form", "fact", "style"]
# First where in the output, such as a JSON path, or "" for its text. Then what the values there belong to.
Place = tuple[str, ...]
Features = Mapping[Place, Set[str]]
Side = Sequence[Parts]

_MOST_LISTED = 4
_NOTHING: frozenset[str] = frozenset()


class Change(Struct, frozen=True):
    """At one place, every output before has `went` and none after does. For `came` it is the reverse."""

    family: "Family"
    place: Place
    went: frozenset[str]
    came: frozenset[str]
    # Those of the family's `moves` that it amounts to.
    moves: tuple[str, ...]
    # Which reply of a conversation it is in.
    turn: int = 0

    @property
    def is_telling(self) -> bool:
        return any(move in self.family.telling for move in self.moves)


class Told(NamedTuple):
    text: str
    # The words to mark in the outputs, as they spell them.
    cited: tuple[str, ...] = ()
    # All other changes follow from this one, as they do from a refusal.
    says_all: bool = False
    # A heading for it that other cases can share, where its text has figures of its own.
    topic: str = ""


class Family:
    name: ClassVar[str]
    nature: ClassVar[Nature] = "fact"
    # It is not asked about outputs that have none of these.
    reads: ClassVar[tuple[Part, ...]] = ("prose",)
    # The ways of changing that count. In a swap, one value goes and another comes in its place, which noise does far
    # more seldom than either alone.
    moves: ClassVar[tuple[str, ...]] = ("swap", "loss", "gain")
    # Those that matter most. They are always followed up, and get the budget first.
    telling: ClassVar[tuple[str, ...]] = ("swap",)
    # It matters even if only some outputs break it, so one good output does not clear a suspicion.
    firm: ClassVar[bool] = False
    # One of its features pins an answer down, however free the wording is.
    anchors: ClassVar[bool] = True
    # Its features mean the same in every case, so the test of a suite counts them across cases.
    habits: ClassVar[bool] = False

    def __repr__(self) -> str:
        return self.name

    def read(self, parts: Parts) -> Features:
        raise NotImplementedError

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        """What went and what came, as a person would say it."""
        raise NotImplementedError

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        """Features as things that an output has, such as `the number 30`. Empty for those not worth listing."""
        return ""

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> Iterable[str]:
        """A family overrides this to leave out what it knows to be no real change."""
        return ("swap", "loss", "gain") if went and came else ("loss",) if went else ("gain",)

    def subject(self, place: Place, value: str) -> Hashable:
        """What a feature is about, in terms that mean the same in other cases."""
        return place, value

    def changes(self, before: Side, after: Side) -> Iterable[Change]:
        went = self._only_in(before, after)
        came = self._only_in(after, before) if went or "gain" in self.moves else went
        found = []
        for place in {**went, **came} if went or came else ():
            gone, new = frozenset(went.get(place, ())), frozenset(came.get(place, ()))
            if moves := tuple([each for each in self.moves_of(place, gone, new, before, after) if each in self.moves]):
                found.append(Change(self, place, gone, new, moves))
        return found

    def cuts(self, outputs: Side) -> Iterable[int]:
        """The ways to part the outputs in two that `changes` could find something in, as bit masks."""
        return set(self.masks(outputs).values())

    def masks(self, outputs: Side) -> dict[tuple[Place, str], int]:
        """For each feature that only some of the outputs have, a bit for each one that has it."""
        features = list(map(self.features, outputs))
        masks: dict[tuple[Place, str], int] = {}
        if features.count(features[0]) < len(features):
            constant = self.shared_by(outputs)
            for at, each in enumerate(features):
                for place, values in each.items():
                    for value in values - constant.get(place, _NOTHING):
                        masks[place, value] = masks.get((place, value), 0) | 1 << at
        return masks

    def shared_by(self, outputs: Side) -> Features:
        found = self.features(outputs[0])
        for other in map(self.features, outputs[1:]):
            found = {place: both for place, values in found.items() if (both := values & other.get(place, _NOTHING))}
        return found

    def features(self, parts: Parts) -> Features:
        found: Any = parts.features.get(self)
        if found is None:
            found = parts.features[self] = self.read(parts)
        return found  # type: ignore[no-any-return]

    def _only_in(self, having: Side, lacking: Side) -> Features:
        """It stops as soon as nothing is left, so that most outputs are never read."""
        if not (found := self.features(having[0])):
            return found
        for outputs, keep in ((lacking[:1], False), (having[1:], True), (lacking[1:], False)):
            for parts in outputs:
                if not found:
                    return found
                other = self.features(parts)
                if keep:
                    found = {at: left for at, values in found.items() if (left := values & other.get(at, _NOTHING))}
                else:
                    found = {at: left for at, values in found.items() if (left := values - other.get(at, _NOTHING))}
        return found


def by_place(features: Iterable[tuple[Place, str]]) -> Features:
    found: dict[Place, set[str]] = {}
    for place, value in features:
        found.setdefault(place, set()).add(value)
    return found


def listed(values: Iterable[str], mark: str = "") -> str:
    return some([f"{mark}{shorten(value, 80)}{mark}" for value in values], _MOST_LISTED)


def within(place: Place) -> str:
    return f" in {shorten(place[0], 100)}" if place[0] else ""


def became(place: Place, noun: str, went: Sequence[str], came: Sequence[str], mark: str = '"') -> Told:
    """The usual sentence: `the name "Ann" became "Bob"`, or `is gone`, or `is new`."""
    went, came = list(dict.fromkeys(went)), list(dict.fromkeys(came))
    several = len(went or came) > 1
    subject = f"the {noun}{'s' * several} " if noun else ""
    ending = f"became {listed(came, mark)}" if went and came else "are" if several else "is"
    ending += "" if went and came else " gone" if went else " new"
    lead = f"{shorten(place[0], 100)}: " if place[0] else ""
    return Told(f"{lead}{subject}{listed(went or came, mark)} {ending}", (*went[:_MOST_LISTED], *came[:_MOST_LISTED]))
