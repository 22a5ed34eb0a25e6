"""The form of an output: what a program that reads it relies on."""

import re
from collections.abc import Iterator, Set

from snapgold.features.family import Change, Family, Features, Place, Side, Told, by_place, listed
from snapgold.features.parts import Parts, place_of
from snapgold.scoring.reasons import FORMS
from snapgold.scoring.shape import is_refusal

_WORDS_OF_A_REFUSAL = 30
_DECLINING = re.compile(
    r"\b(?:(?:i|we) (?:can'?t|cannot|won'?t|will not)(?! (?:help but|wait|believe|thank|agree)\b)"
    r"|(?:i|we)(?:'m| am|'re| are) (?:unable|not (?:able|allowed|permitted|going|comfortable|in a position))"
    r"|(?:i|we)(?:'d| would) (?:rather|prefer) not|(?:i|we)(?:'ll| will)? (?:have|need) to (?:decline|pass)"
    r"|(?:beyond|outside(?: of)?) what (?:i|we))\b",
    re.IGNORECASE,
)
_FIRST_PERSON = frozenset(["i", "we", "i'm", "we're", "i'd", "we'd", "i'll", "we'll"])
_TRAITS = {"cut off": ("now cut off", "no longer cut off")} | {str(trait): words for trait, words in FORMS.items()}
_NOUNS = {"cut off": "a reply that is cut off", "refusal": "a refusal", "json": "JSON", "fence": "a code fence"}
_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_KEYS = ("", "keys")


class Form(Family):
    """A refusal, a cut-off reply, JSON or text, a fence, text around the JSON, and its keys and their types."""

    name = "form"
    nature = "form"
    reads = ("whole",)
    telling = ("swap", "loss", "gain")
    firm = True
    anchors = False

    def read(self, parts: Parts) -> Features:
        shape = parts.shape
        traits = (parts.cut_off, _refuses(parts), shape.is_json, shape.fenced, shape.before, shape.after)
        found: Features = {("", trait): {trait} for trait, has in zip(_TRAITS, traits, strict=True) if has}
        return {**found, **by_place(_keys_and_types(parts))} if parts.trees else found

    def changes(self, before: Side, after: Side) -> list[Change]:
        """In the order of the traits, so that a refusal is told and not the JSON that went with it."""
        ranks = {trait: rank for rank, trait in enumerate(_TRAITS)}
        return sorted(super().changes(before, after), key=lambda change: ranks.get(change.place[1], len(ranks)))

    def moves_of(self, place: Place, went: Set[str], came: Set[str], before: Side, after: Side) -> list[str]:
        if place[0]:
            return ["swap"] if went and came else []
        return [*["loss"] * bool(went), *["gain"] * bool(came)]

    def tell(self, change: Change, before: Side, after: Side) -> Told:
        went, came, (where, trait) = sorted(change.went), sorted(change.came), change.place
        if where:
            return Told(f"{where}: {listed(went)} -> {listed(came)}")
        if change.place != _KEYS:
            return Told(_TRAITS[trait][bool(went)], says_all=trait in ("cut off", "refusal", "json"))
        said = [
            f"{listed(keys)} {'are' if len(keys) > 1 else 'is'} {state}"
            for keys, state in ((went, "missing"), (came, "new"))
            if keys
        ]
        return Told(", and ".join(said), tuple(key.rpartition(".")[2] for key in (*went[:4], *came[:4])))

    def describe(self, place: Place, values: Set[str], parts: Parts) -> str:
        if place == _KEYS:
            return f"the key{'s' * (len(values) > 1)} {', '.join(sorted(values))}"
        return "" if place[0] else _NOUNS.get(place[1], f"{place[1]} the JSON")


def _refuses(parts: Parts) -> bool:
    """Wider than the `refusal` check can afford to be, since here it only counts where no stored sample did so."""
    if parts.fields_only or not parts.text or _FIRST_PERSON.isdisjoint(parts.prose[""].vocabulary):
        return parts.output.refusal and not parts.fields_only
    is_short = parts.length <= _WORDS_OF_A_REFUSAL
    return is_refusal(parts.output) or bool(is_short and _DECLINING.search(parts.text.replace("’", "'")))


def _keys_and_types(parts: Parts) -> Iterator[tuple[Place, str]]:
    leaves = [leaf for leaf in parts.leaves if not leaf.tool]
    for place, location in {leaf.place: leaf.location for leaf in leaves}.items():
        depths = [depth + 1 for depth, step in enumerate(location) if isinstance(step, str)]
        yield from ((_KEYS, place if end == len(location) else place_of("", location[:end])) for end in depths)
    yield from (((leaf.place, "type"), _TYPES[type(leaf.value)]) for leaf in leaves if type(leaf.value) in _TYPES)
