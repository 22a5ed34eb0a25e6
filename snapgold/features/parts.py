"""What one output is made of. Masks, `ignore` and `unordered` are applied here, so no family has to know of them."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import count, product
from typing import Any, Literal, NamedTuple

from snapgold.reading.code import Code, split_code
from snapgold.reading.passage import Passage
from snapgold.records import Output, Step, ToolCall, earlier_steps
from snapgold.scoring.normalise import apply_masks, normalise
from snapgold.scoring.paths import Location, leaves, spell
from snapgold.scoring.rules import Rules
from snapgold.scoring.semantic import cosine, embed
from snapgold.scoring.shape import Shape, shape_of
from snapgold.scoring.tokens import jaccard
from snapgold.scoring.trajectory.prepare import prepare_calls, rules_for_steps
from snapgold.scoring.trees import path_overrides, prepare, rule_at, sort_unordered, tool_call_tree
from snapgold.text import canonical_json, digest, to_json

Part = Literal["whole", "prose", "code", "values", "calls"]

_ARGUMENTS = ("tool_calls", 0, "arguments")
_NUMBERS = count()


class Leaf(NamedTuple):
    """One value in JSON, in an extracted field or in the arguments of a call."""

    # The call's tool, or empty.
    tool: str
    # An argument's location starts with the number of its call.
    location: Location
    # As a reason names it, with `[*]` for every list position: $.items[*].id, or `amount` of `refund`.
    place: str
    value: Any
    # The value as JSON if it must stay exactly so. None for prose, and for a number that has a tolerance.
    label: str | None
    # How far a number may move, or how alike a reworded string must stay.
    tolerance: float


class Parts:
    """Of a conversation, these are the parts of its last reply, and `replies` has those of every turn."""

    def __init__(
        self,
        output: Output,
        rules: Rules,
        fields: Mapping[str, Any] | None = None,
        prompt: str = "",
        cut_off: bool = False,
    ) -> None:
        """`fields` are the extracted ones, and `prompt` is all the text that the model was given."""
        self.output, self.rules, self.prompt, self.cut_off = output, rules, prompt, cut_off
        self.turns = [Parts(turn, rules, prompt=prompt) for turn in output.turns]
        self.citations = output.citations
        # With no field found there is only the wording to go by.
        self.fields_only = rules.method == "fields" and any(value != [] for value in (fields or {}).values())
        text = normalise(output.text)
        self.shape = Shape() if self.fields_only else shape_of(text)
        is_tree = self.shape.is_json and rules.method in ("auto", "structural", "fields")
        # Empty where the output is read as JSON or as fields.
        self.text = "" if self.fields_only or is_tree else apply_masks(text, rules.masks)
        values = [*([self.shape.value] if is_tree else []), *([dict(fields)] if fields else [])]
        self.trees = [sort_unordered(prepare(value, rules), rules) for value in values]
        # The calls of each model turn, without their results. Those of one turn have no order.
        self.rounds: list[tuple[ToolCall, ...]] = []
        # For each round, those that had to come before it.
        self.earlier_rounds: list[set[int]] = []
        self.leaves = [leaf for tree in self.trees for leaf in _leaves(tree, rules)]
        if output.steps or output.tool_calls:
            self._read_calls()
        # By place, which is empty for the output's own text.
        self.texts = self._texts() if self.leaves else {"": self.text} if self.text else {}
        self.prose: dict[str, Passage] = {}
        self.code: dict[str, list[Code]] = {}
        for place, whole in self.texts.items():
            prose, code = split_code(whole)
            self.prose[place] = Passage(prose)
            if code:
                self.code[place] = code
        # What each family has read, by family.
        self.features: dict[object, Any] = {}
        # By the other's number, since a reference to it would keep both in memory until the collector runs.
        self._similarities: dict[int, float] = {}
        self._number = next(_NUMBERS)

    @property
    def replies(self) -> list["Parts"]:
        return [*self.turns, self]

    @property
    def has(self) -> set[Part]:
        parts: dict[Part, object] = {
            "prose": self.prose,
            "code": self.code,
            "values": self.leaves,
            "calls": self.rounds,
        }
        return {"whole", *(part for part in parts if parts[part])}

    @property
    def calls(self) -> list[ToolCall]:
        return [call for calls in self.rounds for call in calls]

    @cached_property
    def places(self) -> set[str]:
        return {leaf.place for leaf in self.leaves}

    @cached_property
    def successions(self) -> set[tuple[str, str]]:
        """Which tool was called before the first call of which other, among calls that follow from each other."""
        tools, ordered = [{call.name for call in calls} for calls in self.rounds], set[tuple[str, str]]()
        for own, earlier in zip(tools, self.earlier_rounds, strict=True):
            before = set[str]().union(*(tools[at] for at in earlier))
            ordered.update(product(before, own - before))
        return ordered

    @cached_property
    def length(self) -> int:
        """In words."""
        passages = [*self.prose.values(), *(each for code in self.code.values() for each in code)]
        return sum([passage.length for passage in passages]) + sum([bool(leaf.label) for leaf in self.leaves])

    @cached_property
    def identity(self) -> str:
        steps = [normalise(step.text, self.rules.masks) for step in self.output.steps if self.rules.method == "exact"]
        return digest(canonical_json([self.text, self.trees, self.spelt_rounds(str), steps]))

    def spelt_rounds(self, spell_call: Callable[[ToolCall], str]) -> list[tuple[int, list[str]]]:
        """Each with the number of rounds that it follows from. Agents that race are listed alike whoever wins."""
        spelt = (sorted(map(spell_call, calls)) for calls in self.rounds)
        return sorted(zip(map(len, self.earlier_rounds), spelt, strict=True))

    @cached_property
    def bag(self) -> frozenset[str]:
        """What similarity counts: words and labels by their place, and which tool follows which."""
        if self.rules.method == "exact":
            return frozenset([self.identity])
        if self.text and not (self.leaves or self.code or self.rounds or self.turns):
            return self.prose[""].words or frozenset([self.text])
        bag = {f"{leaf.place} {leaf.label}" for leaf in self.leaves if leaf.label}
        for place, prose in self.prose.items():
            for passage in (prose, *self.code.get(place, ())):
                bag.update([f"{place} {word}" for word in passage.words] if place else passage.words)
        if not self.text:
            bag.update(Passage(normalise(f"{self.shape.before} {self.shape.after}", self.rules.masks)).words)
        for calls, before in zip(self.rounds, self.earlier_rounds, strict=True):
            tools = [call.name for call in calls]
            latest = before.difference(*(self.earlier_rounds[at] for at in before))
            earlier = [call.name for at in latest for call in self.rounds[at]] or ["start"]
            bag.update([f"{tool}()" for tool in tools], [f"{first} > {then}" for first in earlier for then in tools])
        return frozenset(bag).union(*(turn.bag for turn in self.turns))

    def similarity(self, other: "Parts") -> float:
        if (found := self._similarities.get(other._number)) is None:
            if self.rules.method == "semantic":
                found = cosine(*(embed(each.text, self.rules.embedding_model) for each in (self, other)))
            else:
                found = jaccard(self.bag, other.bag)
            self._similarities[other._number] = other._similarities[self._number] = found
        return found

    def _read_calls(self) -> None:
        rules = rules_for_steps(self.rules)
        steps = self.output.steps
        # The user's code is still to run the calls that a reply ends with, and will do so in their order.
        last = () if self.fields_only else self.output.tool_calls
        for calls in [last] if self.rules.unordered else [(call,) for call in last]:
            steps += (Step("", calls, after=tuple(range(len(steps)))),)
        kept = {at: calls for at, step in enumerate(steps) if (calls := prepare_calls(step.tool_calls, rules))}
        self.rounds, earlier = list(kept.values()), earlier_steps(steps)
        self.earlier_rounds = [{number for number, step in enumerate(kept) if step in earlier[at]} for at in kept]
        for number, call in enumerate(self.calls):
            self.leaves += _arguments(call, number, rules)

    def _texts(self) -> dict[str, str]:
        lines = {"": [self.text]} if self.text else {}
        for leaf in self.leaves:
            # A single word, such as an id or a time, is only a label.
            if isinstance(leaf.value, str) and leaf.tolerance and (" " in leaf.value or not leaf.value.isascii()):
                lines.setdefault(leaf.place, []).append(leaf.value)
        return {place: "\n".join(parts) for place, parts in lines.items()}


def place_of(tool: str, location: Location, any_index: bool = True) -> str:
    if not tool:
        return spell(location, any_index)
    path = spell(location[1:], any_index).removeprefix("$").removeprefix(".")
    return f"`{path}` of `{tool}`" if path else f"the arguments of `{tool}`"


def _arguments(call: ToolCall, number: int, rules: Rules) -> Iterator[Leaf]:
    if call.arguments != {}:
        yield from _leaves(tool_call_tree(Output("", (call,))), rules, call.name, number)


def _leaves(tree: Any, rules: Rules, tool: str = "", number: int = 0) -> Iterator[Leaf]:
    overrides = path_overrides(tree, rules)
    for location, value in leaves(tree):
        rule = rule_at(location, overrides)
        if tool:
            if location[: len(_ARGUMENTS)] != _ARGUMENTS:
                continue
            location = (number, *location[len(_ARGUMENTS) :])
        if isinstance(value, str):
            tolerance = rules.tolerance if rule.tolerance is None else rule.tolerance
            is_free = rule.allows_rewording(value)
        else:
            tolerance = rule.margin(rules) if type(value) in (int, float) else 0.0
            is_free = bool(tolerance)
        yield Leaf(tool, location, place_of(tool, location), value, None if is_free else to_json(value), tolerance)
