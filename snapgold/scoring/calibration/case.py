"""One calibrated case: what its stored samples say about its noise, and how its new outputs differ from them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from snapgold.run import Profile
from snapgold.scoring.calibration.chance import SAMPLES_IN_A_SPLIT, split_sizes
from snapgold.scoring.calibration.samples import Samples
from snapgold.scoring.calibration.traits import traits_of
from snapgold.scoring.facts.base import Change, Kind, Move, Side
from snapgold.scoring.facts.reading import Reading
from snapgold.scoring.facts.registry import KINDS

# Below this, two answers to one prompt share about as many words as any two texts do.
_NOISE_FLOOR = 0.15
# The kinds that pin an answer down although its wording is free.
_ANCHORS = ("label", "conclusion", "number", "name")


class Group(NamedTuple):
    """The cases that are tested for a shift together. An edit of the prompt moves only the stale ones of a suite."""

    suite: str
    stale: bool = False


class Watch(NamedTuple):
    """One way in which one kind of fact can change. Each has its own count of rivals."""

    kind: Kind
    move: Move


WATCHES = [Watch(kind, move) for kind in KINDS for move in kind.moves]


class Split(NamedTuple):
    """Two halves of a case's stored samples that differ as a suspect's old and new outputs do."""

    before: tuple[Reading, ...]
    after: tuple[Reading, ...]
    # Which of the samples are `before`.
    side: tuple[int, ...]
    changes: Sequence[Change]


class Slip(NamedTuple):
    """A firm fact that some of the new outputs break. `outputs` are their indexes."""

    change: Change
    outputs: tuple[int, ...]


class Case:
    """New outputs are only ever appended, so nothing that is worked out here goes out of date."""

    def __init__(self, group: Group, stored: Sequence[Reading]) -> None:
        self.group = group
        self.stored = stored
        self.new: list[Reading] = []
        # Whether more outputs can be had.
        self.can_draw = True
        others = [[*stored[:at], *stored[at + 1 :]] for at in range(len(stored))]
        closeness = [fmean(map(each.similarity, rest)) for each, rest in zip(stored, others, strict=True)]
        self._left_out = list(zip(others, stored, strict=True))
        self.usual_range = (min(closeness), max(closeness))
        self.typical = fmean(closeness)
        self._standing: list[dict[Watch, list[Change]]] = []
        self._broken: list[list[Change]] = []
        self._usual_sizes: dict[Watch, Counter[object]] = {}
        self._splits: dict[Watch, list[Split]] = {}
        self._profiles: dict[Reading, Profile] = {}

    def add(self, readings: Sequence[Reading]) -> None:
        """An output that equals a stored sample is given that sample's reading, with all that is known of it."""
        self.new += [next((each for each in self.stored if each.output == new.output), new) for new in readings]

    def closeness(self, new: Reading) -> float:
        """Mean similarity to the stored samples: the figure that `usual_range` brackets."""
        return fmean(map(new.similarity, self.stored))

    @cached_property
    def too_noisy(self) -> bool:
        """Nothing pins the content down: the samples share few words, and no label, name or number."""
        anchors = (fact for kind in KINDS if kind.name in _ANCHORS for fact in kind.learnt(self.stored))
        return self.typical < _NOISE_FLOOR and next(anchors, None) is None

    def samples(self, outputs: int) -> Samples:
        """For the test of the whole suite, with the first `outputs` of the new ones."""
        return Samples(list(map(self._profile, self.stored)), list(map(self._profile, self.new[:outputs])))

    def suspicions(self, outputs: int) -> dict[Watch, list[Change]]:
        """What sets all of the first `outputs` new outputs apart from all stored samples."""
        while len(self._standing) < outputs:
            new = self.new[: len(self._standing) + 1]
            watches = self._standing[-1] if self._standing else WATCHES
            found = {} if new[-1] in self.stored else {each: self._changes(each, self.stored, new) for each in watches}
            self._standing.append({watch: changes for watch, changes in found.items() if changes})
        return self._standing[outputs - 1]

    def slips(self, outputs: int) -> list[Slip]:
        """The firm facts that some of the first `outputs` new outputs break, the most often broken first."""
        self._broken += [list(self._broken_by(new)) for new in self.new[len(self._broken) : outputs]]
        found: dict[Change, list[int]] = {}
        for index, changes in enumerate(self._broken[:outputs]):
            for change in changes:
                found.setdefault(change, []).append(index)
        return sorted((Slip(change, tuple(at)) for change, at in found.items()), key=lambda slip: -len(slip.outputs))

    def splits(self, watch: Watch) -> list[Split]:
        if watch not in self._splits:
            self._splits[watch] = list(self._find_splits(watch))
        return self._splits[watch]

    def outlasts(self, split: Split, watch: Watch, witnesses: int) -> bool:
        """Whether each new output takes one side. If one does not, the halves differed by mere coincidence."""
        before, after = split.before, split.after
        for new in self.new[:witnesses]:
            if any(watch.kind.changes(watch.move, (*before, new), after)):
                before = (*before, new)
            elif any(watch.kind.changes(watch.move, before, (*after, new))):
                after = (*after, new)
            else:
                return False
        return True

    def _find_splits(self, watch: Watch) -> Iterator[Split]:
        samples = self.stored[:SAMPLES_IN_A_SPLIT]
        if len(set(samples)) == 1 or not watch.kind.may_differ(samples):
            return
        for size in split_sizes(len(samples)):
            for side in combinations(range(len(samples)), size):
                before = tuple(samples[at] for at in side)
                after = tuple(each for at, each in enumerate(samples) if at not in side)
                if changes := self._changes(watch, before, after):
                    yield Split(before, after, side, changes)

    def _changes(self, watch: Watch, before: Side, after: Side) -> list[Change]:
        """Where the samples keep losing or gaining a word against each other, it takes more of them to count."""
        changes = list(watch.kind.changes(watch.move, before, after))
        if not changes or watch.move == "swap" or watch.kind.firm:
            return changes
        usual = self._usual_size(watch)
        return [each for each in changes if len(each.went + each.came) > 2 * usual[each.place]]

    def _usual_size(self, watch: Watch) -> Counter[object]:
        """By place: how much a stored sample loses or gains against the others, leaving out the oddest sample."""
        if watch not in self._usual_sizes:
            sizes: dict[object, list[int]] = {}
            pairs = (
                self._left_out
                if watch.move == "loss" and watch.kind.nature != "style"
                else [([a], b) for a, b in zip(self.stored, [*self.stored[1:], self.stored[0]], strict=True)]
            )
            for others, sample in pairs:
                for change in watch.kind.changes(watch.move, others, [sample]):
                    sizes.setdefault(change.place, []).append(len(change.went + change.came))
            self._usual_sizes[watch] = Counter({slot: max(found) for slot, found in sizes.items()})
        return self._usual_sizes[watch]

    def _broken_by(self, new: Reading) -> Iterator[Change]:
        """One change for each fact, so that outputs which break the same one can be counted together."""
        for kind, move in () if new in self.stored else WATCHES:
            if not kind.firm or (move == "swap" and "loss" in kind.moves):
                continue
            for change in kind.changes(move, self.stored, [new]):
                if move != "gain":
                    yield from (replace(change, went=(value,), came=change.came[:1]) for value in change.went)
                # One more label is nothing new where the samples themselves differ in their labels.
                elif not kind.may_differ(self.stored):
                    yield from (replace(change, came=(value,)) for value in change.came)

    def _profile(self, reading: Reading) -> Profile:
        if reading not in self._profiles:
            self._profiles[reading] = replace(reading.profile, traits=traits_of(reading))
        return self._profiles[reading]
