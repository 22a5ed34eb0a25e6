"""Finds what many cases have in common, so that a report can say it once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from snapgold.reasons import Recalled, recalled
from snapgold.reports.diff.changes import statements
from snapgold.reports.diff.lines import Row
from snapgold.run import CaseResult
from snapgold.scoring.tokens import word_count
from snapgold.text import count, shorten

_FEWEST_CASES = 3
_MOST_PATTERNS = 10
_MOST_CONTENT_PATTERNS = 2
_LENGTH_FACTOR = 3
_MEASURED_CHARACTERS = 50_000


class Pattern(NamedTuple):
    text: str
    cases: list[CaseResult]


def gist(reason: Recalled) -> str:
    """A reason without the value or the figure that is the case's own."""
    return reason.cause.gist or reason.text


def _topic(reason: Recalled) -> str:
    """What a reason is about: one check, or one path."""
    return reason.cause.topic or gist(reason)


def find_patterns(cases: Sequence[CaseResult]) -> list[Pattern]:
    """Those of the reasons, then those that only the outputs show. Each kind is in order of its size."""
    topics: dict[str, dict[str, CaseResult]] = {}
    gists: dict[str, set[str]] = {}
    for case in cases:
        for reason in recalled(case):
            topic = _topic(reason)
            topics.setdefault(topic, {})[case.name] = case
            gists.setdefault(topic, set()).add(gist(reason))
    of_reasons = (
        Pattern(min(gists[topic]) if len(gists[topic]) == 1 else topic, list(found.values()))
        for topic, found in topics.items()
    )
    moved = [
        (case, case.golden.text[:_MEASURED_CHARACTERS], case.output[:_MEASURED_CHARACTERS])
        for case in cases
        if case.golden and case.output
    ]
    return [*_largest(of_reasons, _MOST_PATTERNS), *_of_length(moved), *_of_content(moved)]


def _largest(patterns: Iterable[Pattern], most: int) -> list[Pattern]:
    shared = (pattern for pattern in patterns if len(pattern.cases) >= _FEWEST_CASES)
    return sorted(shared, key=lambda pattern: -len(pattern.cases))[:most]


def _of_length(moved: Sequence[tuple[CaseResult, str, str]]) -> Iterator[Pattern]:
    shorter = [each for each in moved if len(each[1]) >= _LENGTH_FACTOR * len(each[2]) + 40]
    longer = [each for each in moved if len(each[2]) >= _LENGTH_FACTOR * len(each[1]) + 40]
    for word, found in (("shorter", shorter), ("longer", longer)):
        if len(found) >= _FEWEST_CASES:
            before, now = (
                word_count(sorted(texts, key=len)[len(found) // 2])
                for texts in ([each[1] for each in found], [each[2] for each in found])
            )
            text = f"the output is much {word}: typically {before:,} -> {count(now, 'word')}"
            yield Pattern(text, [case for case, _, _ in found])


def _of_content(moved: Sequence[tuple[CaseResult, str, str]]) -> list[Pattern]:
    """Lines and values that came to many outputs, or left them. One that does both is just a common one."""
    came: dict[str, list[CaseResult]] = {}
    went: dict[str, list[CaseResult]] = {}
    for case, old, new in moved:
        if not any(cause.subject.startswith("$") for cause in case.causes):
            before, after = statements(old), statements(new)
            for differing, found in ((after - before, came), (before - after, went)):
                for statement in differing:
                    found.setdefault(statement, []).append(case)
    patterns = []
    for words, found, opposite in (("now has", came, went), ("no longer has", went, came)):
        telling = (
            Pattern(f"{words} {shorten(statement, 90)}", cases)
            for statement, cases in sorted(found.items())
            if len(cases) > max(len(moved) / 5, 4 * len(opposite.get(statement, ())))
        )
        patterns += _largest(telling, _MOST_CONTENT_PATTERNS)
    return patterns


def signature(case: CaseResult) -> tuple[str, ...]:
    """Equal for cases that went wrong in the same way."""
    return (case.status, *map(_topic, recalled(case)))


def varied(cases: Sequence[CaseResult], most: int) -> list[CaseResult]:
    """At most `most` cases in their order, taken from each kind in turn, so that a common kind hides no rare one."""
    if len(cases) <= most:
        return list(cases)
    seen: Counter[tuple[str, ...]] = Counter()
    turns = []
    for at, kind in enumerate(map(signature, cases)):
        seen[kind] += 1
        turns.append((seen[kind], at))
    return [cases[at] for at in sorted(at for _, at in sorted(turns)[:most])]


def with_twins(diffs: Iterable[tuple[CaseResult, list[Row]]]) -> list[tuple[CaseResult, list[Row], list[CaseResult]]]:
    """Each different edit once, with the other cases that have just the same one."""
    groups: dict[object, tuple[CaseResult, list[Row], list[CaseResult]]] = {}
    for case, rows in diffs:
        key = (signature(case), case.golden_templates_digest, case.templates_digest, _edits(rows) or case.name)
        if key in groups:
            groups[key][2].append(case)
        else:
            groups[key] = (case, rows, [])
    return list(groups.values())


def _edits(rows: Sequence[Row]) -> tuple[object, ...]:
    """Empty for a diff that is cut, since what it leaves out may differ."""
    if any(span.kind == "gap" and "unchanged" not in span.text for row in rows for span in row.spans):
        return ()
    return tuple(
        # A path that is gone is one change, whatever it held.
        (row.label, None if row.label and row.kind == "removed" else span)
        for row in rows
        for span in row.spans
        if span.kind in ("removed", "added")
    )
