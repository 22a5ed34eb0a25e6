"""What every report says the same way: the order of cases, the summary and the notes."""

from collections import Counter
from collections.abc import Iterable, Sequence

from snapgold.engine.approval.decision import decide, standing_as_saved
from snapgold.engine.policy import Policy
from snapgold.reasons import doubts, recalled
from snapgold.reports.behaviour import behaves_as_before
from snapgold.run import STATUSES, CaseResult, Run, Spend
from snapgold.text import count, some

NEEDS_ATTENTION = ("fail", "new", "stale", "error", "drift")
# `diff --base` gives no verdict, so it has words of its own.
_SINCE_BASE = {"drift": "changed", "new": "added", "skipped": "removed", "pass": "same"}
_BY_BEHAVIOUR: dict[tuple[str, str | None], str] = {
    ("drift", "same"): "reworded",
    ("drift", "unclear"): "unclear",
    ("pass", "unclear"): "unclear",
}
_BEHAVIOURS = ("changed", "unclear", None, "same")
_MOST_NAMES = 5


def severity(case: CaseResult) -> tuple[int, int, int, float]:
    """Lowest for the worst case."""
    return (
        _urgency(case),
        STATUSES.index(case.status),
        _BEHAVIOURS.index(case.behaviour),
        2 if case.similarity is None else case.similarity,
    )


def _urgency(case: CaseResult) -> int:
    """A changed answer comes before a reworded one, whatever their statuses are."""
    if case.status == "fail" or case.meaning == "changed":
        return 0
    if case.is_reworded:
        return 2
    return 1 if case.meaning or (case.status in NEEDS_ATTENTION and not behaves_as_before(case)) else 3


def worst_first(cases: Iterable[CaseResult]) -> list[CaseResult]:
    return sorted(cases, key=severity)


def since_base(run: Run) -> bool:
    """Whether it is a `diff --base`, which compares goldens and has no verdict."""
    return run.command == "diff"


def notable(run: Run) -> list[CaseResult]:
    """The cases that a report lists, worst first."""
    if since_base(run):
        return worst_first(case for case in run.cases if case.reasons or case.status != "pass" or case.behaviour)
    if run.command == "compare":
        return worst_first(case for case in run.cases if case.status != "pass" or outcome(case) or _differs(case))
    return worst_first(
        case
        for case in run.cases
        if case.flaky or case.behaviour or case.meaning or case.status in (*NEEDS_ATTENTION, "known")
    )


def _differs(case: CaseResult) -> bool:
    return case.golden not in (None, case.shown_output)


def status_word(run: Run, case: CaseResult) -> str:
    if since_base(run):
        return _BY_BEHAVIOUR.get((case.status, case.meaning or case.behaviour)) or _SINCE_BASE.get(
            case.status, case.status
        )
    return outcome(case) or own_word(case)


def own_word(case: CaseResult) -> str:
    """Its status, or why a case that passes is listed."""
    if case.status != "pass":
        return case.status
    return "shifted" if case.shifted else "flaky" if case.flaky else case.behaviour or "pass"


def why(case: CaseResult) -> list[str]:
    """What it did comes before why it is stale, which many cases share. A comparison adds the base's reasons."""
    reasons = recalled(case)
    own = [each.text for each in (*reasons, *doubts(case)) if each.cause.kind != "stale"]
    own = list(dict.fromkeys([*on_meaning(case), *own]))
    if case.shifted and not own:
        own = ["its suite shifted as a whole"]
    stale = [each.text for each in reasons if each.cause.kind == "stale"]
    broke_before = case.base.reasons if case.base and case.base.passed is False else []
    return [*own, *stale, *(f"on the base: {reason}" for reason in broke_before)]


def on_meaning(case: CaseResult) -> tuple[str, ...]:
    """The note that says what agrees, or what is in doubt. What changed is its first reason instead."""
    return case.notes[:1] if case.meaning in ("same", "unclear") else ()


def other_notes(case: CaseResult) -> list[str]:
    """Those that `why` does not tell."""
    told = {*on_meaning(case), *(each.text for each in doubts(case))}
    return [note for note in case.notes if note not in told]


def approvable(case: CaseResult) -> bool:
    """Whether `update` would record its output; if it is `fail`, then only with --force."""
    return decide(standing_as_saved(case), Policy("changes", force=True)) in ("approve", "carry over")


def some_names(cases: Sequence[CaseResult]) -> str:
    return some([case.name for case in cases], _MOST_NAMES)


def side_titles(run: Run) -> tuple[str, str]:
    """What the old and the new side of a diff are."""
    if since_base(run):
        return " ".join(run.flags.base), "now"
    return ("base", "candidate") if run.command == "compare" else ("golden", "output")


def setting(run: Run) -> list[tuple[str, str]]:
    """What a reader needs to know of how the run was made."""
    flags = run.flags
    if since_base(run):
        return [("since", " ".join(flags.base))]
    if run.command == "compare":
        sides = (("base", flags.base), ("candidate", flags.candidate))
        return [(side, " ".join(overrides) or "the suite as it is") for side, overrides in sides]
    given = {
        "provider": ", ".join(dict.fromkeys(case.source.provider for case in run.cases if case.source)),
        "allowed fall in pass rate": "" if flags.max_drop is None else f"{flags.max_drop:.1%}",
        "shard": "/".join(map(str, flags.shard or ())),
    }
    return [(name, value) for name, value in given.items() if value]


def cost_line(run: Run) -> str:
    return f"{'offline' if run.flags.offline else spend_line(run.spend)}, {run.seconds:.1f} s"


def summary_line(run: Run) -> str:
    if since_base(run):
        words = Counter(status_word(run, case) for case in worst_first(run.cases))
        parts = [f"{times:,} {word}" for word, times in words.items()]
        return f"{count(len(run.cases), 'golden')}: {', '.join(parts)}" if parts else "0 goldens"
    # A comparison is counted by what it found, since the status of a case that it fixed is only `pass`.
    groups: dict[str, list[CaseResult]] = {word: [] for word in ("REGRESSION", "fixed", *STATUSES)}
    for case in run.cases:
        groups[outcome(case) or case.status].append(case)
    parts = [f"{len(cases):,} {word}{_among_them(cases)}" for word, cases in groups.items() if cases]
    return f"{count(len(run.cases), 'case')}: {', '.join(parts)}" if parts else "0 cases"


def _among_them(cases: Sequence[CaseResult]) -> str:
    """In brackets, so that the counts outside them add up."""
    marks = {
        "flaky": sum(case.flaky for case in cases),
        "unchecked": sum(bool(case.unchecked) for case in cases),
        "unclear": sum(case.behaviour == "unclear" for case in cases),
        "not protected": sum(case.unprotected for case in cases),
    }
    told = ", ".join(f"{times:,} {word}" for word, times in marks.items() if times)
    return f" ({told})" if told else ""


def spend_line(spend: Spend) -> str:
    parts = [count(spend.calls, "call")]
    if spend.input_tokens or spend.output_tokens:
        parts.append(f"{spend.input_tokens:,} tokens in and {spend.output_tokens:,} out")
    if spend.unpriced_calls:
        parts.append(
            f"{dollars(spend.dollars)} and {count(spend.unpriced_calls, 'call')} of unknown cost"
            if spend.dollars
            else "cost unknown"
        )
    elif spend.input_tokens or spend.dollars:
        parts.append(dollars(spend.dollars))
    return ", ".join(parts)


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 or not amount else f"${amount:.4f}" if amount >= 0.0001 else "under $0.0001"


def score(case: CaseResult) -> str:
    """The similarity, beside what it is measured against."""
    if case.similarity is None:
        return ""
    rounded = round(case.similarity, 2)
    # 0.798 must not look like a pass at 0.8, nor 0.999 like no change.
    misleads = any(case.similarity < limit <= rounded for limit in (case.tolerance or 1, 1))
    text = f"similarity {rounded - 0.01 if misleads else rounded:.2f}"
    if case.usual_range:
        text += f", usually {case.usual_range[0]:.2f}-{case.usual_range[1]:.2f}"
    return f"{text}, too noisy to judge" if case.too_noisy else text


def grouped_notes(run: Run) -> list[str]:
    """The run's notes, then the cases'. A note that many cases share is said once."""
    cases: dict[str, list[str]] = {}
    for case in run.cases:
        for note in case.notes[len(on_meaning(case)) :]:
            cases.setdefault(note, []).append(case.name)
    notes = [
        f"{', '.join(names) if len(names) <= 2 else count(len(names), 'case')}: {note}" for note, names in cases.items()
    ]
    unchecked = Counter(label for case in run.cases for label in case.unchecked)
    return [
        *run.notes,
        *notes,
        *(f"not checked in {count(times, 'case')}: {label}" for label, times in unchecked.items()),
    ]


def all_notes(run: Run) -> list[str]:
    screened = [
        f"{case.name}: the checks {'hold' if case.meets_checks else 'break'} in production, but not on the screen"
        for case in disagreements(run)
    ]
    newly_passing = run.pass_rate.newly_passing if run.pass_rate and run.command != "compare" else []
    return [*screened, *grouped_notes(run), *(f"newly passing: {name}" for name in newly_passing)]


def disagreements(run: Run) -> list[CaseResult]:
    """Cases whose checks held on only one of the screening model and the production model."""
    both = (case for case in run.cases if case.screen and None not in (case.screen.passed, case.meets_checks))
    return [case for case in both if case.screen and case.screen.passed != case.meets_checks]


def outcome(case: CaseResult) -> str:
    """What `compare` found: REGRESSION, fixed, or nothing."""
    if not case.base or None in (case.base.passed, case.meets_checks) or case.base.passed == case.meets_checks:
        return ""
    return "fixed" if case.meets_checks else "REGRESSION"


def pass_rate_line(run: Run) -> str:
    rate = run.pass_rate
    if rate is None:
        return ""
    before, now = ("base", "candidate") if run.command == "compare" else ("goldens", "now")
    rates = (
        f"pass rate: {before} {rate.passed_before:,}/{rate.answered:,} ({rate.before:.1%}), "
        f"{now} {rate.passed_now:,}/{rate.answered:,} ({rate.now:.1%})"
    )
    if not (rate.newly_failing or rate.newly_passing):
        return rates
    p_value = "p < 0.0001" if rate.p_value < 0.0001 else f"p = {rate.p_value:.2g}"
    meaning = "significant" if rate.p_value < 0.05 else "could be noise"
    moves = f"{len(rate.newly_failing):,} newly failing, {len(rate.newly_passing):,} newly passing"
    return f"{rates}; {moves} (McNemar {p_value}, {meaning})"
