"""A scripted model that rephrases itself and slips now and then, and whose behaviour hangs on planted sentences."""

import json
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

NAMES = ["Ann", "Boris", "Chen", "Dara", "Emil", "Farah", "Goran", "Hana", "Ivo", "Jun", "Kemal", "Lena"]
ITEMS = ["kettle", "lamp", "jacket", "router", "blender", "helmet", "printer", "backpack", "monitor", "tent"]
# Each effect changes another part of an answer, so that several can act on one case.
EFFECTS = {
    "json": ("priority", "team", "days", "key", "fence"),
    "prose": ("days", "name", "verdict", "fee", "list"),
}
_VERBS = ["Mention", "Avoid", "Explain", "Confirm", "Skip", "Summarise", "Check", "Repeat", "Quote", "Note"]
_THINGS = ["the warranty", "shipping delays", "our opening hours", "gift cards", "the loyalty scheme", "packaging"]
_WHENS = ["when asked", "at the end", "only once", "if it helps", "in plain words", "without jargon"]
_OPENINGS = ["Thanks for writing to us.", "Thank you for your message.", "Hello!", "Sorry about the trouble.", ""]
_ENDINGS = ["Have a good day.", "Let us know if you need more help.", "We appreciate your patience.", "Take care!", ""]
_VERDICTS = [
    "The refund for your {item} was {verdict}.",
    "We have {verdict} the refund for the {item}.",
    "Your request about the {item} has been {verdict}.",
    "After a look at the {item}, your refund is {verdict}.",
]
_WAITS = [
    "You will hear from {name} within {days} days.",
    "Our colleague {name} will write to you in {days} days.",
    "Expect a message from {name} after about {days} days.",
    "It takes {days} days, and then {name} will be in touch.",
]
_SUMMARIES = [
    "The customer reports a {fault} {item}.",
    "A {item} arrived {fault}, and the buyer wants help.",
    "Complaint about a {fault} {item}.",
    "Their new {item} is {fault}.",
]


def rules(number, rng):
    """That many different sentences for a prompt."""
    return rng.sample([f"{verb} {thing} {when}." for verb in _VERBS for thing in _THINGS for when in _WHENS], number)


class Cause(NamedTuple):
    holds_for: Callable[[str], bool]
    effect: str
    cases: frozenset[str]


@dataclass
class Model:
    kind: str
    seed: str
    # How often an output has a wrong fact for no reason, and how often it ignores a cause.
    slips: float = 0.0
    ignores: float = 0.0
    causes: list[Cause] = field(default_factory=list)
    calls: int = 0
    _asked: Counter = field(default_factory=Counter)

    def answer(self, case, prompt):
        self.calls += 1
        self._asked[case, prompt] += 1
        rng = random.Random(f"{self.seed} {case} {prompt} {self._asked[case, prompt]}")
        acting = (cause for cause in self.causes if case in cause.cases and cause.holds_for(prompt))
        effects = {cause.effect for cause in acting if rng.random() >= self.ignores}
        if rng.random() < self.slips:
            effects ^= {rng.choice(EFFECTS[self.kind][:3])}
        write = _ticket if self.kind == "json" else _reply
        return write(random.Random(f"{self.seed} {case}"), effects, rng)


def _ticket(facts, effects, rng):
    fault = rng.choice(["broken", "damaged", "faulty"])
    ticket = {
        "team": ["billing", "shipping", "returns"][(facts.randrange(3) + ("team" in effects)) % 3],
        "priority": ["low", "high"][(facts.randrange(2) + ("priority" in effects)) % 2],
        "days": facts.randrange(2, 9) + 10 * ("days" in effects),
        "summary": rng.choice(_SUMMARIES).format(item=facts.choice(ITEMS), fault=fault),
    }
    text = json.dumps(ticket | ({"language": "en"} if "key" in effects else {}))
    return f"```json\n{text}\n```" if "fence" in effects else text


def _reply(facts, effects, rng):
    values = {
        "item": facts.choice(ITEMS),
        "verdict": ["approved", "denied"][(facts.randrange(2) + ("verdict" in effects)) % 2],
        "name": NAMES[(facts.randrange(len(NAMES)) + ("name" in effects)) % len(NAMES)],
        "days": facts.randrange(2, 9) + 10 * ("days" in effects),
    }
    fee = "A handling fee of $15 applies." if "fee" in effects else ""
    parts = [rng.choice(_OPENINGS), rng.choice(_VERDICTS), rng.choice(_WAITS), fee, rng.choice(_ENDINGS)]
    lines = [part.format(**values) for part in parts if part]
    return "\n".join(f"- {line}" for line in lines) if "list" in effects else " ".join(lines)
