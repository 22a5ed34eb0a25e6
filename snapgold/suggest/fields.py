"""The values that every output has in one place: a JSON path, an extracted field, or the whole text."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from snapgold.checks.base import NoServices
from snapgold.checks.extract import extract
from snapgold.checks.formats import JsonSchema
from snapgold.checks.text import Equals, Min, OneOf
from snapgold.scoring.normalise import normalise
from snapgold.scoring.paths import Location, leaves, spell
from snapgold.suggest.samples import Sample, StoredSamples

_LIMITING_KEYWORDS = {"enum", "const", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}


class Field(NamedTuple):
    # As a check's `field` names it. None for the whole text.
    name: str | None
    # What the prompt would call it.
    word: str
    found: list[tuple[Sample, Any]]
    # Its path goes through a list, so a check gets all of an output's values at once.
    is_many: bool = False

    @property
    def values(self) -> list[Any]:
        return [value for _, value in self.found]

    def check(self, plain: dict[str, Any], as_schema: dict[str, Any]) -> dict[str, Any]:
        named = {"field": self.name} if self.name else {}
        return named | ({"json_schema": {"items": as_schema}} if self.is_many else plain)


def unchecked_fields(stored: StoredSamples) -> Iterator[Field]:
    """Those whose values the suite does not limit yet."""
    extractors = stored.cases[0].setup.options.extract
    extracted_paths = {extractor.json for extractor in extractors.values()}
    whole = Field(None, "", [(sample, normalise(sample.output.text)) for sample in stored.samples])
    own = [field for field in _paths(stored) if field.name not in extracted_paths] if stored.is_json else [whole]
    for field in (*_extracted(stored), *own):
        paths = [extractors[field.name].json] if field.name in extractors else []
        kinds = (Equals, OneOf, Min, JsonSchema) if field.name else (Equals, OneOf, Min)
        if not any(stored.checks_of_every_case(*kinds, field=name) for name in (field.name, *filter(None, paths))):
            yield field


def _extracted(stored: StoredSamples) -> Iterator[Field]:
    schemas = [check.schema for check in stored.checks_of_every_case(JsonSchema)]
    for name, extractor in stored.cases[0].setup.options.extract.items():
        is_shared = all(case.setup.options.extract.get(name) == extractor for case in stored.cases)
        keys = tuple((extractor.json or "").split(".")[1:])
        if extractor.python or extractor.pick == "all" or not is_shared or (keys and _is_limited(schemas, keys)):
            continue
        each = [extract({name: extractor}, sample.output.text, NoServices()) for sample in stored.samples]
        if all(each):
            yield Field(name, name, [(sample, one[name]) for sample, one in zip(stored.samples, each, strict=True)])


def _paths(stored: StoredSamples) -> Iterator[Field]:
    found: dict[Location, list[tuple[Sample, Any]]] = defaultdict(list)
    for sample in stored.samples:
        for location, value in leaves(sample.shape.value):
            found[tuple(0 if isinstance(step, int) else step for step in location)].append((sample, value))
    schemas = [check.schema for check in stored.checks_of_every_case(JsonSchema)]
    for location, pairs in found.items():
        is_many, word = 0 in location, next((step for step in reversed(location) if isinstance(step, str)), "")
        if (is_many or len(pairs) == len(stored.samples)) and not _is_limited(schemas, location):
            yield Field(spell(location, any_index=True), word, pairs, is_many)


def _is_limited(schemas: list[Any], location: Location) -> bool:
    """Whether a schema says which values may stand there. One that refers to another is taken to."""
    schemas = [schema for schema in schemas if isinstance(schema, dict)]
    if any("$ref" in schema for schema in schemas):
        return True
    if not location:
        return any(schema.keys() & _LIMITING_KEYWORDS for schema in schemas)
    step = location[0]
    inner = [schema.get("items") if step == 0 else schema.get("properties", {}).get(step) for schema in schemas]
    return _is_limited(inner, location[1:])
