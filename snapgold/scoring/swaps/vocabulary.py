"""The English words that carry a fact. Spellings that mean the same stand together, with the usual one first."""


def _spellings(groups: str) -> dict[str, str]:
    return {word: group.split("/")[0] for group in groups.split() for word in group.split("/")}


UNITS = _spellings(
    """
    ms/millisecond s/sec/second min/minute h/hr/hour/hourly day/daily week/wk/weekly month/monthly
    year/yr/yearly/annually quarter/quarterly business/working calendar am pm
    mcg/μg/microgram mg/milligram g/gram kg/kilo/kilogram lb/pound oz/ounce ton/tonne
    ml/millilitre/milliliter l/litre/liter gal/gallon tsp/teaspoon tbsp/tablespoon cup
    mm/millimetre/millimeter cm/centimetre/centimeter m/metre/meter km/kilometre/kilometer inch/inches ft/foot/feet
    mi/mile mph kph kb/kilobyte mb/megabyte gb/gigabyte tb/terabyte °/degree c/celsius f/fahrenheit
    %/percent $/dollar/usd €/euro/eur £/gbp ¥/yen/jpy cent
    """
)
DATES = _spellings(
    """
    january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sep/sept october/oct
    november/nov december/dec monday/mon tuesday/tue/tues wednesday/wed thursday/thu/thurs friday/fri saturday/sat
    sunday/sun today tomorrow yesterday
    """
)
# These are dates only with a capital.
ALSO_WORDS = frozenset(["may", "march", "mar", "wed", "sat", "sun"])
# These are often something else, as in "How can I help today?", so they count only where another takes their place.
LOOSE = frozenset(["today", "working"])
LOOSE_NUMBERS = _spellings("1/one/once/first 2/twice/second 3/third 4/fourth 5/fifth 0.5/half 12/dozen")
LOOSE_NUMBERS |= _spellings("0/〇/零 1/一 2/二/两 3/三 4/四 5/五 6/六 7/七 8/八 9/九 10/十 100/百 1000/千 万 億/亿")
# A word of one of these families counts where another of the same family takes its place.
OPERATORS = {
    "sign": _spellings(
        """
        >/more/greater/over/above/higher/exceeds/longer/larger </less/fewer/under/below/lower/shorter/smaller/within
        >=/least/minimum <=/most/maximum =/==/equals !=/<> +/plus -/minus */× ÷ ± ^
        """
    )
    | {"/": "÷"},
    "order": _spellings("before/earlier after/later"),
    "logic": _spellings("and/& or"),
    "truth": _spellings("true false"),
}
# What stands before the "n't" of a contraction, where that is not the verb itself.
CONTRACTED = {"can't": "can", "cannot": "can", "won't": "will", "unable": "able"}
NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")
# After a negation, these make a phrase that denies nothing.
IDIOMS = frozenset(["only", "problem", "worries", "hesitate"])
FUNCTION_WORDS = frozenset(
    """
    a about all also an and another any are as at be because both but by can could do does each either every for from
    had has have he her here his how however i if in into is it its many may might must my next now of on once only or
    other our out per please she should since so some such than that the their then there these they this those to until
    was we were what when where which while who why will with would yes you your
    """.split()  # noqa: SIM905
)
# After a word that starts a sentence, these suggest that it is the subject.
VERBS = frozenset(["is", "was", "has", "had", "will", "can", "must", "should", "would", "does", "did", "s", "and"])
COMMON_ENDINGS = ("ing", "ly", "tion", "ment", "ness", "ity", "ery", "ance", "ence", "one", "body")
CODE_OPERATORS = frozenset(
    "< > <= >= == != === !== + - * / % ** // += -= *= /= && || & | ^ << >> and or desc distinct".split()  # noqa: SIM905
)
