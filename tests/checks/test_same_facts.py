"""`same_facts`, and the checks that `--changed` runs on goldens."""

import json

import pytest

WORDS = "Thank you for writing to us about your stay at the hotel next week. You may bring your {}."


@pytest.fixture
def hotel(project, server):
    def judge(seen):
        new = seen.prompt.partition("<output>")[2]
        grade = {"approved": "bring your dog", "new": "made up", "reason": "Another pet.", "pass": "dog" in new}
        return json.dumps(grade)

    server.answer = judge
    project.suite(judge="openai:judge", checks=[{"same_facts": True}], samples=3, tolerance=0.5)
    project.replies(a=[WORDS.format("dog"), WORDS.format("own dog"), WORDS.format("dog too")])
    project.run("update")
    assert not server.requests
    return project


def test_a_stored_sample_costs_no_call_and_a_rewording_passes(hotel, server):
    hotel.replies(a=WORDS.format("own dog"))
    hotel.check()
    assert not server.requests
    hotel.replies(a=WORDS.format("little dog"))
    hotel.check()
    (asked,) = server.requests
    assert asked.prompt.count("<approved>") == 3


@pytest.mark.parametrize("source", [(), ("--from", "run.json")])
def test_a_contradiction_quotes_both_sides_and_is_approved_once_seen(hotel, server, source):
    hotel.replies(a=[WORDS.format(pet) for pet in ("cat", "own cat", "cat too")])
    out = hotel.run("check", "--json", "run.json", code=1).out
    assert 'Another pet. The golden says "bring your dog", and the output "... You may bring your cat."' in out
    assert out.startswith("fail")
    assert "--force" not in out
    calls = len(server.requests)
    hotel.run("update", "--unchanged", *source)
    assert "dog" in hotel.read("goldens/s/a.golden")
    hotel.run("update", *source)
    golden = hotel.read("goldens/s/a.golden")
    assert golden.endswith("your cat.\n")
    assert "known_failures" not in golden
    assert hotel.check().statuses == {"a": "pass"}
    assert len(server.requests) == calls


def test_another_broken_check_still_stops_approval(hotel):
    hotel.suite(judge="openai:judge", checks=[{"same_facts": True}, {"not_contains": "cat"}], tolerance=0.5)
    hotel.replies(a=WORDS.format("cat"))
    hotel.check(code=1)
    hotel.run("update", code=1)
    hotel.run("update", "--force")
    assert 'known_failures: ["not_contains \\"cat\\""]' in hotel.read("goldens/s/a.golden")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"checks": [{"same_facts": True}]}, "Set `judge: PROVIDER`"),
        ({"judge": "openai:j", "checks": [{"same_facts": False}]}, "remove it"),
        ({"judge": "openai:j", "checks": [{"same_facts": True, "negate": True}]}, "no `field` or `negate`"),
    ],
)
def test_mistakes_are_told_before_any_call(project, settings, message):
    project.suite(**settings)
    project.replies(a="hello")
    assert message in project.refused()


@pytest.mark.parametrize(("more", "shortest"), [([{"not_contains": "hello"}], 1), ([], 7)])
def test_changed_runs_an_edited_check_on_the_goldens_that_it_skips(project, more, shortest):
    project.write("mine.py", "def is_long(text): return True")
    project.suite(["a", "b"], checks=[{"python": "mine:is_long"}])
    project.replies(a="hello", b="good morning")
    project.run("update")
    project.write("mine.py", f"def is_long(text): return len(text) >= {shortest}")
    project.suite(["a", "b"], checks=[{"python": "mine:is_long"}, *more])
    report = project.check("--changed", code=1)
    assert (report.statuses, report["summary"]["calls"]) == ({"a": "fail", "b": "skipped"}, 0)
    project.run("update", "--force")
    assert project.check("--changed").statuses == {"a": "skipped", "b": "skipped"}
