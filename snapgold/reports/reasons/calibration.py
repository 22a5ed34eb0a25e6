"""The words for what calibration finds, in one case and in a whole suite."""

from snapgold.reports.reasons.facts import cited, describe, path_of, tell
from snapgold.reports.reasons.steps import cited_in_steps, tell_steps
from snapgold.reports.reasons.wording import Worded, worded
from snapgold.run import Cause, CauseKind
from snapgold.scoring.calibration import reasons
from snapgold.scoring.facts.base import Nature
from snapgold.scoring.facts.steps import OfSteps
from snapgold.text import count, shorten

_CAUSES: dict[Nature, CauseKind] = {"form": "form", "fact": "fact", "style": "wording", "wording": "wording"}
_FAULTS = {
    reasons.STRAY: "an output that is far from its case's others, or much shorter,",
    reasons.ANY_FORM: "a form that is rare for its case",
    "format": "a code fence, text around the JSON or broken JSON that is rare for its case",
    "refusal": "a refusal where the case is mostly answered, or the reverse,",
    "key": "a missing or further key",
    "tool": "a missing or further tool call",
    "step tool": "a tool that is called or left out against the habit of its case",
    "call count": "a number of calls that is rare for its case",
    "type": "a value of another type",
    "ending": "an ending that is rare for its case, as of a text that was cut short,",
}


@worded.register
def _fact_changed(reason: reasons.FactChanged) -> Worded:
    if isinstance(reason.change.kind, OfSteps):
        return _steps_changed(reason)
    change, gist = reason.change, tell(reason.change)
    share = f"{reason.differing} of {count(reason.new, 'new output')}"
    text = f"{gist} (in {share}, against {count(reason.stored, 'stored sample')})"
    path = path_of(change.place) if change.place else ""
    topic = f"{path} changed" if path else {"similarity": "far from the stored samples"}.get(change.kind.name, "")
    return Worded(text, Cause(_CAUSES[change.kind.nature], path, gist, topic, cited(change)))


def _steps_changed(reason: reasons.FactChanged) -> Worded:
    change, told = reason.change, tell_steps(reason.change)
    cause = Cause(_CAUSES[change.kind.nature], gist=told.gist, cited=cited_in_steps(change))
    return Worded(told.sentence(reason.stored, reason.new, reason.differing), cause)


@worded.register
def _unsettled(reason: reasons.Unsettled) -> Worded:
    text, cause = worded(reason.suspicion)
    return Worded(f"unclear, as the outputs neither prove nor clear this: {text}", cause)


@worded.register
def _cleared(reason: reasons.Cleared) -> Worded:
    return Worded("the first output was unusual, but further ones were like the stored samples", Cause())


@worded.register
def _too_noisy(reason: reasons.TooNoisy) -> Worded:
    text = "its samples have too little in common for a change to show. Add a check for what must hold"
    return Worded(text, Cause("wording"))


@worded.register
def _suite_shifted(reason: reasons.SuiteShifted) -> Worded:
    odds = "under 1 in a million" if reason.chance < 1e-6 else f"1 in {1 / reason.chance:,.0f}"
    subject = f"the stale cases of {reason.suite}" if reason.stale else reason.suite
    text = f"{subject} shifted as a whole: {_sign(reason.sign)} (noise does that in {odds} runs)"
    return Worded(text, Cause("shift", reason.suite))


@worded.register
def _suite_suspected(reason: reasons.SuiteSuspected) -> Worded:
    return Worded(f"across the suite, {_sign(reason.sign)}", Cause("shift"))


@worded.register
def _moved_most(reason: reasons.MovedMost) -> Worded:
    words = (reason.sign.word.rpartition(" ")[2],) if isinstance(reason.sign, reasons.WordMoved) else ()
    return Worded("among the cases that moved most in a shift of the whole suite", Cause("shift", cited=words))


def _sign(sign: reasons.Sign) -> str:
    match sign:
        case reasons.LessAlike():
            return "new outputs are less like the stored samples than those are like each other"
        case reasons.LengthMoved(before, after):
            return f"outputs went from {before:.0f} to {after:.0f} words on average"
        case reasons.WordMoved(word, tally):
            return _tallied(f'"{shorten(word)}"', tally)
        case reasons.HabitMoved(kind, fact, tally):
            return _tallied(describe(kind, fact), tally)
        case reasons.OddOutputs(kind, tally):
            return _tallied(_FAULTS.get(kind, f"a {kind} that is rare for its case"), tally)


def _tallied(thing: str, tally: reasons.Tally) -> str:
    stored, new = f"{tally.in_stored:,} of {tally.stored:,}", f"{tally.in_new:,} of {tally.new:,}"
    return f"{thing} is in {stored} stored samples and {new} new outputs"
