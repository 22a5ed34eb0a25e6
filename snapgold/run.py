"""The results of a run. These records are also the JSON report, so a field may be added but never removed."""

from collections import Counter
from operator import attrgetter, countOf
from typing import Literal, get_args

from msgspec import Struct, field

from snapgold.records import Conditions, GivenChange, Output, Reply, Request, Source, StageRecord, Templates

Status = Literal["fail", "new", "stale", "error", "drift", "known", "skipped", "pass"]
STATUSES: tuple[Status, ...] = get_args(Status)
Change = Literal["new", "stale", "drift"]
Behaviour = Literal["same", "changed", "unclear"]
Meaning = Literal["same", "changed", "unclear"]
Verdict = Literal["pass", "fail", "error"]
Command = Literal["check", "update", "compare", "screen", "pytest", "diff", "blame", "coverage", "matrix"]

EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "error": 3}
REPORT_VERSION = 1
PYTEST_SUITE = "_pytest"


CauseKind = Literal[
    # How an output moved: in what it says, in its shape, only in its words, under `exact`, or with its whole suite.
    "fact",
    "form",
    "wording",
    "text",
    "shift",
    # All else that gives a case or a run its status.
    "check",
    "flaw",
    "new",
    "stale",
    "error",
    "skipped",
    "pass rate",
    "approval",
    "other",
]


class Cause(Struct, frozen=True, omit_defaults=True):
    """What a program needs to know of one reason, so that none has to read the sentence."""

    kind: CauseKind = "other"
    # The check, JSON path or suite that it is about.
    subject: str = ""
    # For saying once what many cases share: the sentence without this case's own values, and a wider heading for it.
    # Each is empty where it adds nothing.
    gist: str = ""
    topic: str = ""
    # The words of the outputs that it points to.
    cited: tuple[str, ...] = ()


# Errors that are no outage: a change could not be proven, or `--offline` could not judge one.
UNSETTLED, OFFLINE = Cause("error", "unsettled"), Cause("error", "offline")


class SecondSide(Struct, frozen=True):
    """How a case did in a second setting: on the base of a comparison, or on the screening model."""

    provider: str
    # None where there was no reply.
    passed: bool | None
    reasons: list[str]


class Profile(Struct, frozen=True):
    """One output, as version 0.1.0 summed it up in a shard's report."""

    features: frozenset[str]
    length: int
    embedding: tuple[float, ...] = ()


class Sketch(Struct, frozen=True, omit_defaults=True, gc=False):
    """All that the test of a whole suite needs of one case. Its outputs are numbered, the stored samples first."""

    stored: int
    # Of each output to each earlier one.
    similarities: tuple[tuple[float, ...], ...]
    # In words.
    lengths: tuple[int, ...]
    # What only some outputs have, with a bit for each that has it. All but forms come from a sample of the cases.
    forms: dict[str, int] = {}
    facts: dict[str, int] = {}
    habits: dict[str, int] | None = None
    words: dict[str, int] | None = None

    @property
    def new(self) -> int:
        return len(self.lengths) - self.stored


class CaseResult(Struct, omit_defaults=True):
    suite: str
    id: str
    status: Status
    similarity: float | None
    reasons: list[str]
    prompt_hash: str
    # The text of `shown_reply`.
    output: str | None
    flaky: bool
    unchecked: list[str]

    # Remarks that do not affect the status.
    notes: tuple[str, ...] = ()
    # What there is to approve. It is set even when the status is `fail`.
    change: Change | None = None
    # The lowest similarity that passes. None if the case is calibrated, or if nothing is compared.
    tolerance: float | None = None
    # Calibrated cases: the lowest and highest similarity of a stored sample to the others.
    usual_range: tuple[float, float] | None = None
    too_noisy: bool = False
    # True if the case's suite shifted as a whole. `update` then records the case again, even if it passes.
    shifted: bool = False
    # The labels of the checks that broke, known failures included.
    broken: tuple[str, ...] = ()
    # Whether today's output and the golden meet the checks. None where that was not found out.
    meets_checks: bool | None = None
    golden_meets_checks: bool | None = None

    # None if it equals the shown output, which keeps reports small. Use `golden_output` to read it.
    golden: Output | None = None
    golden_digest: str = ""
    # Keys of `Run.templates`: today's prompt, and the one that the golden was approved with.
    templates_digest: str = ""
    golden_templates_digest: str = ""

    prompt_parts: dict[str, str] | None = None
    request: Request | None = None
    source: Source | None = None
    # Every reply, in order. The first `set_aside` of them belong to attempts that were retried, and `shown` is the
    # index of the one that reports show.
    replies: tuple[Reply, ...] = ()
    set_aside: int = 0
    shown: int = 0

    file: str = ""
    line: int = 0
    # `compare`: the base version. `check --screen`: the screening model.
    base: SecondSide | None = None
    screen: SecondSide | None = None
    # In a sharded run: the stored samples and the first new output. Version 0.1.0 saved `profiles` of them instead.
    sketch: Sketch | None = None
    profiles: tuple[Profile, ...] = ()
    # In a sharded run: the case's position in the whole run, so that merging can restore the order.
    position: int = 0
    # One for each of `reasons`.
    causes: tuple[Cause, ...] = ()
    # The golden's other samples. Left out of a plain pass.
    golden_samples: tuple[Output, ...] = ()
    # Of a stale case: how it did against its golden all the same. A passing case can be `unclear` too.
    behaviour: Behaviour | None = None
    # The run that drew its replies, where a report joins several and this is not the report's own.
    run_id: str = ""
    # One for each of `notes`, where they say why the case is `unclear`.
    note_causes: tuple[Cause, ...] = ()
    # It is `fail` only by a check that compares with the golden, so it can be approved without --force.
    contradicts_golden: bool = False
    # Of a case that moved: whether it gives another answer, or the same one in other words.
    meaning: Meaning | None = None
    # In a sharded run: the meaning that it has if its suite turns out to have shifted, and why.
    meaning_if_shifted: tuple[Meaning, str, Cause] | None = None
    # It passes, but has no check and its samples have too little in common for any change to show.
    unprotected: bool = False
    # What has changed since its golden was last checked, of all that only a call can judge, such as "model".
    untried: tuple[str, ...] = ()
    # What it was judged under. A golden or a carry-over stores that.
    conditions: Conditions | None = None
    # Under `capture`: what approval stores of its stages, and how what they were given differs from the golden.
    stages: tuple[StageRecord, ...] = ()
    given_changes: tuple[GivenChange, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.suite}/{self.id}"

    @property
    def needs_decision(self) -> bool:
        doubtful = self.untried and self.behaviour == "unclear"
        return bool(self.change or self.shifted or self.status == "fail" or doubtful)

    @property
    def still_holds(self) -> bool:
        """It passes under another model or the like, and an `update` would record that."""
        return bool(self.untried and self.replies) and self.status in ("pass", "known") and not self.needs_decision

    @property
    def is_unsettled(self) -> bool:
        return UNSETTLED in self.causes

    @property
    def is_faulty(self) -> bool:
        """Whether approval would refuse it, or need --force."""
        return self.status == "fail" and not self.contradicts_golden

    @property
    def is_reworded(self) -> bool:
        """Whether `update --reworded` takes its output: it says the same as the golden, and nothing else is wrong."""
        return self.meaning == "same" and self.status not in ("fail", "error", "skipped")

    @property
    def shown_reply(self) -> Reply | None:
        return self.replies[self.shown] if self.replies else None

    @property
    def shown_output(self) -> Output | None:
        return self.replies[self.shown].output if self.replies else None

    @property
    def golden_output(self) -> Output | None:
        return self.golden or (self.shown_output if self.golden_digest else None)


class PassRate(Struct, frozen=True):
    """How many of the answered cases met their checks before, and how many do now.

    "Before" means the goldens or, in `compare`, the base.
    """

    answered: int
    passed_before: int
    passed_now: int
    newly_failing: list[str]
    newly_passing: list[str]
    # From an exact two-sided McNemar test on the newly failing and newly passing cases.
    p_value: float

    @property
    def before(self) -> float:
        return self.passed_before / self.answered

    @property
    def now(self) -> float:
        return self.passed_now / self.answered


class Spend(Struct):
    """What a run's calls used, including those to judges and the screening model.

    Replies that were taken over from an earlier run are not counted.
    """

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # The cost of the calls whose price is known. `unpriced_calls` counts the others.
    dollars: float = 0.0
    unpriced_calls: int = 0
    # Requests that the server refused as wrong, which is no outage. They are not among `calls`.
    rejected_calls: int = 0


class Flags(Struct, frozen=True, omit_defaults=True):
    """The options of a run that its reports and its approval need to know."""

    selectors: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    provider: str | None = None
    tolerance: float | Literal["auto"] | None = None
    allow_stale: bool = False
    offline: bool = False
    changed: bool = False
    max_drop: float | None = None
    shard: tuple[int, int] | None = None
    # `compare`: the overrides of each side, as typed.
    base: tuple[str, ...] = ()
    candidate: tuple[str, ...] = ()
    model: str | None = None

    @property
    def who_was_asked(self) -> list[str]:
        """The flags that a command needs in order to go on with this run's outputs."""
        given = {"--provider": self.provider, "--model": self.model}
        return [word for flag, value in given.items() if value for word in (flag, value)]


class Run(Struct):
    id: str
    command: Command
    # ISO 8601, in UTC.
    started: str
    verdict: Verdict = "pass"
    # Findings about a whole suite or run.
    reasons: list[str] = []
    notes: list[str] = []
    flags: Flags = field(default_factory=Flags)
    unfinished: bool = False
    seconds: float = 0.0
    spend: Spend = field(default_factory=Spend)
    pass_rate: PassRate | None = None
    false_alarm_rate: float = 0.01
    # In a sharded run: a hash of the cases of all shards, so that shards of different runs cannot be merged.
    plan_digest: str = ""
    # The old and new templates of each prompt that changed, by digest.
    templates: dict[str, Templates] = {}
    cases: list[CaseResult] = []
    # One for each of `reasons`.
    causes: tuple[Cause, ...] = ()
    # The runs that were merged into this one.
    merged_ids: tuple[str, ...] = ()
    # What will go wrong later, such as a model that its vendor is about to shut down.
    warnings: list[str] = []

    def ids_behind(self, case: CaseResult) -> tuple[str, ...]:
        """The case's replies are saved under one of these ids, on the machine that drew them."""
        return (case.run_id,) if case.run_id else self.merged_ids or (self.id,)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(map(attrgetter("status"), self.cases))
        meanings = Counter(map(attrgetter("meaning"), self.cases))
        return {
            "cases": len(self.cases),
            **{status: counts[status] for status in STATUSES},
            "flaky": sum(map(attrgetter("flaky"), self.cases)),
            "unchecked": sum(map(bool, map(attrgetter("unchecked"), self.cases))),
            "unclear": countOf(map(attrgetter("behaviour"), self.cases), "unclear"),
            "unprotected": sum(map(attrgetter("unprotected"), self.cases)),
            **{f"meaning_{meaning}": meanings[meaning] for meaning in get_args(Meaning)},
            "calls": self.spend.calls,
        }
