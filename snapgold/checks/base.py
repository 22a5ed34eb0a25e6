"""What a check is, and what it gets to look at."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, NoReturn, Protocol, get_args, get_type_hints

from msgspec import Meta, Struct

from snapgold.records import Output, Reply, Request
from snapgold.scoring.normalise import normalise
from snapgold.text import shorten, to_json

Whole = Annotated[int, Meta(ge=0)]


class CheckError(Exception):
    """A check could not reach a result. The case is then an error, never a pass."""


class NotMeasured(Exception):
    """The reply lacks what the check needs, such as a latency in a recording. The check counts as unchecked."""


class Services(Protocol):
    """What the engine offers to checks that need more than the reply: the user's functions, and a judge."""

    def function(self, reference: str) -> Callable[..., Any]: ...

    def ask(self, provider: str | None, request: Request) -> Reply: ...


class NoServices:
    """For where none of the user's code may run, and no call may be made."""

    def function(self, reference: str) -> NoReturn:
        raise NotMeasured

    def ask(self, provider: str | None, request: Request) -> NoReturn:
        raise NotMeasured


class Subject(NamedTuple):
    """What a check looks at. `value` is the extracted field if the check names one, or else the output's text."""

    value: Any
    reply: Reply
    request: Request
    vars: Mapping[str, Any]
    services: Services
    # The golden and its other samples. Only a check that `compares_with_golden` gets them.
    stored: tuple[Output, ...] = ()

    @property
    def text(self) -> str:
        """The value as normalised text."""
        return normalise(self.raw_text)

    @property
    def raw_text(self) -> str:
        return self.value if isinstance(self.value, str) else to_json(self.value)

    @property
    def found(self) -> str:
        return f"found {quote(self.value)}"


class Check(Struct, frozen=True, forbid_unknown_fields=True):
    """The base of every check.

    A subclass's fields are its settings, and the first field takes the value written after the check's name.

    Raise `ValueError` in `__post_init__` to refuse settings before any call is made.
    """

    # What the check needs in order to run: only the output, the call's latency or cost, the user's code, or a model.
    # Only "output" checks can run on a golden, as they do under --offline.
    needs: ClassVar[Literal["output", "call", "code", "model"]] = "output"
    # Such a check says that the output changed, not that it is wrong, so it does not stand in the way of approval.
    compares_with_golden: ClassVar[bool] = False

    @classmethod
    def read_value(cls, value: Any) -> dict[str, Any]:
        """Turns the value after the check's name into settings, so `max_words: 60` gives {"words": 60}."""
        main = cls.__struct_fields__[0]
        takes_objects = dict[str, Any] in (kind := get_type_hints(cls)[main], *get_args(kind)) or kind is Any
        return dict(value) if isinstance(value, Mapping) and not takes_objects else {main: value}

    def test(self, subject: Subject) -> str | None:
        """Returns None if the check holds. Otherwise returns text that says what was found."""
        raise NotImplementedError


def quote(value: Any) -> str:
    return f'"{shorten(value)}"' if isinstance(value, str) else shorten(to_json(value))


def quoted_in(found: str) -> tuple[str, ...]:
    """The texts that `quote` put into a finding."""
    return tuple(re.findall(r'(?:^|(?<= ))"(.+?)"(?=$|, | not in | outside )', found))


def refuse_crossed_bounds(least: int | None, most: int | None) -> None:
    if least is not None and most is not None and least > most:
        raise ValueError("`min` is above `max`, so nothing could pass. Swap them")


def out_of_bounds(number: int, least: int | None, most: int | None) -> bool:
    return (least is not None and number < least) or (most is not None and number > most)
