"""Judges calibrated cases, drawing again only where the evidence is unclear."""

from collections.abc import Sequence
from itertools import groupby

from snapgold.engine.calls.drawing import Drawer
from snapgold.engine.judging.against_golden import observation, undecided_as_error
from snapgold.engine.trial import Trial
from snapgold.scoring.calibration.baseline import Baseline
from snapgold.scoring.calibration.observe import Observation
from snapgold.scoring.calibration.shift import EARLY_LOOKS, FINAL_DRAWS, MOVED_MOST, SHIFT_SHARE, Samples, measure_shift
from snapgold.scoring.calibration.single import MOST_DRAWS, SingleCaseTest
from snapgold.scoring.rules import Comparison

_TOO_NOISY = "its samples have too little in common for a change to show. Add a check for what must hold"
_CLEARED = "the first output was unusual, but a further one was like the stored samples"


class Calibration:
    def __init__(self, trials: Sequence[Trial], drawer: Drawer) -> None:
        """Gives each trial its similarity and usual range. None of them has drifted yet."""
        self._drawer = drawer
        self._baselines: dict[Trial, Baseline] = {}
        self._observed: dict[Trial, list[Observation]] = {}
        for trial in trials:
            if trial.golden is None:
                continue
            with undecided_as_error(trial):
                baseline = Baseline([observation(trial, output, drawer.models) for output in trial.golden.samples])
                self._new(trial)
                trial.usual_range = baseline.usual_range
                trial.too_noisy = baseline.too_noisy
                trial.notes += (_TOO_NOISY,) if trial.too_noisy and not trial.case.contracts else ()
                self._baselines[trial] = baseline
        self.score(trials)

    def score(self, trials: Sequence[Trial]) -> None:
        """Sets the similarity of each trial's shown output."""
        for trial in trials:
            if trial in self._baselines and trial.shown is not None:
                with undecided_as_error(trial):
                    similarity = self._baselines[trial].closeness(self._new(trial)[trial.shown - trial.set_aside])
                    trial.comparison = Comparison(similarity, trial.comparison.reasons if trial.comparison else ())

    def judge(self, trials: Sequence[Trial], false_alarm_rate: float, shards: int | None) -> list[str]:
        """Marks the cases that drifted, and returns the findings about whole suites."""
        trials = [trial for trial in trials if trial in self._baselines]
        self._test_each_case(trials, false_alarm_rate * (1 - SHIFT_SHARE) / (shards or 1))
        suites = [list(group) for _, group in groupby(trials, lambda trial: trial.case.suite)]
        # A case that is already red would pass for a shift of the whole suite.
        steady = [[trial for trial in suite if trial.comparison and trial.comparison.passed] for suite in suites]
        if shards:
            for trial in (trial for suite in steady for trial in suite):
                trial.profiles = tuple(self._samples(trial, 1).both)
            return []
        return self._test_each_suite(
            [suite for suite in steady if suite], false_alarm_rate * SHIFT_SHARE / max(1, len(suites))
        )

    def _new(self, trial: Trial) -> list[Observation]:
        seen = self._observed.setdefault(trial, [])
        seen += [observation(trial, draw.reply.output, self._drawer.models) for draw in trial.attempt[len(seen) :]]
        return seen

    def _samples(self, trial: Trial, draws: int) -> Samples:
        with undecided_as_error(trial):
            self._new(trial)
        return Samples(
            [each.profile for each in self._baselines[trial].stored],
            [each.profile for each in self._observed[trial][:draws]],
        )

    def _test_each_case(self, trials: Sequence[Trial], budget: float) -> None:
        test = SingleCaseTest([self._baselines[trial] for trial in trials], budget)
        while trials:
            unclear = []
            for trial in trials:
                with undecided_as_error(trial):
                    can_draw = not (trial.exhausted or trial.error) and len(trial.attempt) < MOST_DRAWS
                    ruling = test.rule(self._baselines[trial], self._new(trial), can_draw)
                    if ruling.reasons:
                        _mark_drifted(trial, ruling.reasons)
                    elif ruling.open_question and can_draw:
                        unclear.append(trial)
                    elif ruling.open_question:
                        trial.notes += (f"unproven, as no more outputs could be had: {ruling.open_question}",)
                    elif len(trial.attempt) > trial.case.setup.passes[1]:
                        trial.notes += (_CLEARED,)
            self._drawer.draw([(trial, len(trial.attempt) + 1) for trial in unclear], optional=True)
            trials = [] if self._drawer.models.stop.is_set() else unclear

    def _test_each_suite(self, suites: list[list[Trial]], budget: float) -> list[str]:
        for draws, threshold in (*EARLY_LOOKS, (FINAL_DRAWS, budget)):
            self._drawer.draw([(trial, draws) for suite in suites for trial in suite], optional=True)
            # An early look also uses the outputs that were drawn for single cases.
            shifts = [measure_shift([self._samples(trial, FINAL_DRAWS) for trial in suite]) for suite in suites]
            suspects = [
                (suite, shift)
                for suite, shift in zip(suites, shifts, strict=True)
                if shift.chance <= max(threshold, budget)
            ]
            suites = [suite for suite, _ in suspects]
        if self._drawer.models.stop.is_set():
            return []
        for suite, shift in suspects:
            for trial in suite:
                trial.shifted = True
            for index in shift.moved_most():
                _mark_drifted(suite[index], (MOVED_MOST,))
        return [shift.finding(suite[0].case.suite) for suite, shift in suspects]


def _mark_drifted(trial: Trial, reasons: tuple[str, ...]) -> None:
    trial.comparison = Comparison(trial.comparison.similarity if trial.comparison else 0.0, reasons)
