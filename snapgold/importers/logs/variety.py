"""Orders the calls of one prompt so that any first few of them are as varied as can be."""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from snapgold.text import sha256

_HASHES = 128
# Sketches are stored, so these can never change.
_FACTORS = np.array([int(sha256(str(number))[:16], 16) | 1 for number in range(_HASHES)], dtype=np.uint64)
# Addresses and anything with a digit are left out: calls that differ only in those ask the same thing.
_LEFT_OUT = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+|(?<![a-z\d_])[a-z_]*+\d[a-z\d_]*")
_WORD = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff]|[^\W\u0e00-\u0eff\u3000-\u9fff]+|[^\x00-\u2100]")
# Two calls are near-duplicates if they share this much of their words and differ in few, or share nearly all.
_MOSTLY, _FEW_WORDS, _NEARLY_ALL = 0.7, 8, 0.93
# A call is covered by a picked one that it shares this much with.
_COVERED = 0.4

Floats = NDArray[np.float64]


class MinHash(Struct, frozen=True, array_like=True):
    """A MinHash of a text's words. Two sketches tell how alike their texts are, and neither tells the words."""

    words: int
    hashes: bytes


def sketch(text: str) -> MinHash:
    words = set(_WORD.findall(_LEFT_OUT.sub(" ", text.casefold()))) or {""}
    codes = np.array([crc32(word.encode()) + 1 for word in words], dtype=np.uint64)
    mixed = np.outer(codes * _FACTORS[0] >> np.uint64(16), _FACTORS)
    return MinHash(len(words), (mixed.min(axis=0) >> np.uint64(32)).astype(np.uint8).tobytes())


class Picker:
    """Takes turns between the commonest kind of call that no pick covers yet, and the call that is least like any."""

    def __init__(self, sketches: Sequence[MinHash], calls: Sequence[int], already: Sequence[MinHash]) -> None:
        self._sketches = sketches
        self._hashes = np.array([np.frombuffer(each.hashes, np.uint8) for each in sketches])
        self._words = np.array([each.words for each in sketches])
        self._nearest_pick = np.zeros(len(sketches))
        self._open = np.ones(len(sketches), dtype=bool)
        # For each call: how many calls are like it, and how like it the nearest other one is.
        self._common, self._nearest_other = np.zeros(len(sketches)), np.zeros(len(sketches))
        weights = np.array(calls)
        for at, each in enumerate(sketches):
            likeness = self._likeness(each)
            self._common[at] = (likeness * weights)[likeness >= _COVERED].sum()
            likeness[at] = 0
            self._nearest_other[at] = likeness.max()
        self._wants_common = True
        for each in already:
            self._note(each)

    def picks(self, among: Sequence[bool]) -> Iterator[int]:
        """Positions of sketches, until only near-duplicates of picks are left."""
        allowed = np.array(among)
        while (free := self._open & allowed).any():
            uncovered = free & (self._nearest_pick < _COVERED) & (self._common > 1)
            if self._wants_common and uncovered.any():
                at = int(np.where(uncovered, self._common, -1).argmax())
            else:
                at = int(np.where(free, self._nearest_pick + self._nearest_other, np.inf).argmin())
            self._wants_common = not self._wants_common
            self._note(self._sketches[at])
            yield at

    def _likeness(self, other: MinHash) -> Floats:
        """The share of their words that `other` has in common with each call."""
        shares: Floats = np.count_nonzero(self._hashes == np.frombuffer(other.hashes, np.uint8), axis=1) / _HASHES
        return shares

    def _note(self, pick: MinHash) -> None:
        likeness = self._likeness(pick)
        differing = (self._words + pick.words) * (1 - likeness) / (1 + likeness)
        self._open &= (likeness < _NEARLY_ALL) & ((likeness < _MOSTLY) | (differing > _FEW_WORDS))
        self._nearest_pick = np.maximum(self._nearest_pick, likeness)
