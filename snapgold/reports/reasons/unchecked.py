"""The words for what a run could not check or settle, and for what an update would not approve unseen."""

from snapgold.engine import reasons
from snapgold.reports.behaviour import LACKS_SAMPLES
from snapgold.reports.reasons.registry import Worded, worded
from snapgold.run import OFFLINE, UNSETTLED, Cause
from snapgold.text import shorten, to_json

_SAMPLE_CHARACTERS = 160
_UNTRIED = {
    "prompt": "the prompt changed",
    "model": "the provider, its model or its params changed",
    "max_steps": "`max_steps` changed",
    "checks": "it has a new check that a stored output cannot answer",
    "edit": "its golden was edited, by hand or in a merge",
}


@worded.register
def _code_was_not_run(reason: reasons.CodeWasNotRun) -> Worded:
    return Worded("--offline runs no code, so it cannot tell what the case gives today", Cause("skipped"))


@worded.register
def _only_checks_count(reason: reasons.OnlyChecksCount) -> Worded:
    return Worded("under `compare: none`, only a new output can pass", Cause("skipped"))


@worded.register
def _needs_a_call(reason: reasons.NeedsACall) -> Worded:
    changes = " and ".join(words for change, words in _UNTRIED.items() if change in reason.changes)
    return Worded(f"{changes}, and only a call can judge that", OFFLINE)


@worded.register
def _samples_are_lost(reason: reasons.SamplesAreLost) -> Worded:
    return Worded("the file of its samples is missing. If git has it, `snapgold resolve` puts it back", LACKS_SAMPLES)


@worded.register
def _unproven(reason: reasons.Unproven) -> Worded:
    outputs = "its only new output differs" if reason.outputs == 1 else f"all {reason.outputs} new outputs differ"
    return Worded(f"{outputs} from the stored samples, and no more could be had to settle it", UNSETTLED)


@worded.register
def _not_shown_before(reason: reasons.NotShownBefore) -> Worded:
    return Worded("no check has shown this change", Cause("approval"))


@worded.register
def _samples_disagree(reason: reasons.SamplesDisagree) -> Worded:
    how, example = worded(reason.how), to_json(shorten(reason.example, _SAMPLE_CHARACTERS))
    text = f"another answer is in {reason.times} of {reason.out_of} further samples ({how.text}), as in {example}"
    return Worded(text, Cause("approval", "samples", cited=how.cause.cited))


@worded.register
def _judged_as_edited(reason: reasons.JudgedAsEdited) -> Worded:
    return Worded("its golden was edited, so it is judged by that text alone and not by samples", Cause())
