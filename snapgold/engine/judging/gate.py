"""The verdict of a whole run, from its cases."""

from collections.abc import Iterable

from snapgold.run import CaseResult, PassRate, Run, Verdict


def pass_rate(outcomes: Iterable[tuple[str, bool | None, bool | None]]) -> PassRate | None:
    """From each case's name and whether it met its checks before and now. None is a case without an answer."""
    answered = [(name, before, now) for name, before, now in outcomes if before is not None and now is not None]
    if not answered:
        return None
    failing = [name for name, before, now in answered if before and not now]
    passing = [name for name, before, now in answered if now and not before]
    passed_before, passed_now = (sum(bool(each[side]) for each in answered) for side in (1, 2))
    return PassRate(len(answered), passed_before, passed_now, failing, passing, _mcnemar(len(failing), len(passing)))


def _mcnemar(one_way: int, other_way: int) -> float:
    total = one_way + other_way
    term = tail = 1
    for fewer in range(min(one_way, other_way)):
        term = term * (total - fewer) // (fewer + 1)
        tail += term
    return min(1.0, float(2 * tail / 2**total))


def gates(case: CaseResult, by_rate: bool) -> bool:
    """Whether the case alone turns the run red."""
    if case.status == "fail" and by_rate and case.golden_meets_checks is not None:
        return case.change is not None
    return case.status in ("fail", "new", "stale", "drift")


def rate_fell(run: Run) -> bool:
    """By more than --max-drop. One shard's rate says nothing of the whole: `report` judges it when it merges them."""
    rate, max_drop = run.pass_rate, run.flags.max_drop
    if rate is None or max_drop is None or run.flags.shard:
        return False
    return (rate.passed_before - rate.passed_now) / rate.answered > max_drop + 1e-12


def run_verdict(run: Run) -> Verdict:
    if rate_fell(run) or any(gates(case, run.flags.max_drop is not None) or case.shifted for case in run.cases):
        return "fail"
    return "error" if run.unfinished or any(case.status == "error" for case in run.cases) else "pass"
