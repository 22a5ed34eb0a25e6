"""The draws that count. With `retries`, a red attempt is set aside and another takes its place."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from snapgold.engine.judging.checks import ALL_HOLD, CheckTally, allowed_to_break, broken_checks, tally
from snapgold.engine.planned import PlannedCase
from snapgold.engine.trial import NO_MORE, Draw, End, Trial, flaw_of
from snapgold.evidence.chance import is_broken_often
from snapgold.reasons import Reason
from snapgold.records import Output


class Attempt(Struct, frozen=True):
    """The n outputs of `passes: k of n`, and all that were drawn after them for calibration or as samples."""

    planned: PlannedCase
    draws: tuple[Draw, ...]
    checks: CheckTally
    # The indexes of the draws that are empty or cut off.
    flawed: tuple[int, ...]
    end: End | None = None
    # The draws that others have replaced.
    aside: tuple[Draw, ...] = ()
    # What was wrong with the first of those.
    retried_for: tuple[Reason, ...] = ()
    retry_due: bool = False
    # Those of `aside` that were cut off. They count as evidence, and can never be stored.
    cut_off: tuple[Draw, ...] = ()

    @classmethod
    def of(cls, planned: PlannedCase, draws: tuple[Draw, ...], end: End | None = None) -> "Attempt":
        if not draws:
            return cls(planned, (), ALL_HOLD, (), end)
        checks = tally(planned, [draw.checked for draw in draws], allowed_to_break(planned, len(draws)))
        return cls(planned, draws, checks, tuple([at for at, draw in enumerate(draws) if flaw_of(draw.reply)]), end)

    @property
    def start(self) -> int:
        """In a result, the draws that were set aside come first."""
        return len(self.aside)

    @property
    def breaking_anew(self) -> Sequence[int]:
        """The draws that break a check which is no known failure, and which approval would not settle."""
        if not self.checks.breaking:
            return ()
        excused = {*self.planned.known_failures, *self.planned.settled_by_approval}
        return [at for at in self.checks.breaking if self.draws[at].checked.broken.keys() - excused]

    @property
    def fails_now_and_then(self) -> bool:
        return bool(self.checks.failing) and not self.flawed and 0 < 2 * len(self.breaking_anew) < len(self.draws)

    @property
    def outputs(self) -> list[Output]:
        return [draw.reply.output for draw in self.draws]

    @property
    def is_whole(self) -> bool:
        return len(self.draws) >= self.planned.attempt_size and not self.retry_due

    @property
    def failing(self) -> tuple[int, ...]:
        """The indexes of the draws that make the case `fail`."""
        return self.flawed or self.checks.failing

    @property
    def contradicts_golden(self) -> bool:
        """It is `fail`, but only by a check that approval settles."""
        return self.checks.only_differ and not self.flawed

    @property
    def candidates(self) -> Sequence[int]:
        """The draws that can stand for the case: those that fail, else those with known failures, else sound ones."""
        if self.failing or self.checks.too_many:
            return self.failing or self.checks.breaking
        return [at for at in range(len(self.draws)) if at not in self.checks.breaking]

    @property
    def first_choice(self) -> int:
        """The draw to show. One that was drawn later only takes the place of the first ones by failing."""
        size = self.planned.attempt_size
        if self.failing or len(self.draws) <= size:
            return self.candidates[0]
        return Attempt.of(self.planned, self.draws[:size]).candidates[0]

    def faults(self, shown: int) -> list[Reason]:
        """Its flaws and its broken checks."""
        flaws = filter(None, (flaw_of(self.draws[at].reply) for at in self.flawed))
        results = [draw.checked for draw in self.draws]
        return [*flaws, *(broken_checks(self.planned, results, shown) if self.checks.too_many else ())]


def current_attempt(trial: Trial, why_red: Callable[[Attempt], Sequence[Reason]]) -> Attempt:
    """Against several samples, a reply that is cut off is a fault of form like any other, and may be a rare one."""
    cut_off = tuple([draw for draw in trial.draws if draw.reply.cut_off]) if trial.planned.calibrated else ()
    whole = tuple(draw for draw in trial.draws if not draw.reply.cut_off) if cut_off else trial.draws
    stays_short = trial.end is not None and len(whole) < trial.planned.attempt_size
    if not cut_off or trial.seen or stays_short or is_broken_often(len(cut_off), len(trial.draws)):
        return _after_retries(trial, trial.draws, why_red)
    attempt = _after_retries(trial, whole, why_red)
    return replace(attempt, aside=(*cut_off, *attempt.aside), cut_off=cut_off)


def _after_retries(trial: Trial, draws: tuple[Draw, ...], why_red: Callable[[Attempt], Sequence[Reason]]) -> Attempt:
    """Walks through the draws as the retries did, up to the attempt that counts."""
    planned, size = trial.planned, trial.planned.attempt_size
    start = 0
    first_faults: tuple[Reason, ...] = ()
    retries = 0 if trial.seen else planned.case.setup.options.retries
    for _ in range(retries):
        attempt = Attempt.of(planned, draws[start : start + size])
        if not attempt.is_whole or not (faults := why_red(attempt)):
            break
        if len(draws) < start + 2 * size:
            # A retry that got no reply must not turn a red case into an outage, so its error is left out.
            end = NO_MORE if trial.end else None
            return replace(attempt, end=end, aside=draws[:start], retried_for=first_faults, retry_due=not end)
        start, first_faults = start + size, first_faults or tuple(faults)
    attempt = Attempt.of(planned, draws[start:], trial.end)
    attempt = replace(attempt, aside=draws[:start], retried_for=first_faults) if start else attempt
    return _retrying_later_draws(attempt, retries - start // size) if retries and attempt.checks.failing else attempt


def _retrying_later_draws(attempt: Attempt, retries: int) -> Attempt:
    """Retries that are left go to the draws for calibration or for samples, one each. They break checks as often."""
    later = [at for at in attempt.breaking_anew if at >= attempt.planned.attempt_size][:retries]
    if not later:
        return attempt
    kept = tuple(draw for at, draw in enumerate(attempt.draws) if at not in later)
    return replace(
        Attempt.of(attempt.planned, kept, attempt.end),
        aside=(*attempt.aside, *(attempt.draws[at] for at in later)),
        retried_for=attempt.retried_for or tuple(attempt.faults(later[0])),
    )
