"""The seam between a typed reason and its words. The modules beside this one register a wording for each kind."""

from functools import singledispatch
from importlib import import_module
from typing import NamedTuple

from snapgold.reasons import Reason, Recalled
from snapgold.run import Cause


class Worded(NamedTuple):
    """The sentence for people, and what a program needs to know of the reason without reading the sentence."""

    text: str
    cause: Cause


@singledispatch
def worded(reason: Reason) -> Worded:
    # The words for calibration bring in every kind of fact, so they are registered only once they are needed.
    import_module(f"{__package__}.calibration")
    if (wording := worded.dispatch(type(reason))) is worded.dispatch(object):
        raise TypeError(f"no wording is registered for {type(reason).__name__}")
    return wording(reason)


@worded.register
def _recalled(reason: Recalled) -> Worded:
    return Worded(reason.text, reason.cause)
