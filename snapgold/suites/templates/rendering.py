"""Renders Jinja templates. A missing variable is an error, and a variable's value is never read as a template."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import minijinja

from snapgold import limits
from snapgold.errors import Place, PlacedError, SnapgoldError, suggest
from snapgold.scoring.shape import too_deep
from snapgold.suites.readers.text_file import inside, read_text, shown
from snapgold.suites.templates.tags import COMMENT_START, has_placeholder, includes_in, made_strict
from snapgold.suites.templates.values import FILTERS, finalize, for_template

_LONE_NAME = re.compile(r"{{\s*(\w+)\s*}}")
_UNDEFINED = re.compile(r"`(.+)` is undefined")
# How MiniJinja reports an error inside an included file.
_INNER_ERROR = re.compile(r"^caused by: (.*) \(in (.+):(\d+)\)$", re.MULTILINE)


class Template(NamedTuple):
    source: str
    # The file and line at which the template starts.
    place: Place
    variables: frozenset[str]
    # The text of the files that it includes, by name.
    includes: dict[str, str]
    # The rendered text, if the template uses no variables.
    constant: str | None = None


class MissingVariable(PlacedError):
    def __init__(self, place: Place, name: str, hint: str) -> None:
        super().__init__(place, f"`{name}` is not defined. {hint}")
        self.name = name


class Renderer:
    def __init__(self, root: Path, prompts_dir: str, included: Mapping[str, str] | None = None) -> None:
        """`included` gives texts that take the place of the files of those names."""
        self._included = included or {}
        self._root = root
        self._prompts_dir = prompts_dir
        self._templates: dict[str, Template] = {}
        # For each template's source, the name under which MiniJinja keeps the compiled template.
        self._names: dict[str, str] = {}
        self._past_a_limit: dict[str, PlacedError] = {}
        self._environment = minijinja.Environment(
            loader=self._load,
            undefined_behavior="strict",
            keep_trailing_newline=True,
            auto_escape_callback=lambda name: False,
            fuel=limits.TEMPLATE_STEPS,
            finalizer=finalize,
            comment_start_string=COMMENT_START,
            filters=FILTERS,
        )

    def from_file(self, name: str) -> Template:
        path = inside(self._root, name)
        if not os.path.exists(path) and (meant := self._included_file(name)):
            raise SnapgoldError(f"there is no file {name}. Did you mean {shown(meant, self._root)}?")
        return self.from_text(self._read(path), Place(shown(path, self._root), 1))

    def from_text(self, source: str, place: Place) -> Template:
        template = self._templates.get(source)
        if template is None:
            includes: dict[str, str] = {}
            template = Template(source, place, self._compile(source, place, includes), includes)
            if not template.variables:
                template = template._replace(constant=self.render(template, {}))
            self._templates[source] = template
        return template if template.place == place else template._replace(place=place)

    def render(self, template: Template, variables: Mapping[str, Any]) -> str:
        if template.constant is not None:
            return template.constant
        if template.source == "{{ input }}" and isinstance(text := variables.get("input"), str):
            return text
        # A template that has hit a limit fails at once from then on. Otherwise every case would spend the time to reach
        # that limit again.
        if template.source in self._past_a_limit:
            raise self._past_a_limit[template.source].with_traceback(None)
        values = {name: value if type(value) is str else for_template(value) for name, value in variables.items()}
        try:
            text = self._environment.render_template(self._names[template.source], **values)
        except minijinja.TemplateError as error:
            raise self._explain(error, template, variables) from None
        except SnapgoldError as error:
            raise error if isinstance(error, PlacedError) else PlacedError(template.place, str(error)) from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise PlacedError(template.place, f"template error: {error}.") from None
        if len(text) > limits.RENDERED_CHARACTERS:
            limit = f"rendered size limit of {limits.RENDERED_CHARACTERS:,} characters. Send less text."
            raise self._past(limit, template, template.place)
        return text

    def mistakes(self, template: Template, variables: Mapping[str, Any], first: PlacedError) -> list[PlacedError]:
        """Returns the error `first`, and one for each further missing variable.

        Rendering stops at the first missing variable, so the others are found by filling it in and trying again.
        """
        found, error = [first], first
        stand_ins: dict[str, str] = {}
        while isinstance(error, MissingVariable) and error.name in template.variables - stand_ins.keys():
            stand_ins[error.name] = ""
            try:
                self.render(template, {**variables, **stand_ins})
                break
            except PlacedError as hidden:
                error = hidden
                if isinstance(error, MissingVariable) and error.name in template.variables - stand_ins.keys():
                    found.append(missing_variable(error.place, error.name, variables))
        return found

    def render_data(self, value: Any, variables: Mapping[str, Any], place: Place) -> Any:
        """Fills the placeholders in a check or a turn. A lone `{{ name }}` keeps the type of its value."""
        if isinstance(value, dict):
            return {key: self.render_data(item, variables, place) for key, item in value.items()}
        if isinstance(value, list):
            return [self.render_data(item, variables, place) for item in value]
        if not has_placeholder(value):
            return value
        if (lone := _LONE_NAME.fullmatch(value)) and lone[1] in variables:
            return variables[lone[1]]
        return self.render(self.from_text(value, place), variables)

    def variables_in(self, value: Any, place: Place) -> set[str]:
        if isinstance(value, str):
            return set(self.from_text(value, place).variables) if has_placeholder(value) else set()
        children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return {name for child in children for name in self.variables_in(child, place)}

    def _read(self, path: Path) -> str:
        # Drop blank lines at the end. Editors add and remove them, and that must not change the prompt hash.
        text = read_text(path, self._root)
        end = text.find("\n", len(text.rstrip()))
        return text if end < 0 else text[:end]

    def _included_file(self, name: str) -> Path | None:
        paths = (inside(self._root, each) for each in (f"{self._prompts_dir}/{name}", name))
        return next((path for path in paths if os.path.isfile(path)), None)

    def file_of(self, include: str) -> str:
        """From the project's root. For a file that is gone, where it would be."""
        path = self._included_file(include)
        return shown(path, self._root) if path else f"{self._prompts_dir}/{include}"

    def _load(self, name: str) -> str | None:
        if name in self._included:
            return made_strict(self._included[name])
        path = self._included_file(name)
        return made_strict(self._read(path)) if path else None

    def _compile(self, source: str, place: Place, includes: dict[str, str], depth: int = 0) -> frozenset[str]:
        """Returns the variables of `source` and of the files that it includes, which are added to `includes`."""
        if depth > limits.NESTING:
            raise too_deep()
        try:
            # Compile the original before the strict version, so that a syntax error refers to what the user wrote.
            self._environment.add_template("\0", source)
            self._environment.add_template(self._names.setdefault(source, f"\0{len(self._names)}"), made_strict(source))
        except minijinja.TemplateError as error:
            hint = "To send {{ or {% as text, wrap it in {% raw %} and {% endraw %}."
            if error.detail == "unexpected character":
                hint = f"Type plain spaces and straight quotes inside a tag. {hint}"
            raise PlacedError(_line_of(error, place), f"template error: {error.detail}. {hint}") from None
        names = set(self._environment.undeclared_variables_in_str(source))
        for include in includes_in(source):
            if not include.literal:
                names |= self._environment.undeclared_variables_in_str(f"{{{{ {include.target} }}}}")
            elif include.target in self._included.keys() - includes.keys():
                text = includes[include.target] = self._included[include.target]
                names |= self._compile(text, Place(self.file_of(include.target), 1), includes, depth + 1)
            elif include.target not in includes:
                try:
                    path = self._included_file(include.target)
                    if path is None and include.optional:
                        continue
                    path = path or inside(self._root, f"{self._prompts_dir}/{include.target}")
                    text = includes[include.target] = self._read(path)
                except SnapgoldError as error:
                    here = PlacedError(Place(place.file, place.line + include.lines_above), str(error))
                    raise error if isinstance(error, PlacedError) else here from None
                names |= self._compile(text, Place(shown(path, self._root), 1), includes, depth + 1)
        return frozenset(names)

    def _past(self, limit: str, template: Template, place: Place) -> PlacedError:
        return self._past_a_limit.setdefault(template.source, PlacedError(place, f"this is past the {limit}"))

    def _explain(self, error: minijinja.TemplateError, template: Template, variables: Mapping[str, Any]) -> PlacedError:
        place, detail = _line_of(error, template.place), error.detail or error.kind or ""
        if error.kind == "BadInclude" and (causes := _INNER_ERROR.findall(str(error))):
            detail, name, line = causes[-1]
            if path := self._included_file(name):
                place = Place(shown(path, self._root), int(line))
        if error.kind == "OutOfFuel" or "out of fuel" in detail:
            limit = f"template work limit of {limits.TEMPLATE_STEPS:,} steps. Simplify its loops."
            return self._past(limit, template, place)
        if undefined := _UNDEFINED.search(detail):
            return missing_variable(place, undefined[1], variables)
        missing = sorted(template.variables.difference(variables))
        if missing and ("undefined" in detail.lower() or "name was not a string" in detail):
            return missing_variable(place, missing[0], variables)
        return PlacedError(place, f"template error: {detail}.")


def missing_variable(place: Place, name: str, variables: Mapping[str, Any]) -> MissingVariable:
    """The error for a missing variable, with a hint. For `order.totl`, the hint suggests a key of `order`."""
    known: Any = variables
    for step in name.split("."):
        if not isinstance(known, Mapping) or step not in known:
            break
        known = known[step]
    keys = known.keys() - ({"id"} if known is variables else set()) if isinstance(known, Mapping) else set()
    # A template writes the column `Due Date` as due_date.
    choices = {key if key.isidentifier() else re.sub(r"[\s-]+", "_", key.lower()) for key in keys}
    if step in choices:
        return MissingVariable(place, name, "Spell the case's variable the same way.")
    return MissingVariable(place, name, suggest(step, choices) if choices else "Add it to the case.")


def _line_of(error: minijinja.TemplateError, start: Place) -> Place:
    return Place(start.file, start.line + (error.line or 1) - 1)
