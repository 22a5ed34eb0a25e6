"""Finds where a reasoned reply gives its answer."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from snapgold.meaning import lexicon
from snapgold.meaning.claims import Claim, Text
from snapgold.reading.numbers import is_number
from snapgold.reading.passage import Passage

YES_OR_NO = ("yes", "no")
_NAMED = r"(?:answer|antwort|respuesta|réponse|resposta|risposta|ответ|答案|答え|正解|정답)"
# Each has the answer in its group. A program reads the first two, and a person the others.
_FOR_A_PROGRAM = re.compile(
    rf"{_NAMED}(?:\(\s*[\"']|>\s*(?=[^<]+</))([^\n\"<]+?)(?:[\"']\s*\)|\s*</|\"|$)", re.I | re.M
)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})+)\}")
_ANNOUNCED = re.compile(rf"{_NAMED}[*_ ]*(?:[:：=]|\bis\b:?|は|是)[*_\s]*((?:[^\n.。]|\.(?=\S)){{1,300}})", re.I)
_EXPLAINED = re.compile(r"^[\s*_#]*(?:explanation|reason|reasoning|rationale|justification)\b", re.I | re.M)
_CLOSING_LABEL = re.compile(r"(?:\n|\. +)[\s*_#]*(?:([^\W\d][\w ]{0,24})[*_]*[:：]|####)[*_\s]*([^\n:：]{1,40})\Z")
_CHOICE = re.compile(r"(?i:option|choice)?[\s*_(\[\"'$]*([A-J]|[a-j](?=\)|\W*$))[*_$\"']*(?:[).:,\]]|\s*$| [-(])")
_OPTION = re.compile(r"^\s*\(?([A-J])[):.]\s+(.+)$", re.MULTILINE)
_YES_OR_NO = re.compile(r"\A\W*(yes|no)\b[*_]*[,.!\]\n]|(?:^|[.:] )\W*(yes|no)\W*\Z", re.I | re.M)
_ALONE_ON_THE_LAST_LINE = re.compile(r"\n[ *\[(]*([A-J]|(?i:yes|no))[*\]).]*\Z")
_FORMULA_MARKS = re.compile(r"\\(?![dt]?frac)[a-z]+|\$(?!\d[\d.,]*$)")
# In characters: how far from the end a final answer may stand, and how far from the start a reply is still opening.
_CLOSING, _OPENING = 160, 24
_MOST_CLAIMS_OF_A_VALUE = 4


class Conclusion(NamedTuple):
    # The answer as the reply marks it, or else the sentence that is most likely to hold it.
    text: Text
    # In one spelling. Empty where the answer takes a sentence.
    value: str = ""
    marked: Literal["", "by a label", "for a person", "for a program"] = ""

    @property
    def spelled(self) -> str:
        return self.text.passage.text


def answer_labels(cases: Sequence[Text]) -> set[str]:
    """The labels under which a suite gives its answers: they close most cases, with few different values."""
    values: dict[str, list[str]] = {}
    for label, value in filter(None, map(_closing_label, cases)):
        values.setdefault(label, []).append(value)
    return {label for label, seen in values.items() if 2 <= len(set(seen)) <= len(seen) / 2 >= len(cases) / 4}


def marked_answer(reply: Text, question: Text, labels: set[str]) -> Conclusion | None:
    text = reply.passage.text
    if called := _FOR_A_PROGRAM.findall(text):
        value = _read(called[-1], None)
        return value._replace(value=value.value or called[-1], marked="for a program")
    marks = [*_BOXED.finditer(text), *_ANNOUNCED.finditer(text)]
    # "The short answer is yes" may open a reply whose rest is no reasoning at all.
    closing = [each for each in marks if len(text) - each.end() <= (_CLOSING if each.start() > _OPENING else 3)]
    if marks := closing or (marks[:1] if _EXPLAINED.search(text) else []):
        return _read(max(marks, key=lambda each: each.start(1))[1], question)
    if (label := _closing_label(reply)) and (label[0] in labels or not label[0]):
        return _read(label[1], question)._replace(marked="by a label" if label[0] else "for a person")
    alone = _ALONE_ON_THE_LAST_LINE.search(text[-_OPENING:])
    return _read(alone[1], None) if alone else None


def unmarked_answer(reply: Text, question: Text) -> Conclusion:
    if said := _YES_OR_NO.findall(reply.passage.text):
        return _read("".join(said[-1]), None)._replace(marked="")
    asked, wants_yes_or_no = _asked(question)
    sentence = Text(Passage(_concluding_sentence(reply, asked)))
    restates = wants_yes_or_no and 3 * len(asked & {key.lstrip("!") for key in sentence.first}) >= 2 * len(asked) > 0
    return Conclusion(sentence, ("no" if sentence.negates else "yes") if restates else "")


def _asked(question: Text) -> tuple[set[str], bool]:
    """The last claims of its last question, and whether that is one of yes or no."""
    end = max((at for at, term in enumerate(question.terms) if term in ("?", "？")), default=len(question.terms) - 1)
    claims = [claim for claim in question.claims if claim.run[0] < end]
    claims = [claim for claim in claims if question.sentence_of(claim) == question.sentence_of(claims[-1])][-8:]
    start = question.passage.clause_around(end - 1, end, len(question.terms))[0]
    is_plain = not any(claim.key == "or" or claim.key.startswith(("!", "-")) for claim in claims)
    keys = {claim.key for claim in claims if claim.kind != "stance"}
    return keys, is_plain and question.terms[end] == "?" and question.terms[start] in lexicon.AUXILIARIES


def sums_in(reply: Text) -> list[int]:
    """The position of each sign of equality between numbers."""
    terms = reply.terms
    signs = reply.passage.positions({"="} & reply.passage.vocabulary)
    return [
        at
        for at in signs
        if all(any(map(is_number, near)) for near in (terms[max(0, at - 6) : at], terms[at : at + 4]))
    ]


def value_of(claim: Claim) -> str:
    return claim.bare if claim.kind == "amount" and claim.bare else claim.key


def _closing_label(reply: Text) -> tuple[str, str] | None:
    """Such as ("sentiment", "positive"), where the reply ends with a label and a short value."""
    found = _CLOSING_LABEL.search(reply.passage.text[-_CLOSING:].rstrip("*_. "))
    return ((found[1] or "").lower(), found[2]) if found else None


def _read(spelled: str, question: Text | None) -> Conclusion:
    """A choice is known by its letter, also where the reply gives only its words and the question lists them."""
    spelled = spelled.strip("*_ \"'")
    if choice := _CHOICE.match(spelled):
        return Conclusion(Text(Passage(choice[1])), choice[1].upper(), "for a person")
    value = _short_value(spelled, question)
    options = _OPTION.findall(question.passage.text) if question and value else []
    letters = [letter for letter, words in options if _short_value(words, question) == value]
    return Conclusion(Text(Passage(spelled)), letters[0] if len(letters) == 1 else value, "for a person")


def _short_value(spelled: str, question: Text | None) -> str:
    if said := _YES_OR_NO.match(f"{spelled}."):
        return (said[1] or said[2]).lower()
    claims = Text(Passage(_FORMULA_MARKS.sub(" ", spelled.rpartition("=")[2]))).claims
    claims = [claim for claim in claims if not claim.key.endswith("frac")]
    # As in "the capital is Canberra".
    own = [claim for claim in claims if claim.kind in ("amount", "stance") or not (question and question.says(claim))]
    claims = own if any(claim.is_fact for claim in own) else claims
    # As in "3 brothers".
    if [claim.kind for claim in claims] == ["amount", "word"] and len(claims[1].key) > 2:
        claims.pop()
    return " ".join(map(value_of, claims)) if len(claims) <= _MOST_CLAIMS_OF_A_VALUE else ""


def _concluding_sentence(reply: Text, asked: set[str]) -> str:
    """The first sentence or one of the last, whichever most restates the question or says that it concludes."""
    spans = [[*group] for _, group in groupby(range(len(reply.terms)), reply.sentences.__getitem__)]
    claims = {number: [*group] for number, group in groupby(reply.claims, reply.sentence_of)}
    spans = [span for span in spans if len(claims.get(reply.sentences[span[0]], ())) > 1]
    if not spans:
        return reply.passage.text

    def score(span: list[int]) -> float:
        stems, said = (
            {reply.stems[at] for at in span},
            {claim.key.lstrip("!") for claim in claims[reply.sentences[span[0]]]},
        )
        restates = len(asked & said) / len(asked) if asked else 0
        concludes = not stems.isdisjoint(lexicon.CONCLUDING) or reply.terms[span[0] + 1] == "so"
        plans = not stems.isdisjoint(lexicon.PLANNING) or reply.terms[span[0] + 1] == "#"
        return restates + concludes / 2 + (span is spans[-1]) / 4 - (plans and span[0] < spans[-1][0] / 2)

    best = max([*reversed(spans[2:][-6:]), *spans[:2]], key=score)
    return reply.passage.quote(best[0] + 1, best[-1] + 1).strip("*_ ")
