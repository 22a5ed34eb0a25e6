"""What `capture` and `--model` make of a suite's provider."""

from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from snapgold.engine.options import RunOptions
from snapgold.engine.planned import Capture
from snapgold.errors import Place, PlacedError, SnapgoldError
from snapgold.providers.registry import read_spec, with_model
from snapgold.suites.project import Project
from snapgold.suites.setup import Setup


def how_to_ask(project: Project, setup: Setup, options: RunOptions, runs_code: bool) -> tuple[Setup, Capture | None]:
    """The setup with the provider that is to be asked, and how that is watched, if it is."""
    if runs_code and is_endpoint(setup.source.provider, project):
        if options.model or setup.tool_results:
            place = Place("--model") if options.model else setup.places["tool_results"]
            raise PlacedError(place, "an endpoint chooses its own model, and runs its own tools. Leave this out.")
        return replace(setup, options=structs.replace(setup.options, capture=False), answers_only=True), None
    if setup.options.capture and runs_code:
        if setup.tool_results:
            message = "under `capture` your code runs the tools itself. Remove `tool_results` or `capture`."
            raise PlacedError(setup.places["capture"], message)
        return setup, Capture(options.model)
    if _captures_in_vain(project, setup):
        raise PlacedError(
            setup.places["capture"],
            f"`capture` watches your own code, and `{setup.source.provider}` runs none. "
            "Use a `python:` or `exec:` provider, or remove `capture`.",
        )
    if options.model is None:
        return setup, None
    if runs_code or not read_spec(setup.source.provider, project).kind.live:
        advice = "Set `capture: true` to replace the one that your code asks." if runs_code else "Use --provider."
        raise PlacedError(Place("--model"), f"`{setup.source.provider}` names no model. {advice}")
    source = structs.replace(setup.source, provider=with_model(setup.source.provider, options.model, project))
    return replace(setup, source=source), None


def is_endpoint(provider: str, project: Project) -> bool:
    with suppress(SnapgoldError):
        return read_spec(provider, project).kind.is_endpoint
    # Offline, a plugin's provider is unknown.
    return False


def _captures_in_vain(project: Project, setup: Setup) -> bool:
    """It is no mistake as a default for all suites, beside a recording, or where a flag names the provider."""
    if not setup.options.capture or setup.places["capture"] == project.defaults.places.get("capture"):
        return False
    kind = read_spec(setup.source.provider, project).kind
    return kind.live and not setup.places["provider"].file.startswith("--")
