"""The warning for a model that its vendor is about to shut down."""

from collections.abc import Iterator, Sequence
from datetime import date

from snapgold.engine.calls.models import Models
from snapgold.engine.plan import judges_of
from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.providers.retirement import retirement_of
from snapgold.run import CaseResult, Run

_OWN_APIS = ("anthropic", "openai", "openai-responses", "gemini")


def retirement_warnings(run: Run, cases: Sequence[PlannedCase], models: Models) -> list[str]:
    """A warning's words do not depend on the day until the model is gone, so that an issue need not be told twice."""
    today, warnings = date.fromisoformat(run.started[:10]), []
    for model in sorted({model for each in zip(cases, run.cases, strict=True) for model in _asked(*each, models)}):
        if found := retirement_of(model, today):
            verb = "retires" if today < found.day else "retired"
            warnings.append(
                f"{found.vendor} {verb} {model} on {found.day}. To find a model that behaves like it, "
                "run: snapgold matrix --model NAME"
            )
    return warnings


def _asked(planned: PlannedCase, result: CaseResult, models: Models) -> Iterator[str]:
    for spec in (planned.case.setup.source.provider, *judges_of(planned.case)):
        try:
            scheme, kind, target = models.spec(spec)
        except SnapgoldError:
            # Offline, there may be no provider, or only a plugin knows it.
            continue
        if scheme in _OWN_APIS:
            yield target.argument
        elif kind.runs_code:
            # Only its replies tell which models the user's code asks.
            for reply in result.replies:
                yield from (reply.model, *(prompt.model for prompt in reply.prompts))
