"""Ignored paths and masks for what differs in every sample, such as an id or a timestamp.

Leaving something out of the comparison makes snapgold blind to it in every case of the suite. So it is proposed only if
no case has the same value there twice, or if it holds the clock, and never for prose or for an amount.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from snapgold.records import Output
from snapgold.scoring.normalise import READY_MADE, Mask, normalise
from snapgold.scoring.paths import leaves, spell
from snapgold.scoring.patterns import pattern
from snapgold.scoring.rules import Rules
from snapgold.scoring.trajectory.prepare import rules_for_steps
from snapgold.scoring.trees import prepare, tool_call_tree
from snapgold.suggest.samples import ProposedSetting, Sample, StoredSamples
from snapgold.text import count, shorten

# Two samples often differ by chance.
_FEWEST_SAMPLES = 3
_TIMESTAMP = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?"
_HEX = r"\b(?=[a-f]*\d)[0-9a-f]{16,}\b"
# In this order, so that a timestamp is masked whole and not as a date and a time.
_MASKS: dict[str, Any] = {
    READY_MADE["uuid"]: "uuid",
    _TIMESTAMP: {"regex": _TIMESTAMP, "replacement": "<timestamp>"},
    **{READY_MADE[name]: name for name in ("date", "time", "email")},
    _HEX: {"regex": _HEX, "replacement": "<id>"},
}
_PREFIXED_ID = re.compile(r"(?<![\w-])([A-Za-z]{1,12}[-_]|#)(?=[A-Za-z]*\d)[A-Za-z0-9]{4,}\b")
_ID = re.compile(rf"(?=.*\d)(?![-+\d.,]+\D{{0,3}}\Z)\S{{5,}}|{_TIMESTAMP}")
_NAME_OF_AN_ID = re.compile(r"(?i:(?:^|[_-])(?:id|uuid|nonce|seed|timestamp|created|at))$|[a-z](?:Id|ID|At)$")
# Seconds or milliseconds since 1970, between 2001 and 2096.
_UNIX_TIME = re.compile(r"([1-3]\d{9})(?:\d{3}|\.\d+)?")
_DAY = 86_400
# A price has two decimals at most.
_LONG_DECIMAL = re.compile(r"-?\d+\.\d{3,}(e-\d+)?")

# By case, the values that each of its samples has.
ValuesByCase = list[list[list[str]]]


def propose(stored: StoredSamples) -> Iterator[ProposedSetting]:
    cases = [samples for samples in stored.by_case if len(samples) >= _FEWEST_SAMPLES]
    ignored = list(_ignored_paths(cases))
    yield from ignored
    yield from _masks(cases, tuple(proposal.item for proposal in ignored))


def _trees(sample: Sample, rules: Rules) -> Iterator[Any]:
    """What is compared of an output today: its JSON or its text, and each tool call."""
    yield prepare(sample.shape.value, rules) if sample.shape.is_json else normalise(sample.output.text, rules.masks)
    for call in sample.output.all_calls:
        yield prepare(tool_call_tree(Output("", (call,))), rules_for_steps(rules))


def _ignored_paths(cases: list[list[Sample]]) -> Iterator[ProposedSetting]:
    by_path: dict[str, dict[tuple[int, int], list[str]]] = defaultdict(lambda: defaultdict(list))
    decimals: dict[str, list[bool]] = defaultdict(list)
    meaningful = set()
    for case, samples in enumerate(cases):
        for number, sample in enumerate(samples):
            for location, value in (leaf for tree in _trees(sample, sample.case.setup.rules) for leaf in leaves(tree)):
                path = spell(location, any_index=True)
                by_path[path][case, number].append(str(value))
                if location and _is_an_id(str(location[-1]), value):
                    continue
                if isinstance(value, float):
                    decimals[path].append(bool(_LONG_DECIMAL.fullmatch(str(value))))
                else:
                    meaningful.add(path)
    # A random decimal may happen to end in zeros, so most of a path's values decide.
    meaningful |= {path for path, are_long in decimals.items() if 2 * sum(are_long) <= len(are_long)}
    for path, values in by_path.items():
        found = [[values[case, number] for number in range(len(samples))] for case, samples in enumerate(cases)]
        if path != "$" and (evidence := (path not in meaningful and _why_volatile(found)) or _why_a_clock(found)):
            yield ProposedSetting("ignore", path, evidence)


def _why_a_clock(found: ValuesByCase) -> str | None:
    """Samples are drawn at once, so several of them often hold the very same second."""
    matches = [_UNIX_TIME.fullmatch(value) for samples in found for values in samples for value in values]
    seconds = [int(match[1]) for match in matches if match]
    if len(seconds) < len(matches) or max(seconds) - min(seconds) > _DAY:
        return None
    ticks = any(len(set(map(tuple, samples))) > 1 for samples in found if all(samples))
    if not (ticks or 0 <= time.time() - max(seconds) < _DAY):
        return None
    return f"Holds the time at which each sample was drawn, such as {seconds[0]}"


def _is_an_id(key: str, value: Any) -> bool:
    if _NAME_OF_AN_ID.search(key):
        return type(value) in (int, float, str)
    return isinstance(value, str) and bool(_ID.fullmatch(value))


def _masks(cases: list[list[Sample]], ignored: tuple[str, ...]) -> Iterator[ProposedSetting]:
    texts = [[_text(sample, ignored) for sample in samples] for samples in cases]
    prefixes = sorted({prefix for samples in texts for prefix in _PREFIXED_ID.findall(samples[0])})
    regexes = [(r"\b" if prefix != "#" else "") + rf"{prefix}[A-Za-z]*\d\w*" for prefix in prefixes]
    for regex, item in (_MASKS | {regex: {"regex": regex, "replacement": "<id>"} for regex in regexes}).items():
        search = pattern(regex)
        if evidence := _why_volatile([list(map(search.captures, samples)) for samples in texts]):
            yield ProposedSetting("masks", item, evidence)
            texts = [[normalise(text, [Mask(regex, "")]) for text in samples] for samples in texts]


def _text(sample: Sample, ignored: tuple[str, ...]) -> str:
    rules = sample.case.setup.rules
    trees = _trees(sample, replace(rules, ignore=(*rules.ignore, *ignored)))
    return "\n".join(value for tree in trees for _, value in leaves(tree) if isinstance(value, str))


def _why_volatile(found: ValuesByCase) -> str | None:
    """None unless some case has it in every sample, and no case has one value in two samples."""
    if any(len(set().union(*samples)) < sum(len(set(values)) for values in samples) for samples in found):
        return None
    if not (cases := [samples for samples in found if all(samples)]):
        return None
    first, second = (shorten(values[0], 40) for values in cases[0][:2])
    return f'Differs in every sample of {count(len(cases), "case")}, as "{first}" and "{second}" do'
