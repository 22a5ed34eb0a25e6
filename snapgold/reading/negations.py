"""Where a passage negates, and what. In a language that is not listed, a negation is read as any other word is."""

from snapgold.reading.passage import CLAUSE_ENDS, Passage, Run, is_unspaced

_ENGLISH = "no not never cannot unable without neither nor none nothing"
_CONTRACTED = "can won don doesn didn isn aren wasn weren shouldn wouldn couldn hasn haven mustn"
_EUROPEAN = "nicht kein keine keinen pas jamais aucun nunca não non niet geen nie inte ikke değil не нет ні δεν"
_ASIAN = "لا ليس لم لن לא אין नहीं không tidak bukan 안 못 不 没 沒 未 无 無"
NEGATIONS = frozenset([*f"{_ENGLISH} {_EUROPEAN} {_ASIAN}".split(), *(f"{verb}'t" for verb in _CONTRACTED.split())])
# Pairs of characters, as in ません, ない and ไม่. The Japanese ones follow what they negate.
_ENDINGS, _PAIRS = frozenset(["ませ", "ない"]), frozenset(["ませ", "ない", "ไม่"])
_TERMS_NEGATED = 3
_FOR = "approved accepted granted allowed permitted eligible covered valid correct safe passed positive confirmed"
_AGAINST = "denied rejected declined refused prohibited ineligible excluded invalid incorrect unsafe failed negative"
# English words that say yes or no by themselves.
IN_FAVOUR = dict.fromkeys(_FOR.split(), True) | dict.fromkeys(_AGAINST.split(), False)


def negations(passage: Passage) -> list[Run]:
    found = NEGATIONS & passage.vocabulary
    return passage.runs(found if passage.text.isascii() else found | (_PAIRS & passage.words))


def negated_by(passage: Passage, negation: Run) -> Run:
    """The few terms beside a negation that it bears on."""
    start, end = negation
    most = _TERMS_NEGATED + is_unspaced(passage.folded[start])
    first, last = passage.clause_around(start, end, most)
    looks_back = "".join(passage.folded[start:end]) in _ENDINGS or passage.folded[end] in CLAUSE_ENDS
    return (first, start) if looks_back else (end, last)
