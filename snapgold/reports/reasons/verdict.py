"""The words for the engine's own reasons and notes."""

from msgspec.structs import asdict

from snapgold.checks.base import quoted_in
from snapgold.engine import reasons
from snapgold.engine.approval.seen import NotTaken
from snapgold.engine.judging.intermittent import BreaksNowAndThen
from snapgold.reasons import Reason
from snapgold.reports.behaviour import LACKS_SAMPLES, now_and_then
from snapgold.reports.reasons.registry import Worded, worded
from snapgold.run import Cause, CauseKind
from snapgold.text import count, to_json

# Above this share of outputs, two retries would still leave cases failing.
_RATE_FOR_RETRIES = 0.15
_PROMPT_PARTS = {
    "system": "the system prompt",
    "messages": "the user prompt or the case's input",
    "user": "the user prompt",
    "case": "the case's input",
    "turns": "the case's later turns",
    "attachments": "the attachments",
    "tools": "the tools",
    "tool_results": "the tool results",
    "output_schema": "the output schema",
    "depends_on": "a file in `depends_on`",
}
# The kinds of reason whose sentence only needs its fields filled in.
_SENTENCES: dict[type[Reason], tuple[CauseKind, str]] = {
    reasons.CutOff: ("flaw", "the reply was cut off: {why}"),
    reasons.EmptyReply: ("flaw", "the reply is empty"),
    reasons.NoGolden: ("new", "it has no golden yet"),
    reasons.Undecided: ("error", "{message}"),
    reasons.RunStopped: ("skipped", "the run stopped early"),
    reasons.NothingChanged: ("skipped", "nothing changed since its golden"),
    reasons.GoldenWasChecked: ("skipped", "the model was not called, so this is about the golden"),
    reasons.NoGoldenOffline: ("skipped", "there is no golden to check offline"),
    reasons.StoppedAtScreen: ("skipped", "the production model was not called"),
    reasons.EnoughOutputsPass: ("other", "{passing} of {out_of} outputs meet the checks, which is enough"),
    reasons.ProviderChanged: ("other", "the provider changed: {before} -> {now}"),
    reasons.ModelChanged: ("other", "the server reports another model: {before} -> {now}"),
    reasons.PromptVaries: (
        "other",
        "the code sent different prompts for this one case, so its golden will go stale; hide what varies with `masks`",
    ),
    reasons.KnownFailuresGone: (
        "other",
        "its known failures did not show; `update --fresh` records a golden without them",
    ),
    reasons.RunUnfinished: ("error", "the run is unfinished: {why}"),
    reasons.CallsGivenUp: ("error", "calls to {provider} were stopped: {why}"),
    reasons.RunIsGone: (
        "other",
        "no output of run {run_id} can be approved here. It was approved already, or a later run replaced it",
    ),
    reasons.GoldenDeleted: ("other", "its golden was deleted"),
    reasons.GoldenRenamed: ("other", "renamed from {former_name}"),
    reasons.ApprovedForNewPrompt: ("approval", "approved for a changed prompt"),
    reasons.CarriedOver: ("approval", "carried over to a changed prompt, with the same output and samples"),
    reasons.ApprovedWithFailure: ("check", "approved although this check breaks: {label}"),
}
_OBSTACLES = {
    "no output": "the report has no output for it",
    "edited": "its `output` is not the reply that the report holds, so the file was edited",
    "prompt": "its prompt here is not the one that the report answers. Check out the commit that was run",
    "provider": "it was answered by another provider; to take it, add --provider {provider}",
    "params": "its params or variables here are not the ones that the report answers",
    "golden": "its golden has changed since the report was made",
    "overtaken": "its golden was edited or replaced while this update ran, and is left as it is now",
    "gone": "its output of that run is no longer saved here",
    "another run": "the report is of another run than --run names",
}


def _filled_in(reason: Reason) -> Worded:
    kind, sentence = _SENTENCES[type(reason)]
    return Worded(sentence.format_map(asdict(reason)), Cause(kind))


for _kind in _SENTENCES:
    worded.register(_kind, _filled_in)


@worded.register
def _check_broke(reason: reasons.CheckBroke) -> Worded:
    share = f" (in {reason.times} of {reason.out_of} outputs)" if reason.out_of > 1 else ""
    text = f"{reason.label}: {reason.found}{share}"
    if reason.known:
        return Worded(f"known failure: {text}", Cause("check", reason.label))
    topic = now_and_then(reason.label) if 2 * reason.times < reason.out_of else f"the check `{reason.label}` breaks"
    return Worded(text, Cause("check", reason.label, topic=topic, cited=quoted_in(reason.found)))


@worded.register
def _breaks_now_and_then(reason: BreaksNowAndThen) -> Worded:
    rate = reason.times / reason.outputs
    share = f"{rate:.0%}" if rate >= 0.01 else "under 1%"
    text = f"{now_and_then(reason.label)}: in {reason.times:,} of {reason.outputs:,} outputs ({share})"
    mend = "Set `output_schema`, or make the prompt stricter" if reason.label == "json" else "Make the prompt stricter"
    allow = ", or set `retries: 2` if your application can live with that rate" if rate <= _RATE_FOR_RETRIES else ""
    return Worded(f"{text}. {mend}{allow}", Cause("check", reason.label))


@worded.register
def _prompt_changed(reason: reasons.PromptChanged) -> Worded:
    parts = " and ".join(words for part, words in _PROMPT_PARTS.items() if part in reason.parts)
    return Worded(f"{parts or 'the prompt'} changed", Cause("stale"))


@worded.register
def _golden_lacks_samples(reason: reasons.GoldenLacksSamples) -> Worded:
    text = f"the golden has {reason.stored} of the {reason.wanted} samples that the suite asks for"
    return Worded(text, LACKS_SAMPLES)


@worded.register
def _too_few_outputs(reason: reasons.TooFewOutputs) -> Worded:
    had = count(reason.had, "output")
    return Worded(f"a golden needs {reason.wanted} samples, and only {had} could be had", Cause("error"))


@worded.register
def _not_taken(reason: NotTaken) -> Worded:
    return Worded(_OBSTACLES[reason.obstacle].format(provider=reason.provider), Cause())


@worded.register
def _on_the_base(reason: reasons.OnTheBase) -> Worded:
    text, cause = worded(reason.reason)
    return Worded(f"base: {text}", Cause(cause.kind))


@worded.register
def _retried(reason: reasons.Retried) -> Worded:
    earlier = "; ".join(worded(each).text for each in reason.first_attempt)
    return Worded(f"it was drawn again; the first attempt had: {earlier}", Cause())


@worded.register
def _params_changed(reason: reasons.ParamsChanged) -> Worded:
    return Worded(f"the params changed: {to_json(reason.before)} -> {to_json(reason.now)}", Cause())


@worded.register
def _pass_rate_fell(reason: reasons.PassRateFell) -> Worded:
    rate = reason.rate
    text = (
        f"the pass rate fell from {rate.before:.1%} to {rate.now:.1%}, more than the {reason.allowed:.1%} allowed: "
        f"{len(rate.newly_failing):,} newly failing and {len(rate.newly_passing):,} newly passing of {rate.answered:,}"
    )
    return Worded(text, Cause("pass rate"))


@worded.register
def _screen_failed(reason: reasons.ScreenFailed) -> Worded:
    stopped = f"{count(reason.cases, 'case')} did not get past the screen on {reason.provider}"
    return Worded(f"{stopped}, so the production model was not called", Cause())


@worded.register
def _goldens_left_stale(reason: reasons.GoldensLeftStale) -> Worded:
    left = f"{count(reason.goldens, 'golden')} left stale"
    return Worded(f"{left}: the prompt changed, and no output was approved for it", Cause("stale"))


@worded.register
def _cases_without_golden(reason: reasons.CasesWithoutGolden) -> Worded:
    return Worded(f"{count(reason.cases, 'case')} without a golden", Cause("new"))
