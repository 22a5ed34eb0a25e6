"""Finds what many cases have in common, so that a report can say it once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from snapgold.reasons import Recalled, recalled
from snapgold.reports.diff.changes import statements
from snapgold.reports.diff.lines import Row
from snapgold.run import CaseResult, Cause
from snapgold.scoring.tokens import word_count
from snapgold.text import count, shorten

_FEWEST_CASES = 3
_MOST_PATTERNS = 10
_MOST_CONTENT_PATTERNS = 2
_MOST_FLIPS = 3
_LENGTH_FACTOR = 3
_MEASURED_CHARACTERS = 50_000


class SharedChange(NamedTuple):
    text: str
    cases: list[CaseResult]


class _Moved(NamedTuple):
    case: CaseResult
    old: str
    new: str


def gist(reason: Recalled) -> str:
    """A reason without the value or the figure that is the case's own."""
    return reason.cause.gist or reason.text


def topic(reason: Recalled) -> str:
    """What a reason is about: one check, or one path."""
    return reason.cause.topic or gist(reason)


def find_patterns(cases: Sequence[CaseResult]) -> list[SharedChange]:
    """What the reasons share, then what only the outputs show. Each kind goes by size."""
    if len(cases) < _FEWEST_CASES:
        return []
    moved = [
        _Moved(case, case.golden.text[:_MEASURED_CHARACTERS], case.output[:_MEASURED_CHARACTERS])
        for case in cases
        if case.golden and case.output
    ]
    # Where the reasons name JSON paths or a flip, they already say what came and went, whatever its spelling.
    texts = [each for each in moved if not any(map(_says_what_moved, each.case.causes))]
    return [*_of_reasons(cases), *_of_length(moved), *_of_content(texts, len(moved))]


def _says_what_moved(cause: Cause) -> bool:
    return cause.subject.startswith("$") or (cause.kind == "fact" and bool(cause.gist))


def _of_reasons(cases: Sequence[CaseResult]) -> Iterator[SharedChange]:
    """A value that changed in several ways is followed by its commonest flips."""
    topics: dict[str, dict[str, dict[str, CaseResult]]] = {}
    flips = set()
    for case in cases:
        for reason in recalled(case):
            topics.setdefault(topic(reason), {}).setdefault(gist(reason), {})[case.name] = case
            if reason.cause.kind == "fact":
                flips.add(gist(reason))
    wide = []
    for about, by_gist in topics.items():
        found = {name: case for group in by_gist.values() for name, case in group.items()}
        wide.append(SharedChange(min(by_gist) if len(by_gist) == 1 else about, list(found.values())))
    for pattern in _largest(wide, _MOST_PATTERNS):
        yield pattern
        ways = topics.get(pattern.text, {}).items()
        narrow = (
            SharedChange(text, list(group.values())) for text, group in ways if text in flips and text != pattern.text
        )
        yield from _largest(narrow, _MOST_FLIPS)


def _largest(patterns: Iterable[SharedChange], most: int) -> list[SharedChange]:
    shared = (pattern for pattern in patterns if len(pattern.cases) >= _FEWEST_CASES)
    return sorted(shared, key=lambda pattern: -len(pattern.cases))[:most]


def _of_length(moved: Sequence[_Moved]) -> Iterator[SharedChange]:
    def typical(texts: Iterable[str]) -> int:
        in_order = sorted(texts, key=len)
        return word_count(in_order[len(in_order) // 2])

    shorter = [each for each in moved if len(each.old) >= _LENGTH_FACTOR * len(each.new) + 40]
    longer = [each for each in moved if len(each.new) >= _LENGTH_FACTOR * len(each.old) + 40]
    for word, found in (("shorter", shorter), ("longer", longer)):
        if len(found) >= _FEWEST_CASES:
            before, now = typical(each.old for each in found), typical(each.new for each in found)
            text = f"the output is much {word}: typically {before:,} -> {count(now, 'word')}"
            yield SharedChange(text, [each.case for each in found])


def _of_content(moved: Sequence[_Moved], out_of: int) -> Iterator[SharedChange]:
    """Lines and values that came to many outputs, or left them. One that does both is just a common one."""
    came: dict[str, list[CaseResult]] = {}
    went: dict[str, list[CaseResult]] = {}
    for case, old, new in moved:
        before, after = statements(old), statements(new)
        for differing, found in ((after - before, came), (before - after, went)):
            for statement in differing:
                found.setdefault(statement, []).append(case)
    fewest = max(out_of / 5, _FEWEST_CASES - 1)
    for words, found, opposite in (("now has", came, went), ("no longer has", went, came)):
        common = sorted(statement for statement, cases in found.items() if len(cases) > fewest)
        telling = (
            SharedChange(f"{words} {_worded(statement)}", found[statement])
            for statement in common
            if len(found[statement]) > 4 * len(opposite.get(statement, ())) and any(map(str.isalnum, statement))
        )
        yield from _largest(telling, _MOST_CONTENT_PATTERNS)


def _worded(statement: str) -> str:
    is_value = statement.startswith(("$.", "$[", "$:"))
    return shorten(statement if is_value else f'the line "{statement}"', 90)


def changed_fact(case: CaseResult) -> str:
    """The reason that says which fact went and which came, if the case changed in one."""
    is_told = case.meaning == "changed" and any(cause.kind == "fact" for cause in case.causes[:1])
    return case.reasons[0] if is_told else ""


def signature(case: CaseResult) -> tuple[str, ...]:
    """Equal for cases that went wrong in the same way."""
    return (case.status, case.behaviour or "", case.meaning or "", *map(topic, recalled(case)))


def varied(cases: Sequence[CaseResult], most: int) -> list[CaseResult]:
    """At most `most` cases in their order, taken from each kind in turn, so that a common kind hides no rare one."""
    if len(cases) <= most:
        return list(cases)
    seen: Counter[tuple[str, ...]] = Counter()
    turns = []
    for at, case in enumerate(cases):
        # Of the cases that are only in doubt, no more than one takes the place of a case that changed.
        is_mild = case.meaning in ("unclear", "same")
        seen[kind := (str(case.meaning),) if is_mild else signature(case)] += 1
        turns.append((is_mild and seen[kind] > 1, seen[kind], at))
    return [cases[at] for at in sorted(at for *_, at in sorted(turns)[:most])]


def with_twins(diffs: Iterable[tuple[CaseResult, list[Row]]]) -> list[tuple[CaseResult, list[Row], list[CaseResult]]]:
    """Each different edit once, with the other cases that have just the same one."""
    groups: dict[object, tuple[CaseResult, list[Row], list[CaseResult]]] = {}
    for case, rows in diffs:
        key = (
            signature(case),
            changed_fact(case),
            case.golden_templates_digest,
            case.templates_digest,
            _edits(rows) or case.name,
        )
        if key in groups:
            groups[key][2].append(case)
        else:
            groups[key] = (case, rows, [])
    return list(groups.values())


def _edits(rows: Sequence[Row]) -> tuple[object, ...]:
    """Empty for a diff that is cut, since what it leaves out may differ."""
    if any(row.is_cut for row in rows):
        return ()
    return tuple(
        # A path that is gone is one change, whatever it held.
        (row.label, None if row.label and row.kind == "removed" else span)
        for row in rows
        for span in row.spans
        if span.kind in ("removed", "added")
    )
