"""The words for what changed in meaning, what is in doubt, and what agrees."""

from snapgold.meaning import reasons
from snapgold.reports.reasons.registry import Worded, worded
from snapgold.run import Cause
from snapgold.text import count, shorten, some

# For each kind: the words for something that only went, and for something that only came.
_ONE_SIDED: dict[reasons.Kind, tuple[str, str]] = {
    "form": ("no longer {}", "now {}"),
    "key": ("{} is missing", "{} is new"),
    "type": ("no longer {}", "now {}"),
    "call": ("no longer calls {}", "now calls {}"),
    "code": ("the code no longer has {}", "the code now has {}"),
    "condition": ("the condition {} is gone", "the condition {} is new"),
}
_SWAPPED: dict[reasons.Kind, str] = {
    "form": "was {}, and is now {}",
    "key": "{} is missing, and {} is new",
    "call": "called {}, and now calls {}",
    "answer": "the answer was {}, and is now {}",
    "condition": "the condition {} became {}",
}
_MARKS = "[]()*_`\"'.! "
_WIDTH, _MOST_HABITS = 80, 6


@worded.register
def _difference(reason: reasons.Difference) -> Worded:
    is_form = reason.kind in reasons.OF_FORM
    mark = "`" if reason.kind == "code" else "" if is_form or reason.kind == "call" else '"'
    cited = [shorten(words, _WIDTH) for words in (reason.went, reason.came) if words]
    one_sided = _ONE_SIDED.get(reason.kind, ("no longer says {}", "now says {}"))[not reason.went]
    sentence = _SWAPPED.get(reason.kind, "{} became {}") if len(cited) == 2 else one_sided
    sentence = sentence if cited else "its words differ"
    text = _at(reason.place, sentence.format(*(f"{mark}{words}{mark}" for words in cited)))
    if not reason.certain:
        return Worded(f"in doubt: {text}", Cause(cited=tuple(cited)))
    if reason.kind == "answer" and len(cited) == 2:
        # Many cases can share a flip, however each of them marks its answer.
        was, now = (words.strip(_MARKS) for words in cited)
        gist = _at(reason.place, f'the answer went from "{was}" to "{now}"')
        return Worded(text, Cause("fact", reason.place, gist, cited=tuple(cited)))
    subject = reason.went or reason.came if reason.kind in ("key", "call") else reason.place
    return Worded(text, Cause("form", subject) if is_form else Cause("fact", subject, cited=tuple(cited)))


@worded.register
def _agreement(reason: reasons.Agreement) -> Worded:
    return Worded(_at(reason.place, f'still says "{shorten(reason.said, _WIDTH)}"'), Cause())


@worded.register
def _nothing_in_common(reason: reasons.NothingInCommon) -> Worded:
    return Worded("in doubt: the outputs have too little in common to show that they agree", Cause())


@worded.register
def _must_be_exact(reason: reasons.MustBeExact) -> Worded:
    return Worded("in doubt: under `compare: exact`, other words are never taken for the same", Cause())


@worded.register
def _left_to_the_merge(reason: reasons.LeftToTheMerge) -> Worded:
    return Worded("in doubt: its shard saw no sign of the shift. Check the suite without --shard", Cause())


@worded.register
def _new_habits(reason: reasons.NewHabits) -> Worded:
    sides = {"now say": reason.came, "no longer say": reason.went}
    told = [f"{verb} {some([_quoted(word) for word in words], _MOST_HABITS)}" for verb, words in sides.items() if words]
    return Worded(
        f"{reason.suite} has new habits, which count against no case: its outputs {'; they '.join(told)}", Cause()
    )


@worded.register
def _judged(reason: reasons.Judged) -> Worded:
    if reason.same:
        return Worded(f"the judge finds {_quoted(reason.approved)} and {_quoted(reason.new)} the same", Cause())
    text, cause = worded(reasons.Difference("fact", reason.approved, reason.new, certain=True))
    return Worded(f"{text}, by the judge", cause)


@worded.register
def _judge_unusable(reason: reasons.JudgeUnusable) -> Worded:
    return Worded(f"the judge did not settle it: {reason.why}", Cause())


@worded.register
def _judge_not_believed(reason: reasons.JudgeNotBelieved) -> Worded:
    failed = f"did not pass {reason.wrong} of {count(reason.controls, 'control')} from the samples of {reason.suite}"
    return Worded(f"the judge {reason.judge} {failed}, so it is not believed there: {reason.example}", Cause())


def _quoted(words: str) -> str:
    return f'"{shorten(words, _WIDTH)}"'


def _at(place: str, text: str) -> str:
    return f"{place}: {text}" if place else text
