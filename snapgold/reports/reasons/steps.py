"""The words for the facts about an agent's steps."""

from collections.abc import Sequence
from typing import NamedTuple

from snapgold.scoring.facts.base import Change, Fact, Kind
from snapgold.text import count, shorten, some

_MOST_VALUES = 4
_TIMES = {"1": "once", "2": "twice"}


class Told(NamedTuple):
    """A change as what the stored runs did, what the new ones do instead, and the two in short."""

    was: str
    now: str
    gist: str

    def sentence(self, stored: int, new: int, differing: int) -> str:
        runs = count(stored, "stored run")
        return f"{self.was} in {stored} of {runs}, and {self.now} in {differing} of {count(new, 'new one')}"


def tell_steps(change: Change) -> Told:
    tool, went, came = _named([change.place]), change.went, change.came
    argument = f"`{shorten(change.about[0])}` of {tool}" if change.about else ""
    match change.kind.name:
        case "step tool":
            names = _named(went or came)
            verb = "were" if len(went or came) > 1 else "was"
            if went:
                return Told(f"{names} {verb} called", "left out", f"no longer calls {names}")
            return Told(f"{names} {verb} not called", "called", f"now calls {names}")
        case "call count":
            was, now = _times(went), _times(came)
            return Told(f"{tool} was called {was}", now, f"calls {tool} {now}, not {was}")
        case "call order":
            first, second = _named(went), _named([name for name in change.about if name not in went])
            now = "after it" if came else "with it or after it"
            return Told(f"{first} came before {second}", now, f"{first} no longer comes before {second}")
        case "argument" | "argument range" | "argument word":
            joint = " to " if change.kind.name == "argument range" else ", "
            was, now = (_listed(values, joint) for values in (went, came))
            verb = "had" if change.kind.name == "argument word" else "was"
            return Told(
                f"{argument} {verb} {was}", now or "something else", f"{argument}: {was} -> {now or 'something else'}"
            )
        case "argument key":
            names = _named(went or came)
            if went:
                return Told(f"{tool} was given {names}", "not given it", f"{tool} is no longer given {names}")
            return Told(f"{tool} was not given {names}", "given it", f"{tool} is now given {names}")
        case "loop":
            was = f"no call was made more than {_times([str(max(1, int(went[0])))])}"
            return Told(was, f"the same call of {tool} {_times(came, ' to ')}", f"calls {tool} in a loop")
        case "step count":
            was, now = " to ".join(went), " to ".join(came)
            return Told(f"the number of steps was {was}", now, f"the number of steps went from {was} to {now}")
    return Told("the calls were the very same", "differ", "no longer makes the very same calls")


def cited_in_steps(change: Change) -> tuple[str, ...]:
    """The words to mark in the steps."""
    match change.kind.name:
        case "call count" | "loop":
            return (change.place,)
        case "call order":
            return change.about
        case "step count" | "same calls":
            return ()
    return tuple(shorten(value.strip('"'), 80) for value in (*change.went, *change.came))


def describe_in_steps(kind: Kind, fact: Fact) -> str:
    """One fact, as a thing that a run has: a call of `refund`."""
    tool = _named([fact.place])
    match kind.name:
        case "step tool":
            return f"a call of {_named([fact.value])}"
        case "call count":
            return f"{count(int(fact.value), 'call')} of {tool}"
        case "call order":
            return f"{_named([fact.value])} before {_named([name for name in fact.about if name != fact.value])}"
        case "argument key":
            return f"the argument {_named([fact.value])} of {tool}"
        case "step count":
            return f"{fact.value.replace('..', ' to ')} {'step' if fact.value == '1' else 'steps'}"
    return f"{shorten(fact.value)} in {_named(fact.about)} of {tool}"


def _named(names: Sequence[str]) -> str:
    return _listed([f"`{shorten(name)}`" for name in names])


def _listed(values: Sequence[str], joint: str = ", ") -> str:
    return some([shorten(value, 80) for value in values], _MOST_VALUES, joint)


def _times(numbers: Sequence[str], joint: str = " or ") -> str:
    return _TIMES[numbers[0]] if len(numbers) == 1 and numbers[0] in _TIMES else f"{joint.join(numbers)} times"
