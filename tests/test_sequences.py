"""Random days of work: edits, commands, reviews and outages in any order must keep the goldens' rules.

A failure prints the day's steps up to it.
"""

import pytest
from pytest_day import PytestDay
from suite_day import SuiteDay
from team_day import TeamDay

pytest_plugins = ["pytest_workspace"]


@pytest.mark.parametrize(("seed", "samples"), list(enumerate([1, 1, 5] * 4)))
def test_no_order_of_commands_loses_a_golden_or_approves_an_unseen_one(app, model, seed, samples):
    SuiteDay(app, model, seed, samples).live(steps=40)


@pytest.mark.parametrize(("seed", "samples"), list(enumerate([1, 5] * 2)))
def test_no_carry_over_or_merge_loses_a_golden_or_passes_one_for_an_unchecked_prompt(app, model, seed, samples):
    day = SuiteDay(app, model, seed, samples)
    day.run("update")
    while not (day.ever_carried and day.conflicts):
        assert len(day.commits) < 20
        day.work_on_two_branches()


@pytest.mark.parametrize("seed", range(6))
def test_no_order_of_pytest_runs_loses_a_golden_or_approves_an_unseen_one(app, model, seed):
    PytestDay(app, model, seed).live(steps=30)


@pytest.mark.parametrize("seed", range(4))
def test_if_changed_or_offline_is_green_a_full_check_of_a_steady_model_is_too(app, model, seed):
    day = TeamDay(app, model, seed, steady=True)
    day.live(steps=20)
    assert day.spared


@pytest.mark.parametrize("seed", range(4))
def test_all_stored_text_was_shown_first_or_agrees_with_what_was(app, model, seed):
    TeamDay(app, model, seed, steady=False).live(steps=30)
