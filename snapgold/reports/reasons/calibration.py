"""The words for what calibration finds, in one case and in a whole suite."""

from snapgold.evidence import reasons
from snapgold.features.family import Nature
from snapgold.reports.reasons.registry import Worded, worded
from snapgold.run import Cause, CauseKind
from snapgold.text import count, shorten

_CAUSES: dict[Nature, CauseKind] = {"form": "form", "fact": "fact", "style": "wording"}


@worded.register
def _feature_changed(reason: reasons.FeatureChanged) -> Worded:
    told, path = reason.told, shorten(reason.change.place[0], 100)
    share = f"{reason.differing} of {count(reason.new, 'new output')}"
    text = f"{told.text} (in {share}, against {count(reason.stored, 'stored sample')})"
    topic = f"{path} changed" if path else told.topic
    cited = tuple(dict.fromkeys(shorten(words, 80) for words in told.cited if words))
    return Worded(text, Cause(_CAUSES[reason.change.family.nature], path, told.text, topic, cited))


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
    habit = reason.sign.habit if isinstance(reason.sign, reasons.HabitMoved) else ""
    words = (habit.strip('"').rpartition(" ")[2],) if habit.startswith('"') else ()
    return Worded("among the cases that moved most in a shift of the whole suite", Cause("shift", cited=words))


def _sign(sign: reasons.Sign) -> str:
    match sign:
        case reasons.LessAlike():
            return "new outputs are less like the stored samples than those are like each other"
        case reasons.LengthMoved(before, after):
            return f"outputs went from {before:.0f} to {after:.0f} words on average"
        case reasons.HabitMoved(habit, tally):
            return f"{shorten(habit)} is in {_tallied(tally)}"
        case reasons.OddOutputs(feature, is_had, tally):
            example = f"by {'having' if is_had else 'lacking'} {shorten(feature, 100)}"
            return f"{_tallied(tally)} differ from the rest of their case, most often {example}"


def _tallied(tally: reasons.Tally) -> str:
    return f"{tally.in_stored:,} of {tally.stored:,} stored samples and {tally.in_new:,} of {tally.new:,} new outputs"
