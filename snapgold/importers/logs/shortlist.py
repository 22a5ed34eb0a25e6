"""Keeps, in bounded memory, the calls of a log from which its cases will be picked.

A small log is kept whole. Of a large one, three heaps each keep a part: an even sample, which stands for the common
calls, the calls whose user turn had the most new wording when it came, and the same for the system prompt. The last two
are how a single rare call outlasts a million common ones.
"""

import heapq
import re
import string
from hashlib import blake2b
from itertools import pairwise

import msgspec

from snapgold.importers.logs.calls import LoggedCall
from snapgold.importers.logs.examples import Example, example_of, start_of

_CALLS_A_HEAP = 1000
_BYTES_A_HEAP = 8 * 2**20
_MOST_REMEMBERED = 300_000
# Of a long text, this many bytes are read at each end. That is where a question stands beside its documents.
_ENDS = 300
# More new pairs of words than this make a text no newer, or long texts would crowd out short ones.
_MOST_NEW_PAIRS = 12
_PUNCTUATION = string.punctuation.encode()
_PLAIN = bytes.maketrans(string.ascii_uppercase.encode() + _PUNCTUATION, (string.ascii_lowercase + " " * 32).encode())
# In UTF-8: the characters of Chinese, Japanese and Thai, which put no spaces between words.
_UNSPACED = re.compile(rb"[\xe3-\xe9]..|\xe0[\xb8\xb9].")


class _Novelty:
    """Scores how much of a text was not seen before. Digits do not count, since ids and dates are always new."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def of(self, text: bytes) -> float:
        seen = self._seen
        lines = text.translate(_PLAIN, b"0123456789").split(b"\n")
        fresh = [line for line in lines if hash(line) not in seen]
        if not fresh:
            return 0.0
        if len(seen) > _MOST_REMEMBERED:
            seen.clear()
        seen.update(map(hash, fresh))
        wording = b" ".join(fresh)
        if len(wording) > 2 * _ENDS:
            wording = wording[:_ENDS] + wording[-_ENDS:]
        if not wording.isascii():
            wording = _UNSPACED.sub(rb" \g<0> ", wording)
        words, before = wording.split(), len(seen)
        seen.update(map(hash, pairwise([b"", *words, b""])))
        new = len(seen) - before
        return min(new, _MOST_NEW_PAIRS) * new / (len(words) + 1)


class _Heap:
    """The calls with the highest scores, up to a number of calls and of bytes."""

    def __init__(self, most: int) -> None:
        self._most, self._most_bytes = most, _BYTES_A_HEAP * most // _CALLS_A_HEAP
        self._entries: list[tuple[float, bytes, int]] = []
        self._bytes = 0
        # The score that a call must beat.
        self.bar = 0.0

    def add(self, score: float, key: bytes, size: int) -> list[bytes]:
        """Returns the keys of the calls that had to go."""
        heapq.heappush(self._entries, (score, key, size))
        self._bytes += size
        gone = []
        while len(self._entries) > self._most or (self._bytes > self._most_bytes and len(self._entries) > 1):
            self.bar, key, size = heapq.heappop(self._entries)
            self._bytes -= size
            gone.append(key)
        return gone


class Shortlist:
    def __init__(self, sample: int) -> None:
        most = max(_CALLS_A_HEAP, 2 * sample)
        self._heaps = (_Heap(most), _Heap(most), _Heap(most // 4))
        self._asked, self._instructed = _Novelty(), _Novelty()
        self._system_hashes: dict[str, bytes] = {}
        self._kept: dict[bytes, Example] = {}
        # How many heaps hold each kept call, and how many turns the longest call with its start had.
        self._holders: dict[bytes, int] = {}
        self._turns: dict[bytes, int] = {}

    def examples(self) -> list[Example]:
        """In an order that does not depend on the order of the rows."""
        return [self._kept[key] for key in sorted(self._kept)]

    def offer(self, call: LoggedCall) -> None:
        start = start_of(call.messages)
        system_hash, system_score = self._system(call.system)
        asked = "\n".join([message.content for message in call.messages[:start]]).encode()
        key = blake2b(system_hash + asked).digest()[:8]
        if key in self._kept:
            self._repeat(key, call)
            return
        even, by_turn, by_system = self._heaps
        scores = (int.from_bytes(key) + 1.0, self._asked.of(asked), system_score)
        if scores[0] > even.bar or scores[1] > by_turn.bar or system_score > by_system.bar:
            self._keep(key, call, scores)

    def _system(self, text: str) -> tuple[bytes, float]:
        if known := self._system_hashes.get(text):
            return known, 0.0
        if len(self._system_hashes) > 100:
            self._system_hashes.clear()
        encoded = text.encode()
        self._system_hashes[text] = blake2b(encoded).digest()[:16]
        return self._system_hashes[text], self._instructed.of(encoded)

    def _repeat(self, key: bytes, call: LoggedCall) -> None:
        """Each call of an agent repeats the one before with more turns, so the longest holds the whole trace."""
        calls = self._kept[key].calls + 1
        if len(call.messages) > self._turns[key]:
            self._kept[key], self._turns[key] = example_of(call), len(call.messages)
        self._kept[key].calls = calls

    def _keep(self, key: bytes, call: LoggedCall, scores: tuple[float, ...]) -> None:
        example = self._kept[key] = example_of(call)
        size = len(msgspec.json.encode(example))
        taking = [(heap, score) for heap, score in zip(self._heaps, scores, strict=True) if score > heap.bar]
        self._holders[key], self._turns[key] = len(taking), len(call.messages)
        for gone in [each for heap, score in taking for each in heap.add(score, key, size)]:
            self._holders[gone] -= 1
            if not self._holders[gone]:
                del self._kept[gone], self._holders[gone], self._turns[gone]
