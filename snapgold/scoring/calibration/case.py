"""One calibrated case: what its stored samples say about its noise, and how its new outputs differ from them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from snapgold.scoring.calibration.chance import SAMPLES_IN_A_SPLIT, split_sizes
from snapgold.scoring.facts.base import Change, Kind, Move, Side
from snapgold.scoring.facts.reading import Reading
from snapgold.scoring.facts.registry import KINDS

# Below this, two answers to one prompt share about as many words as any two texts do.
_NOISE_FLOOR = 0.15
_FIRM_KINDS = [kind for kind in KINDS if kind.firm]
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
        closeness = [(sum(map(each.similarity, stored)) - 1) / (len(stored) - 1) for each in stored]
        self.usual_range = (min(closeness), max(closeness))
        self.typical = fmean(closeness)
        # After each new output: what all of them so far do.
        self._standing: list[list[Change]] = []
        self._broken: dict[Change, list[int]] = {}
        self._outputs_read = 0
        self._noise: dict[object, list[Change]] = {}
        self._splits: dict[Watch, list[Split]] = {}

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

    def suspicions(self) -> list[Change]:
        """What sets all new outputs apart from all stored samples."""
        while len(self._standing) < len(self.new):
            new = self.new[: len(self._standing) + 1]
            if new[-1] in self.stored or (self._standing and not self._standing[-1]):
                self._standing.append([])
            elif self._standing:
                watches = dict.fromkeys(Watch(change.kind, change.move) for change in self._standing[-1])
                self._standing.append([each for watch in watches for each in self._changes(watch, self.stored, new)])
            else:
                self._standing.append(self.differences(new[0]))
        return self._standing[-1]

    @property
    def was_suspect(self) -> bool:
        return any(self._standing) or bool(self._broken)

    def differences(self, new: Reading) -> list[Change]:
        """What sets one output apart from all stored samples. It is not taken in among the new ones."""
        return [each for watch in self._watches(KINDS, new) for each in self._changes(watch, self.stored, [new])]

    def slips(self) -> list[Slip]:
        """The firm facts that some of the new outputs break, the most often broken first."""
        for index in range(self._outputs_read, len(self.new)):
            for change in dict.fromkeys(self._broken_by(self.new[index])):
                self._broken.setdefault(change, []).append(index)
        self._outputs_read = len(self.new)
        slips = [Slip(change, tuple(indexes)) for change, indexes in self._broken.items()]
        return sorted(slips, key=lambda slip: -len(slip.outputs))

    def with_what_came(self, slip: Slip) -> Change:
        """Slips are counted by what they lose. Where the same thing always takes its place, that is told too."""
        lost, slipped = slip.change, [self.new[at] for at in slip.outputs]
        swaps = lost.kind.changes("swap", self.stored, slipped) if "swap" in lost.kind.moves and lost.went else ()
        return next((each for each in swaps if (each.place, each.about) == (lost.place, lost.about)), lost)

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

    def _watches(self, kinds: Sequence[Kind], new: Reading) -> list[Watch]:
        """Most kinds see no difference between the output and one sample, and need not read the others."""
        pair, parts = (self.stored[0], new), self.stored[0].parts | new.parts
        differing = [] if new in self.stored else [k for k in kinds if k.part in parts and k.may_differ(pair)]
        return [Watch(kind, move) for kind in differing for move in kind.moves]

    def _changes(self, watch: Watch, before: Side, after: Side) -> list[Change]:
        changes = watch.kind.changes(watch.move, before, after)
        if watch.move == "swap" or watch.kind.firm:
            return list(changes)
        return [change for change in changes if not self._is_usual(watch, change, before)]

    def _is_usual(self, watch: Watch, change: Change, before: Side) -> bool:
        """Where the samples keep losing or gaining words against each other, it takes over twice as many to count."""
        if watch.move == "loss" and watch.kind.nature != "style":
            pairs = [((*self.stored[:at], *self.stored[at + 1 :]), each) for at, each in enumerate(self.stored)]
        else:
            # Only those `before`: across a split, the split itself would pass for noise, and no rival would show.
            pairs = [((before[at - 1],), each) for at, each in enumerate(before)]
        size = len(change.went + change.came)
        noise = (each for others, sample in pairs for each in self._noise_of(watch, others, sample))
        return any(each.place == change.place and size <= 2 * len(each.went + each.came) for each in noise)

    def _noise_of(self, watch: Watch, others: Side, sample: Reading) -> list[Change]:
        key = watch, others, sample
        if key not in self._noise:
            self._noise[key] = list(watch.kind.changes(watch.move, others, [sample]))
        return self._noise[key]

    def _broken_by(self, new: Reading) -> Iterator[Change]:
        """One change for each fact, so that outputs which break the same one can be counted together."""
        for kind, move in self._watches(_FIRM_KINDS, new):
            if move == "swap" and "loss" in kind.moves:
                continue
            for change in kind.changes(move, self.stored, [new]):
                if move != "gain":
                    yield from (replace(change, went=(value,), came=change.came[:1]) for value in change.went)
                # One more label is nothing new where the samples themselves differ in their labels.
                elif not kind.may_differ(self.stored):
                    yield from (replace(change, came=(value,)) for value in change.came)
