"""The words for the stages of captured code: which was edited, and where a change began."""

from snapgold.capture.stages.origin import Began, GivenChanged, StageModelChanged, StageUnseen
from snapgold.engine.reasons import GoldenPredatesStages, StageChanged
from snapgold.reports.reasons.registry import Worded, worded
from snapgold.run import Cause

_PARTS = {"system": "system prompt", "prompt": "user prompt", "tools": "tools", "output_schema": "output schema"}
_HOW = {
    "prompt": "its prompt changed",
    "given": "what it was given changed, and its prompt did not",
    "reply": "only its reply changed",
}


def _named(stage: str) -> str:
    return f"the stage `{stage}`" if stage else "the model call"


@worded.register
def _stage_changed(reason: StageChanged) -> Worded:
    if reason.kind != "edited":
        what = "is new" if reason.kind == "added" else "no longer runs"
        return Worded(f"{_named(reason.stage)} {what}", Cause("stale"))
    parts = " and ".join(words for part, words in _PARTS.items() if part in reason.parts)
    return Worded(f"the {parts or 'prompt'} of {_named(reason.stage)} changed", Cause("stale"))


@worded.register
def _predates_stages(reason: GoldenPredatesStages) -> Worded:
    return Worded(
        f"its golden knows only the first of the code's {reason.stages} prompts; approve it once more",
        Cause("stale", gist="its golden knows only the first of the code's prompts"),
    )


@worded.register
def _began(reason: Began) -> Worded:
    if reason.what == "code":
        return Worded("no stage stands out, so look at the code around the model calls", Cause())
    model = f", under another model: {' -> '.join(reason.models)}" if reason.models else ""
    return Worded(f"it began at {_named(reason.stage)}: {_HOW[reason.what]}{model}", Cause())


@worded.register
def _given_changed(reason: GivenChanged) -> Worded:
    return Worded(f"what {_named(reason.stage)} was given has changed", Cause())


@worded.register
def _stage_unseen(reason: StageUnseen) -> Worded:
    return Worded(f"{_named(reason.stage)} ran, which its golden has not seen; `update --fresh` records it", Cause())


@worded.register
def _stage_model_changed(reason: StageModelChanged) -> Worded:
    return Worded(f"{_named(reason.stage)} has another model: {reason.before} -> {reason.now}", Cause())
