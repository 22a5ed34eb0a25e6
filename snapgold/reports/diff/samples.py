"""Every stored sample and every new output of a case, whole, with the words that its reasons cite marked.

A diff shows one of each. But the verdict rests on all of them, and an approval stores the new ones.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from snapgold.records import Output, Reply
from snapgold.reports.diff.cited import citation_pattern, with_citations
from snapgold.reports.diff.words import Span
from snapgold.run import CaseResult
from snapgold.scoring.normalise import normalise
from snapgold.text import count, shorten, to_json


class Shown(NamedTuple):
    """One text, under the numbers of all the outputs that have it."""

    title: str
    spans: list[Span]


class Samples(NamedTuple):
    title: str
    stored: list[Shown]
    new: list[Shown]


def samples_of(case: CaseResult, most_characters: int | None = None) -> Samples | None:
    """None where the diff shows all that there is. An output that is cut says so."""
    if not case.golden_samples and len(case.replies) < 2:
        return None
    stored = [case.golden_output, *case.golden_samples] if case.golden_output else []
    cited = citation_pattern(_cited(case))

    new = [(reply.output, _remark(reply, at < case.set_aside)) for at, reply in enumerate(case.replies)]

    def shown(titled: Iterable[tuple[str, str]]) -> list[Shown]:
        return [Shown(title, _spans(text, cited, most_characters)) for title, text in titled]

    counts = {"stored sample": len(stored), "new output": len(new)}
    return Samples(
        " and ".join(count(number, noun) for noun, number in counts.items() if number),
        shown(_distinct("sample", [(output, "") for output in stored], in_diff=0)),
        shown(_distinct("output", new, in_diff=case.shown)),
    )


def _cited(case: CaseResult) -> Iterator[str]:
    """A check that quotes a whole output points to nothing in it."""
    wholes = {shorten(reply.output.text) for reply in case.replies}
    for cause in (*case.causes, *case.note_causes):
        yield from (words for words in cause.cited if cause.kind != "check" or words not in wholes)


def _distinct(noun: str, outputs: Iterable[tuple[Output, str]], in_diff: int) -> Iterator[tuple[str, str]]:
    """The title and the text of each different output. Outputs come with a remark, or ""."""
    places: dict[tuple[str, str], list[int]] = {}
    for at, (output, remark) in enumerate(outputs):
        places.setdefault((as_text(output), remark), []).append(at)
    for (text, remark), found in places.items():
        yield _title(noun, found, "in the diff" if in_diff in found else "", remark), text


def _spans(text: str, cited: re.Pattern[str] | None, most_characters: int | None) -> list[Span]:
    kept = text[:most_characters]
    cut = [Span("gap", f" ... {len(text) - len(kept):,} more characters")] if kept != text else []
    return [*with_citations(kept, cited), *cut]


def _title(noun: str, places: list[int], *remarks: str) -> str:
    numbers = ", ".join(str(at + 1) for at in places)
    title = f"{noun}s {numbers}" if len(places) > 1 else f"{noun} {numbers}"
    return f"{title} ({'; '.join(filter(None, remarks))})" if any(remarks) else title


def _remark(reply: Reply, retried: bool) -> str:
    return "cut off" if reply.cut_off else "set aside by a retry" if retried else ""


def as_text(output: Output) -> str:
    return "\n".join(_of_turns(output) if output.turns else _lines(output)) or "(empty)"


def _of_turns(output: Output) -> Iterator[str]:
    for turn, reply in enumerate(output.replies, 1):
        yield f"turn {turn}: {as_text(reply)}"


def _lines(output: Output) -> Iterator[str]:
    for number, step in enumerate(output.with_short_results().steps, 1):
        name = step.stage or f"step {number}"
        if said := normalise(step.text):
            yield f"{name} says: {said}"
        for call in step.tool_calls:
            yield f"{name} calls {call}" + (f" -> {to_json(call.result)}" if call.has_result else "")
    if output.refusal:
        yield "(marked as a refusal)"
    if text := normalise(output.text):
        yield text
    yield from (f"calls {call}" for call in output.tool_calls)
    yield from (f"cites {each.source}: {normalise(each.claim)}" for each in output.citations)
