"""Checks on the format of an output: JSON, a JSON Schema, and code fences."""

from typing import Any

from snapgold.checks.base import Check, Subject, Whole, out_of_bounds, quote, refuse_crossed_bounds
from snapgold.checks.json_objects import objects_in
from snapgold.checks.schemas import schema_errors, validator
from snapgold.reading.code import fenced_blocks
from snapgold.scoring.shape import parse_json, shape_of
from snapgold.text import count


class Json(Check, frozen=True):
    expected: bool

    def test(self, subject: Subject) -> str | None:
        try:
            parse_json(subject.text)
        except ValueError as error:
            shape = shape_of(subject.text)
            if not self.expected:
                return None
            if shape.is_json:
                return "the JSON is in a code fence" if shape.fenced else "there is text around the JSON"
            return f"{subject.found}, which is not JSON ({error})"
        return None if self.expected else "found JSON"


class JsonSchema(Check, frozen=True):
    schema: dict[str, Any]
    bare: bool = False

    def __post_init__(self) -> None:
        validator(self.schema)

    def test(self, subject: Subject) -> str | None:
        if self.bare and (found := Json(True).test(subject)):
            return found
        value = subject.value
        if value is subject.reply.output.text:
            try:
                value = parse_json(value)
            except ValueError:
                if not (shape := shape_of(value)).is_json:
                    return f"{subject.found}, which is not JSON"
                value = shape.value
        elif isinstance(value, str) and self.schema.get("type") in ("object", "array"):
            value = shape.value if (shape := shape_of(value)).is_json else value
        return schema_errors(self.schema, value)


class ContainsJson(Check, frozen=True):
    """Looks for a JSON object anywhere in the text. Give true, false, or a schema that one object must meet."""

    schema: bool | dict[str, Any]

    def __post_init__(self) -> None:
        if isinstance(self.schema, dict):
            validator(self.schema)

    def test(self, subject: Subject) -> str | None:
        objects = objects_in(subject.raw_text)
        if self.schema is False:
            return f"found {quote(objects[0])}" if objects else None
        if not objects:
            return f"no JSON object in {quote(subject.value)}"
        if self.schema is True:
            return None
        errors = [schema_errors(self.schema, each) for each in objects]
        return errors[0] if all(errors) else None


class FencedBlocks(Check, frozen=True):
    """Checks the Markdown code blocks. At least one is required, unless you give a `count`, `min` or `max`."""

    language: str | None = None
    count: Whole | None = None
    min: Whole | None = None
    max: Whole | None = None
    prose: bool = True

    @classmethod
    def read_value(cls, value: Any) -> dict[str, Any]:
        if isinstance(value, bool):
            return {} if value else {"count": 0}
        if isinstance(value, int) or (isinstance(value, str) and value.isdecimal()):
            return {"count": value}
        return super().read_value(value)

    def __post_init__(self) -> None:
        if self.count is not None and (self.min, self.max) != (None, None):
            raise ValueError("give a `count`, or `min` and `max`, but not both")
        refuse_crossed_bounds(self.min, self.max)

    def test(self, subject: Subject) -> str | None:
        text = subject.text
        blocks = fenced_blocks(text)
        least, most = (self.min, self.max) if self.count is None else (self.count, self.count)
        found = []
        if out_of_bounds(len(blocks), 1 if least is None and most is None else least, most):
            found.append(f"found {count(len(blocks), 'block')}")
        if self.language and (others := {block.language or "none" for block in blocks} - {self.language.lower()}):
            found.append(f"found the language {', '.join(sorted(others))}")
        edges = [0, *(edge for block in blocks for edge in (block.start, block.end)), len(text)]
        outside = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()
        if outside and not self.prose:
            found.append(f"found {quote(outside)} outside the blocks")
        return "; ".join(found) or None
