"""All families, in the order in which a person would give their changes as reasons."""

from snapgold.features.amounts import Amounts
from snapgold.features.answer import Answer
from snapgold.features.calls import Calls
from snapgold.features.citations import Citations
from snapgold.features.code import Operators
from snapgold.features.family import Family
from snapgold.features.form import Form
from snapgold.features.likeness import Likeness
from snapgold.features.negation import Negation
from snapgold.features.numbers import Numbers
from snapgold.features.order import Order
from snapgold.features.pairings import Pairings
from snapgold.features.style import Style
from snapgold.features.tables import Tables
from snapgold.features.values import Values
from snapgold.features.verbatim import Verbatim
from snapgold.features.words import Names, Words

FAMILIES: tuple[Family, ...] = (
    Form(),
    Calls(),
    Tables(),
    Values(),
    Amounts(),
    Citations(),
    Order(),
    Numbers(),
    Answer(),
    Negation(),
    Operators(),
    Names(),
    Words(),
    Pairings(),
    Likeness(),
    Style(),
    Verbatim(),
)
