"""What calibration learns from the steps of stored runs, and how it says that they changed."""

import pytest
from trajectories import agent_row

FIND, REFUND = ("find_order", {"number": 41}), ("refund", {"number": 41, "amount": 30})
NOTES = ["the parcel was lost on its way", "it never came to the customer", "the carrier lost this parcel"]


def judged(project, stored, new, others=(), **settings):
    """The report on case `a`. Each of `others` holds the runs of one more case, which does not change."""
    rest = {f"other-{number}": runs for number, runs in enumerate(others)}
    project.suite(["a", *rest], samples=5, **settings)
    project.replies(rest, a=stored)
    project.run("update")
    project.replies(rest, a=new)
    return project.check(code=None).case("a")


def runs(*steps, times=5):
    return [agent_row(*steps)] * times


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ((FIND, REFUND, REFUND), "calls `refund` twice, not once"),
        ((REFUND,), "no longer calls `find_order`"),
        ((FIND, "email", REFUND), "now calls `email`"),
        ((REFUND, FIND), "`refund` now comes before `find_order`"),
        (([FIND, REFUND],), "`find_order` and `refund` are now called side by side"),
        ((FIND, ("refund", {"number": 41, "amount": 300})), "`amount` of `refund`: 30 -> 300"),
        ((FIND, ("refund", {"number": 41, "amount": 30, "force": True})), "`refund` is now given `force`"),
        ((*[FIND] * 6, REFUND), "calls `find_order` 6 times, not once"),
    ],
)
def test_a_change_is_told_once_and_plainly(project, steps, reason):
    case = judged(project, runs(FIND, REFUND), runs(*steps, times=4))
    assert case["status"] == "drift"
    assert case["reasons"][0] == f"{reason} (in 4 of 4 new outputs, against 5 stored samples)"
    assert len(set(case["reasons"])) == len(case["reasons"])


def test_what_varies_among_the_stored_runs_may_vary(project):
    def run(number, *optional):
        note = ("note", {"text": NOTES[number % 3], "key": f"k-{number}"})
        return agent_row(*optional, FIND, REFUND, note)

    stored = [run(0), run(1, "policy"), run(2, FIND), run(3, "profile", "policy"), run(4, "policy", "profile")]
    case = judged(project, stored, [run(5, "profile", FIND)])
    assert (case["status"], len(case["replies"])) == ("pass", 1)


def test_a_doubled_call_is_found_among_lookups_that_vary(project):
    lookups = [(), ("policy",), (FIND,), ("profile", "policy"), ("policy", "profile")]
    stored = [agent_row(*each, FIND, REFUND) for each in lookups]
    case = judged(project, stored, [agent_row(*each, FIND, REFUND, REFUND) for each in lookups], others=[stored] * 6)
    assert case["reasons"] == ["calls `refund` twice, not once (in 5 of 5 new outputs, against 5 stored samples)"]


def test_a_call_that_is_doubled_in_most_runs_is_drift(project):
    twice, once = agent_row(FIND, REFUND, REFUND), agent_row(FIND, REFUND)
    case = judged(project, runs(FIND, REFUND), [twice, once, twice, twice, twice] * 4)
    assert case["status"] == "drift"
    assert case["reasons"][0] == "calls `refund` twice, not once (in 8 of 10 new outputs, against 5 stored samples)"


def test_parallel_calls_have_no_order(project):
    assert judged(project, runs([FIND, "profile"], REFUND), runs(["profile", FIND], REFUND))["status"] == "pass"


def test_an_order_that_no_case_varies_is_proven_beside_orders_that_do(project):
    wavering = [*runs("login", "policy", "profile", times=2), *runs("login", "profile", "policy", times=3)]
    steady = runs("login", "policy", "profile")
    case = judged(project, steady, runs("policy", "login", "profile", times=3), others=[wavering, wavering, steady])
    assert case["reasons"][0].startswith("`policy` now comes before `login`")


def test_a_tool_that_other_cases_waver_on_needs_more_than_three_runs(project):
    wavering = [*runs(FIND, "policy", times=2), *runs(FIND, times=3)]
    case = judged(project, runs(FIND, "policy"), runs(FIND, times=3), others=[wavering] * 4)
    assert case["status"] == "error"
    assert "neither prove nor clear this: no longer calls `policy`" in case["reasons"][0]


def test_a_number_may_move_within_the_spread_of_the_stored_runs(project):
    def searches(*limits):
        return [agent_row(("search", {"limit": limit})) for limit in limits]

    assert judged(project, searches(5, 10, 8, 6, 9), searches(11, 12, 7))["status"] == "pass"
    project.replies(a=searches(500, 510, 505, 501, 502))
    (reason, *_) = project.check(code=1).case()["reasons"]
    assert reason.startswith("`limit` of `search`: 5 to 10 -> 500 to 510")


def test_many_more_steps_are_a_change_although_every_count_varies(project):
    def browsing(*lengths):
        return [agent_row(*[("read", {"page": f"{n}-{page}"}) for page in range(n)]) for n in lengths]

    case = judged(project, browsing(1, 2, 3, 2, 1), browsing(9, 12, 10, 11, 14))
    assert case["reasons"][0].startswith("calls `read` 9 to 14 times, not 1 to 3 times")


@pytest.mark.parametrize("settings", [{"masks": [{"regex": r"req-\d+"}]}, {"ignore": ["$..request"]}])
def test_masks_and_ignore_apply_to_arguments(project, settings):
    stored, new = runs(("refund", {"request": "req-1"})), runs(("refund", {"request": "req-2"}))
    assert judged(project, stored, new, **settings)["status"] == "pass"


@pytest.mark.parametrize("samples", [1, 5])
@pytest.mark.parametrize("as_step", [False, True])
def test_a_plain_path_to_ignore_reaches_an_argument(project, samples, as_step):
    def sending(time, to="ana"):
        calls = {"tool_calls": [{"name": "send", "arguments": {"to": to, "sent_at": time}}]}
        return [{"output": "Sent."} | ({"steps": [calls]} if as_step else calls)] * 5

    project.suite(samples=samples, ignore=["$.sent_at"])
    project.replies(a=sending(1_790_000_000))
    project.run("update")
    project.replies(a=sending(1_790_086_400))
    project.check()
    project.replies(a=sending(1_790_000_000, to="ben"))
    project.check(code=1)
