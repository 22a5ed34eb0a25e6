"""Makes a case of a test's assertion, which no suite file declares."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from snapgold import user_code
from snapgold.engine.calls.models import Models
from snapgold.errors import Place, Problems, SnapgoldError, suggest
from snapgold.providers.values import as_data
from snapgold.records import Fingerprint, Message, Request
from snapgold.run import PYTEST_SUITE
from snapgold.scoring.normalise import unify_line_ends
from snapgold.suites.cases import Case, CaseBuilder
from snapgold.suites.fingerprint import fingerprint
from snapgold.suites.options import Options
from snapgold.suites.project import NO_OPTIONS, Layer, read_layer
from snapgold.suites.readers.text_file import read_text
from snapgold.suites.templates.rendering import Renderer, Template
from snapgold.text import map_strings, well_formed

PROVIDER = "pytest"
# The test's own code makes the request.
_OF_THE_REQUEST = {
    *("system", "system_text", "prompt", "prompt_text", "tools", "output_schema"),
    *("provider", "params", "cache_system", "timeout"),
}
_SETTINGS = set(Options.__struct_fields__) - _OF_THE_REQUEST
_DRAW_AGAIN = ("samples", "passes", "retries")


class _Verbatim(Renderer):
    """Python has its own ways to fill in a check, so braces are text."""

    def render_data(self, value: Any, variables: Mapping[str, Any], place: Place) -> Any:
        return value

    def variables_in(self, value: Any, place: Place) -> set[str]:
        return set()


class AssertionCases:
    def __init__(self, models: Models) -> None:
        self._models, self._project = models, models.project
        self._renderer = _Verbatim(self._project.root, self._project.settings.prompts_dir)
        # Tests repeat their settings and prompts, and reading those is most of an assertion's work.
        self._by_settings: dict[tuple[str, bool], Case] = {}
        self._by_prompt: dict[tuple[str, bool, str], Case] = {}
        for plugin in self._project.settings.plugins:
            user_code.load_module(plugin, self._project.root)

    def build(self, case_id: str, place: Place, given: Mapping[str, Any], can_draw: bool) -> Case:
        """`given` holds a `prompt`, `checks` and settings. `can_draw` says that there is a function to call."""
        settings = {key: value for key, value in given.items() if key != "prompt"}
        if given.get("prompt") is not None:
            if settings.get("capture"):
                raise SnapgoldError("`capture=True` finds the prompt by itself. Leave `prompt` out.")
            settings["capture"] = False
        spelled, prompt = repr(settings), self._prompt_text(given.get("prompt"))
        if (spelled, can_draw) not in self._by_settings:
            self._by_settings[spelled, can_draw] = self._with_settings(settings, place, can_draw)
        if (spelled, can_draw, prompt) not in self._by_prompt:
            self._by_prompt[spelled, can_draw, prompt] = self._with_prompt(self._by_settings[spelled, can_draw], prompt)
        return msgspec.structs.replace(self._by_prompt[spelled, can_draw, prompt], id=case_id, place=place)

    def _with_settings(self, settings: dict[str, Any], place: Place, can_draw: bool) -> Case:
        problems = Problems()
        given = {key: _lists_for_tuples(value) for key, value in settings.items()}
        checks = given.pop("checks", None)
        if unknown := next((key for key in given if key not in _SETTINGS), None):
            raise SnapgoldError(f"unknown setting `{unknown}`. {suggest(unknown, {*_SETTINGS, 'prompt', 'checks'})}")
        own = read_layer(given, place, problems)
        if not can_draw and (key := "capture" if own.values.get("capture") else _needs_draws(own.values)):
            why = "has to run your code itself" if key == "capture" else "needs more than one output"
            raise SnapgoldError(
                f"`{key}={own.values[key]!r}` {why}. "
                "Compare a function, as in: assert (lambda: ask(question)) == golden(...)"
            )
        layers = [self._defaults(own, place, can_draw), own]
        builder = CaseBuilder(self._project, self._renderer, PYTEST_SUITE, place, layers, NO_OPTIONS, checks, problems)
        case = builder.build(place, {"id": "golden", "input": ""})
        problems.raise_any()
        self._models.open_for([case])
        return case

    def _defaults(self, own: Layer, place: Place, can_draw: bool) -> Layer:
        project = self._project.defaults
        values = {key: value for key, value in project.values.items() if key in _SETTINGS}
        if not can_draw or own.values.get("samples") == 1:
            while key := _needs_draws(values):
                del values[key]
        if not can_draw:
            values["samples"] = 1
            values.pop("capture", None)
        values["provider"] = PROVIDER
        return Layer(values, dict.fromkeys(values, place) | project.places)

    def _with_prompt(self, case: Case, prompt: str) -> Case:
        request = Request((Message("user", prompt),))
        hashes = fingerprint(request, case.setup.dependencies)
        parts = {"prompt" if name == "messages" else name: value for name, value in hashes.parts.items()}
        template = Template(prompt, case.place, frozenset(), {})
        return msgspec.structs.replace(
            case,
            setup=replace(case.setup, prompt=template),
            request=request,
            fingerprint=Fingerprint(hashes.prompt_hash, parts),
            vars={},
        )

    def _prompt_text(self, prompt: Any) -> str:
        """Goldens store its hash, so this spelling can never change."""
        if isinstance(prompt, Path):
            prompt = read_text(self._project.root / prompt, self._project.root)
        elif prompt is not None and not isinstance(prompt, str):
            try:
                data = map_strings(as_data(prompt), unify_line_ends)
            except (TypeError, ValueError, RecursionError) as error:
                raise SnapgoldError(f"`prompt` takes text, a Path or JSON-like data: {error}.") from None
            prompt = json.dumps(data, ensure_ascii=False, indent=2, sort_keys=True)
        # A prompt is often read from a file, which editors give a mark and last newlines at will.
        return well_formed(unify_line_ends(prompt).removeprefix("\ufeff").rstrip("\n")) if prompt else ""


def _needs_draws(values: Mapping[str, Any]) -> str | None:
    """The first setting that one output cannot serve."""
    if values.get("tolerance") == "auto":
        return "tolerance"
    plain = Options(samples=1)
    return next((key for key in _DRAW_AGAIN if key in values and values[key] != getattr(plain, key)), None)


def _lists_for_tuples(value: Any) -> Any:
    return map_strings(value, str)
