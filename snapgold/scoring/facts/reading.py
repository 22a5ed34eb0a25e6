"""One output, taken apart once for all the kinds of fact."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from snapgold.records import Output
from snapgold.run import Profile
from snapgold.scoring.facts.passage import NO_PASSAGE, Passage
from snapgold.scoring.normalise import apply_masks, normalise
from snapgold.scoring.paths import Location, leaves, spell
from snapgold.scoring.rules import PathRule, Rules
from snapgold.scoring.semantic import cosine, embed
from snapgold.scoring.shape import Shape, shape_of
from snapgold.scoring.tokens import jaccard, tokens
from snapgold.scoring.trajectory.reading import Trajectory
from snapgold.scoring.trees import path_overrides, prepare, rule_at, sort_unordered, tool_call_tree
from snapgold.text import canonical_json, digest, to_json

Part = Literal["whole", "values", "steps"]


class Leaf(NamedTuple):
    location: Location
    # With `[*]` for every list position.
    path: str
    value: Any
    rule: PathRule
    # The value as JSON if it must stay exactly so. None for prose, and for a number that has a tolerance.
    label: str | None


class Reading:
    """Masks, `ignore` and `unordered` are applied here, so no kind has to know of them."""

    def __init__(self, output: Output, rules: Rules, fields: Mapping[str, Any] | None = None, prompt: str = "") -> None:
        """`fields` are the extracted ones, and `prompt` is all the text that the model was given."""
        self.output, self.rules, self.prompt = output, rules, prompt
        # With no field found there is only the wording to go by.
        self.fields_only = rules.method == "fields" and any(value != [] for value in (fields or {}).values())
        text = normalise(output.text)
        self.shape = Shape() if self.fields_only else shape_of(text)
        is_tree = self.shape.is_json and rules.method in ("auto", "structural", "fields")
        # The output as text, unless it is read as JSON or as fields.
        self.text = None if self.fields_only or is_tree else apply_masks(text, rules.masks)

        values = [self.shape.value] if is_tree else []
        values += [tool_call_tree(output)] if output.tool_calls and not self.fields_only else []
        values += [dict(fields)] if fields else []
        self.trees = [sort_unordered(prepare(value, rules), rules) for value in values]
        self.leaves = [leaf for tree in self.trees for leaf in self._leaves_of(tree)]
        self.profile = self._profile()
        # What each kind of fact has worked out about this output, by kind.
        self.known: dict[object, Any] = {}
        self._similarities: dict[Reading, float] = {}

    @cached_property
    def trajectory(self) -> Trajectory:
        return Trajectory(self.output.steps, self.rules)

    @cached_property
    def parts(self) -> set[Part]:
        has: dict[Part, object] = {"whole": True, "values": self.leaves, "steps": self.output.steps}
        return {part for part in has if has[part]}

    @cached_property
    def texts(self) -> dict[str, str]:
        """By place: the output's text, and the strings at each JSON path."""
        lines: dict[str, list[str]] = {} if self.text is None else {"": [self.text]}
        for leaf in self.leaves:
            if isinstance(leaf.value, str) and leaf.rule.tolerance != 0:
                lines.setdefault(leaf.path, []).append(leaf.value)
        return {place: "\n".join(parts) for place, parts in lines.items()}

    @cached_property
    def passages(self) -> dict[str, Passage]:
        return {place: Passage(text) for place, text in self.texts.items()}

    @cached_property
    def prose(self) -> str:
        """All the text that may be reworded."""
        strings = [leaf.value for leaf in self.leaves if leaf.label is None and isinstance(leaf.value, str)]
        return self.text or "\n".join(strings)

    @cached_property
    def identity(self) -> str:
        return digest(canonical_json([self.text, self.trees]))

    def similarity(self, other: "Reading") -> float:
        if other is self:
            return 1.0
        if other not in self._similarities:
            self._similarities[other] = other._similarities[self] = similarity(self.profile, other.profile)
        return self._similarities[other]

    def _leaves_of(self, tree: Any) -> Iterator[Leaf]:
        overrides = path_overrides(tree, self.rules)
        for location, value in leaves(tree):
            rule = rule_at(location, overrides)
            if isinstance(value, str):
                is_label = not rule.allows_rewording(value)
            else:
                is_label = type(value) not in (int, float) or not rule.margin(self.rules)
            yield Leaf(location, place_of(location), value, rule, to_json(value) if is_label else None)

    def _profile(self) -> Profile:
        rules, shape = self.rules, self.shape
        passage = NO_PASSAGE if self.text is None else self.passages[""]
        features: set[str] = set()
        length = passage.length
        if self.text is None:
            features.update(tokens(normalise(f"{shape.before} {shape.after}", rules.masks)))
        elif not length:
            features.add(self.text)
        for leaf in self.leaves:
            words = tokens(leaf.value) if isinstance(leaf.value, str) else []
            features.update([f"{leaf.path} {word}" for word in words or [canonical_json(leaf.value)]])
            length += len(words)
        embedding = embed(self.text or "", rules.embedding_model) if rules.method == "semantic" else ()
        of_steps = self.trajectory.features if self.output.steps else frozenset()
        if rules.method == "exact":
            return Profile(of_steps | {self.identity}, length)
        # Plain text shares its set with its passage, which saves much memory in a large run.
        return Profile(
            passage.tokens.union(features, of_steps) if features or of_steps else passage.tokens, length, embedding
        )


def place_of(location: Location, any_index: bool = True) -> str:
    return spell(location, any_index).removeprefix("$.")


def similarity(first: Profile, second: Profile) -> float:
    if first.embedding and second.embedding:
        return cosine(first.embedding, second.embedding)
    return jaccard(first.features, second.features)
