"""Sorts calls by the prompt that they were made with."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import Postfix, Prefix

from snapgold.importers.logs.examples import Example

# Of a long system prompt, this many characters at each end are compared.
_ENDS = 300
_ALIKE_PERCENT = 70
_SHORTEST_SHARED_END = 40
# Two or three alike texts that are each used again and again are as many prompts. This many are one template.
_MANY_VERSIONS = 6
_FEWEST_VERSIONS = 3
_INSTRUCTION = re.compile(r"[^\n:]{20,}[\n:]")

ExampleGroup = list[Example]


def by_prompt(examples: Iterable[Example]) -> list[ExampleGroup]:
    """The largest group comes first."""
    by_system: dict[str, ExampleGroup] = defaultdict(list)
    for example in examples:
        by_system[example.request.system].append(example)
    groups = _by_instruction(by_system.pop("", []))
    # Loose likeness comes last, or two prompts that start with one preamble would be taken for one.
    for are_alike in (_mostly_the_same, _same_at_one_end, differ_only_in_digits):
        for family in _families(sorted(by_system), are_alike):
            if _is_one_template([by_system[text] for text in family], are_alike):
                groups.append([example for text in family for example in by_system.pop(text)])
    groups += by_system.values()
    return sorted(groups, key=lambda group: (-len(group), group[0].request.system))


def _families(texts: list[str], are_alike: Callable[[str, str], bool]) -> list[list[str]]:
    families: list[list[str]] = []
    for text in texts:
        family = next((family for family in reversed(families) if are_alike(family[0], text)), None)
        if family is None:
            families.append([text])
        else:
            family.append(text)
    return families


def _is_one_template(versions: list[ExampleGroup], are_alike: Callable[[str, str], bool]) -> bool:
    if are_alike is differ_only_in_digits:
        return True
    calls = sum(example.calls for group in versions for example in group)
    are_rarely_repeated = len(versions) >= _FEWEST_VERSIONS and calls < 2 * len(versions)
    return are_rarely_repeated or (are_alike is _mostly_the_same and len(versions) >= _MANY_VERSIONS)


def _mostly_the_same(one: str, other: str) -> bool:
    return bool(fuzz.ratio(_ends(one), _ends(other), score_cutoff=_ALIKE_PERCENT))


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _ENDS else text[:_ENDS] + text[-_ENDS:]


def _same_at_one_end(one: str, other: str) -> bool:
    """As when retrieved documents make up most of the text."""
    return max(Prefix.similarity(one, other), Postfix.similarity(one, other)) >= _SHORTEST_SHARED_END


def differ_only_in_digits(one: str, other: str) -> bool:
    return _without_digits(one) == _without_digits(other)


@lru_cache(maxsize=4096)
def _without_digits(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _by_instruction(examples: ExampleGroup) -> list[ExampleGroup]:
    """Without a system prompt, the prompt is how the user turn starts, as in `Summarise this ticket:`."""
    by_start: dict[str, ExampleGroup] = defaultdict(list)
    for example in examples:
        start = _INSTRUCTION.match(example.request.messages[0].content)
        by_start[start[0] if start else ""].append(example)
    groups = [group for start, group in by_start.items() if start and len(group) >= _FEWEST_VERSIONS]
    rest = [each for start, group in by_start.items() if not start or len(group) < _FEWEST_VERSIONS for each in group]
    return [*groups, rest] if rest else groups


def one_for_each_trace(group: ExampleGroup) -> ExampleGroup:
    """Within a trace, a call whose turns a later call starts with is part of that one's conversation."""
    by_trace: dict[str, ExampleGroup] = defaultdict(list)
    for example in group:
        by_trace[example.trace].append(example)
    return [each for each in group if not (each.trace and any(_goes_on(each, other) for other in by_trace[each.trace]))]


def _goes_on(earlier: Example, later: Example) -> bool:
    start, turns = earlier.request.messages, later.request.messages
    return turns[: len(start)] == start and (len(turns), len(later.steps)) > (len(start), len(earlier.steps))
