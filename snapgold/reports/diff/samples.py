"""Every stored sample and every new output of a case, whole, with the words that its reasons cite marked.

A diff shows one of each. But the verdict rests on all of them, and an approval stores the new ones.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from snapgold.records import Output, Reply
from snapgold.reports.diff.words import Span
from snapgold.run import CaseResult
from snapgold.scoring.normalise import normalise
from snapgold.text import count, to_json

# Scripts from here on (Thai, Chinese, Japanese and others) may have no spaces, so a match can start anywhere.
_IN_A_WORD = r"[^\W\u0e00-\U0010ffff]"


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
    cited = citation_pattern(word for cause in (*case.causes, *case.note_causes) for word in cause.cited)

    new = [(reply.output, _remark(reply, at < case.set_aside)) for at, reply in enumerate(case.replies)]

    def shown(titled: Iterable[tuple[str, str]]) -> list[Shown]:
        return [Shown(title, _spans(text, cited, most_characters)) for title, text in titled]

    counts = {"stored sample": len(stored), "new output": len(new)}
    return Samples(
        " and ".join(count(number, noun) for noun, number in counts.items() if number),
        shown(_distinct("sample", [(output, "") for output in stored], in_diff=0)),
        shown(_distinct("output", new, in_diff=case.shown)),
    )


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
    return "; ".join(filter(None, ["set aside by a retry" if retried else "", "cut off" if reply.cut_off else ""]))


def as_text(output: Output) -> str:
    return "\n".join(_lines(output)) or "(empty)"


def _lines(output: Output) -> Iterator[str]:
    for number, step in enumerate(output.with_short_results().steps, 1):
        if said := normalise(step.text):
            yield f"step {number} says: {said}"
        for call in step.tool_calls:
            yield f"step {number} calls {call}" + (f" -> {to_json(call.result)}" if call.has_result else "")
    if output.refusal:
        yield "(marked as a refusal)"
    if text := normalise(output.text):
        yield text
    yield from (f"calls {call}" for call in output.tool_calls)


def citation_pattern(cited: Iterable[str]) -> re.Pattern[str] | None:
    """Finds whole words and numbers, in any capitals and across line breaks: `5` is not found in `15` or `5.5`."""
    # A long value is cited by its start.
    phrases = {phrase for each in cited if (phrase := each.removesuffix("...").strip())}
    if not phrases:
        return None
    return re.compile("|".join(map(_as_regex, sorted(phrases, key=lambda each: (-len(each), each)))), re.IGNORECASE)


def _as_regex(phrase: str) -> str:
    regex = r"\s+".join(map(re.escape, phrase.replace("’", "'").split())).replace("'", "['’]")
    before = rf"(?<!{_IN_A_WORD})" if re.match(_IN_A_WORD, phrase[0]) else ""
    after = rf"(?!{_IN_A_WORD})" if re.match(_IN_A_WORD, phrase[-1]) else ""
    before += r"(?<!\d[.,])" if phrase[0].isdigit() else ""
    after += r"(?![.,]\d)" if phrase[-1].isdigit() else ""
    return before + regex + after


def with_citations(text: str, cited: re.Pattern[str] | None) -> Iterator[Span]:
    end = 0
    for found in cited.finditer(text) if cited else ():
        if found.start() > end:
            yield Span("same", text[end : found.start()])
        yield Span("cited", found[0])
        end = found.end()
    if text[end:]:
        yield Span("same", text[end:])
