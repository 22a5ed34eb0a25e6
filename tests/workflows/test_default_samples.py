"""How many samples a golden gets when `samples` is not written."""

import pytest

from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import Project


def stored(project):
    return len(GoldenStore(Project(project.root)).read("s", "a").samples)


@pytest.mark.parametrize(
    ("settings", "samples"),
    [
        ({}, 5),
        ({"compare": "jaccard"}, 5),
        ({"tolerance": "auto"}, 5),
        ({"compare": "exact"}, 1),
        ({"tolerance": 0.7}, 1),
        ({"tolerance": 1}, 1),
        ({"tolerance": 0.7, "samples": 3}, 3),
    ],
)
def test_five_are_recorded_wherever_they_would_be_used(project, server, settings, samples):
    project.suite(provider="openai:m", **settings)
    project.run("update")
    assert (stored(project), len(server.requests)) == (samples, samples)
    project.check()
    assert len(server.requests) == samples + 1


@pytest.mark.parametrize(("settings", "samples"), [({}, 5), ({"tolerance": 0.7}, 1)])
def test_a_tolerance_flag_does_not_decide_what_is_recorded(project, server, settings, samples):
    project.suite(provider="openai:m", **settings)
    project.check("--tolerance", "0.8", code=1)
    project.run("update")
    assert (stored(project), len(server.requests)) == (samples, samples)


def test_a_recording_gives_what_it_has_unless_samples_is_written(project):
    project.suite()
    project.replies(a=["Yes"] * 3)
    project.run("update")
    assert (stored(project), project.check().statuses) == (3, {"a": "pass"})
    project.suite(samples=5)
    assert project.check(code=1).statuses == {"a": "stale"}
    project.run("update", code=3)


def test_a_golden_with_one_sample_holds_and_gets_five_when_it_is_next_recorded(project, server):
    project.suite(provider="openai:m", samples=1)
    project.run("update")
    project.suite(provider="openai:m")
    project.check("--offline")
    project.run("update")
    assert stored(project) == 1
    project.run("update", "--fresh")
    assert stored(project) == 5


def test_a_golden_that_still_holds_is_not_traded_for_fewer_samples(project):
    project.suite(system_text="Be brief.")
    project.replies(a=["Yes"] * 5)
    project.run("update")
    project.suite(system_text="Be short.")
    project.replies(a="Yes")
    project.check(code=1)
    project.run("update")
    assert (stored(project), project.check().statuses) == (5, {"a": "pass"})
