"""The new model's habits: words that go or come in the other cases too, and so say nothing about this one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from snapgold.meaning.claims import Claim
from snapgold.meaning.sides import Said, Sides

# A habit shows in at least this many cases, and in this share of those where it could.
FEWEST_CASES, USUAL = 3, 2 / 3
_NEARLY_ALL, _SHARE_WORTH_TELLING = 0.8, 0.1

# A set of cases, with one bit for each.
Cases = int


class Habits:
    """An amount, a date or a negation is never a habit, and a name only where most of the suite has it."""

    def __init__(self, cases: Sequence[Sequence[Sides]] = ()) -> None:
        self._cases = len(cases)
        # By a claim's key: the cases in which the stored samples say it, and the new outputs, and which lost or
        # gained it. In `_steady` all new outputs gained it.
        self._before: dict[str, Cases] = defaultdict(int)
        self._after, self._lost, self._gained, self._steady = (self._before.copy() for _ in range(4))
        self._spelled: dict[str, str] = {}
        self._framing: tuple[Counter[str], Counter[str]] = Counter(), Counter()
        for number, places in enumerate(cases):
            for sides in places:
                self._add(1 << number, sides)
        self._usual_gains = cache(self._gains_of)

    def _add(self, case: Cases, sides: Sides) -> None:
        for said, every, only in ((sides.before, self._before, self._lost), (sides.after, self._after, self._gained)):
            for key, each in said.items():
                every[key] |= case
                if not each.other:
                    only[key] |= case
                    if key not in self._spelled and each.claim.kind in ("word", "name") and key.isalpha():
                        self._spelled[key] = "".join(each.text.passage.terms[slice(*each.claim.run)])
        old, new = ({phrase for text in side for phrase in text.framing()} for side in (sides.stored, sides.new))
        self._framing[0].update(sorted(old - new))
        self._framing[1].update(sorted(new - old))
        for each in sides.came:
            self._steady[each.claim.key] |= case if each.own == 1 else 0

    def is_boilerplate(self, claim: Claim) -> bool:
        """Whether most of the suite lost it or gained it, as with a greeting or a signature."""
        key = claim.key
        if claim.kind in ("stance", "date") or claim.measure:
            return False
        return self._is_everywhere(self._gained[key]) or (
            claim.kind != "amount" and self._is_everywhere(self._lost[key])
        )

    def explain(self, said: Said, sides: Sides, went: bool) -> bool:
        """Whether the cases that are like this one, by some word that they share, lost or gained it as well."""
        key = said.claim.key
        shown = (self._lost if went else self._gained)[key]
        if shown.bit_count() < FEWEST_CASES:
            return False
        alike = [self._before[each.claim.key] for each in sides.before.values() if each.own == 1]
        # Among few outputs a word comes by chance, and then it is enough that only the new model uses it.
        alike += [self._before[key]] if went else [self._after[key]] if len(sides.new) < FEWEST_CASES else []
        return any(
            (both := (shown & cases).bit_count()) >= FEWEST_CASES and both >= USUAL * cases.bit_count()
            for cases in alike
        )

    def keep(self, said: Said) -> bool:
        """Whether the other cases that said it still do."""
        had = self._before[said.claim.key]
        return (had & ~self._lost[said.claim.key]).bit_count() >= max(FEWEST_CASES, _NEARLY_ALL * had.bit_count())

    def lack_substitute(self, said: Said, sides: Sides) -> bool:
        """Whether the other cases that lost it say something in its place that this one does not."""
        lost = self._lost[said.claim.key]
        return any(key not in sides.after for key in self._usual_gains(lost))

    def commonest(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What went and what came: the phrases that frame many replies, and then other words."""
        went, came = self._commonest(0, self._lost, self._before), self._commonest(1, self._gained, self._after)
        return went, came

    def _commonest(self, side: int, only: dict[str, Cases], every: dict[str, Cases]) -> tuple[str, ...]:
        fewest = max(FEWEST_CASES, self._cases * _SHARE_WORTH_TELLING)
        phrases = [phrase for phrase, cases in self._framing[side].most_common() if cases >= fewest]
        times = Counter({key: cases.bit_count() for key, cases in only.items() if key in self._spelled})
        words = [
            self._spelled[key] for key, n in times.most_common() if n >= max(fewest, USUAL * every[key].bit_count())
        ]
        return (*phrases, *(word for word in words if not any(word in phrase for phrase in phrases)))

    def _is_everywhere(self, cases: Cases) -> bool:
        return cases.bit_count() >= max(FEWEST_CASES, USUAL * self._cases)

    def _gains_of(self, cases: Cases) -> list[str]:
        enough = max(FEWEST_CASES, _NEARLY_ALL * cases.bit_count())
        return [key for key, steady in self._steady.items() if (steady & cases).bit_count() >= enough]
