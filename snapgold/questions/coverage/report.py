"""The answer of `coverage`: the prompt with each sentence marked, and what the unnoticed ones cost."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from click import style

from snapgold.questions import reporting
from snapgold.questions.coverage.answer import Coverage, Document, Sentence, State
from snapgold.reports.github.markup import bullets, code, details, fenced, table, tag
from snapgold.reports.terminal.rows import View, rule, wrapped
from snapgold.reports.wording import dollars
from snapgold.text import count, one_line, some


class _Mark(NamedTuple):
    sign: str
    # For a log, and for a `diff` block in Markdown, which GitHub colours by these.
    plain_sign: str
    word: str
    colour: str | None


_MARKS: dict[State, _Mark] = {
    "noticed": _Mark("✓", "+", "noticed", "green"),
    "unnoticed": _Mark("✗", "-", "unnoticed", "red"),
    "redundant": _Mark("=", "!", "redundant", "cyan"),
    "unsent": _Mark("○", "-", "never sent", "red"),
    "unclear": _Mark("?", "!", "unclear", "yellow"),
    "untested": _Mark("·", "#", "not tested", None),
}
_LABEL_WIDTH = 12
_MARKDOWN_VIEW = View(width=100)


def lines(answer: Coverage, view: View, verbose: bool) -> list[str]:
    blocks = [
        [rule(style(one_line(_title(each)), bold=True), view), *_document_lines(each, view, verbose)]
        for each in answer.documents
    ]
    return reporting.terminal(answer, blocks, [_headline(answer), *_advice(answer), *_remarks(answer)], [], view)


def markdown(answer: Coverage) -> bytes:
    blocks = [*_advice(answer), bullets([code(remark, 400) for remark in _remarks(answer)])]
    for document in answer.documents:
        blocks.append(details(tag(_title(document)), fenced("diff", _listing(document)), opened=True))
    if rows := [(code(str(each.place)), code(why, 300)) for each in answer.sentences if (why := _why(each, False))]:
        blocks.append(details("What the cases noticed", table(("Sentence", "Without it"), "---|---", rows)))
    return reporting.markdown(answer, _headline(answer), blocks, [])


def json(answer: Coverage) -> bytes:
    states = Counter(sentence.state for sentence in answer.sentences)
    summary = {
        "cases": answer.judged,
        "sentences": len(answer.sentences),
        **{str(state): states[state] for state in _MARKS},
        "share": round(answer.share, 4),
        "unnoticed_tokens": answer.unnoticed_tokens,
        "unnoticed_dollars_per_1000": answer.dollars_per_1000,
        "calls": answer.run.spend.calls,
    }
    own = {"summary": summary, "sentences": list(map(_sentence_data, answer.sentences)), "too_noisy": answer.noisy}
    return reporting.json_report(answer, own | {"changed_without_all": answer.changed_without_all})


def _sentence_data(sentence: Sentence) -> dict[str, Any]:
    return {
        "file": sentence.place.file,
        "line": sentence.place.line,
        "text": sentence.text,
        "noticed_by": sentence.noticed_by,
        "state": sentence.state,
        "tokens": sentence.tokens,
        "suspected_by": sentence.suspected_by,
        "reasons": sentence.reasons,
        "partners": [place._asdict() for place in sentence.partners],
    }


def _title(document: Document) -> str:
    sentences = document.sentences.values()
    noticed = sum(each.state == "noticed" for each in sentences)
    return f"{document.start.file}: {noticed:,} of {count(len(sentences), 'sentence')} noticed"


def _label(sentence: Sentence) -> str:
    return count(len(sentence.noticed_by), "case") if sentence.noticed_by else _MARKS[sentence.state].word


def _why(sentence: Sentence, verbose: bool) -> str:
    """What is known of the sentence besides its mark."""
    if sentence.suspected_by:
        return f"{some(sentence.suspected_by, None if verbose else 3)} may notice, but that was not proven"
    reasons = "; ".join(sentence.reasons[: None if verbose else 1])
    told = f"{sentence.witness}: {reasons}" if sentence.witness and reasons else sentence.witness or reasons
    if sentence.partners:
        return f"missed only if {' and '.join(map(str, sentence.partners))} goes too, by {told}"
    others = [name for name in sentence.noticed_by if name != sentence.witness]
    return f"{told}. Also {', '.join(others)}" if verbose and others else told


def _rows(document: Document) -> Iterator[tuple[str, Sentence | None, str]]:
    """Each piece of the template with its line number. An empty row stands for the space between paragraphs."""
    last = 0
    for index, piece in enumerate(document.pieces):
        if piece.text and index and piece.gap.count("\n") > 1:
            yield "", None, ""
        if piece.text:
            sentence = document.sentences.get(index)
            line = sentence.place.line if sentence else 0
            yield str(line) if line not in (0, last) else "", sentence, piece.text.replace("\t", "    ")
            last = line or last


def _document_lines(document: Document, view: View, verbose: bool) -> Iterator[str]:
    digits = len(str(max(each.place.line for each in document.sentences.values())))
    bar = style("│" if view.boxes else "|", dim=True)
    blank = f"{'':<{digits + _LABEL_WIDTH + 3}} {bar} "
    room = max(20, view.width - digits - _LABEL_WIDTH - 6) if view.width else 0
    for number, sentence, text in _rows(document):
        gutter, colour = blank, None
        if sentence:
            mark = _MARKS[sentence.state]
            label = f"{mark.sign if view.boxes else mark.plain_sign} {_label(sentence)}".ljust(_LABEL_WIDTH)
            gutter = f" {style(number.rjust(digits), dim=True)}  {style(label, fg=mark.colour)} {bar} "
            colour = mark.colour if sentence.state == "noticed" else None
        for part in (part for line in text.split("\n") for part in wrapped(one_line(line), room)):
            yield (gutter + style(part, fg=colour, dim=not sentence or None)).rstrip()
            gutter = blank
        if sentence and (why := _why(sentence, verbose)):
            yield from (f"{blank}  {style(part, dim=True)}" for part in wrapped(one_line(why), room - 2))


def _listing(document: Document) -> Iterator[str]:
    for number, sentence, text in _rows(document):
        sign, label = (_MARKS[sentence.state].plain_sign, _label(sentence)) if sentence else (" ", "")
        for part in (part for line in text.split("\n") for part in wrapped(one_line(line), _MARKDOWN_VIEW.width - 20)):
            yield f"{sign} {number:>3} {label:<10} | {part}".rstrip()
            number = label = ""


def _headline(answer: Coverage) -> str:
    states = Counter(sentence.state for sentence in answer.sentences)
    others = [
        f"{states[state]:,} {mark.word}" for state, mark in _MARKS.items() if states[state] and state != "noticed"
    ]
    noticed = f"{states['noticed']:,} of {count(len(answer.sentences), 'sentence')} noticed"
    return ", ".join([f"{answer.share:.0%} covered by {count(answer.judged, 'case')}: {noticed}", *others])


def _advice(answer: Coverage) -> Iterator[str]:
    states = {sentence.state for sentence in answer.sentences}
    if "unnoticed" in states:
        price = f", or {dollars(answer.dollars_per_1000)} in 1,000 calls" if answer.dollars_per_1000 else ""
        yield f"The unnoticed sentences cost about {count(answer.unnoticed_tokens, 'token')}{price}."
        yield "Each is either dead weight, or a rule that lacks a case. Delete it, or add a case that needs it."
    if "redundant" in states:
        yield "A redundant sentence can go only as long as its partner stays."
    if "unsent" in states:
        yield "A sentence that is never sent stands in a branch of the template that no case takes."


def _remarks(answer: Coverage) -> Iterator[str]:
    if answer.changed_without_all:
        yield f"Delete a few at a time: without all of them, {some(answer.changed_without_all)} changed."
    if answer.noisy:
        yield (
            f"Too noisy to tell: the samples of {some(answer.noisy)} have too little in common for most "
            "changes to show. Add a check for what must hold."
        )
