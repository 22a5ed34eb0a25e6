"""`matrix` ranks candidates by their facts, before their wording."""

import os
import time

import pytest

CANDIDATES = ("--model", "wrong", "--provider", "openai:wordy")


def test_changed_facts_rank_below_changed_wording_and_the_old_model_is_not_called(desk):
    report, requests = desk.calls_of("matrix", *CANDIDATES)
    wordy, wrong = report["candidates"]
    assert (wordy["provider"], wordy["changed_fact"], wordy["changed_wording"]) == ("openai:wordy", 0, 4)
    assert (wrong["provider"], wrong["same"], wrong["changed"], wrong["changed_fact"]) == ("openai:wrong", 2, 2, 2)
    assert (wordy["dollars_per_1000"], wrong["dollars_per_1000"]) == (pytest.approx(4), pytest.approx(6))
    assert 0 <= wordy["latency_p50"] <= wordy["latency_p95"]
    assert {seen.body["model"] for seen in requests} == {"wrong", "wordy"}
    assert "snapgold check --provider openai:wordy" in report.text
    assert "in fixtures/s.yaml:2" in report.text


def test_failed_checks_and_errors_are_counted_in_their_candidates_rows(desk):
    desk.configure(checks=[{"not_contains": "Jonas"}])
    report, _ = desk.calls_of("matrix", "--model", "down", "--model", "wrong", "--model", "m")
    rows = [(each["provider"], each["same"], each["failed"], each["errors"]) for each in report["candidates"]]
    assert rows == [("openai:m", 4, 0, 0), ("openai:wrong", 2, 1, 0), ("openai:down", 0, 0, 4)]


def test_it_needs_a_candidate_and_compare_points_to_it(project, desk):
    assert "name the candidates" in project.refused("matrix")
    two = ("--candidate", "provider=openai:wordy", "--candidate", "provider=openai:wrong")
    assert "matrix" in project.refused("compare", *two)


def test_an_answer_with_a_broken_candidate_is_whole_so_the_next_run_draws_new_replies(desk):
    command = ("matrix", "--model", "down", "--model", "m")
    assert desk.calls_of(*command)[0]["candidates"][0]["agreement"] == 1
    desk.hour = lambda prompt, body: 11
    report, _ = desk.calls_of(*command)
    assert (report["candidates"][0]["changed_fact"], report["notes"]) == (1, [])


def test_the_replies_of_a_partial_answer_serve_only_the_same_question_and_only_for_a_day(project, desk):
    desk.configure(params={"max_tokens": 1000})
    command = ("matrix", "--model", "m", "--model", "wordy")
    desk.calls_of(*command, "--budget", "0.02", code=3)
    assert not any("resumed" in note for note in desk.calls_of("matrix", "--model", "m")[0]["notes"])
    (journal,) = (project.root / ".snapgold" / "questions").rglob("*.jsonl")
    os.utime(journal, (0, time.time() - 90_000))
    assert not any("resumed" in note for note in desk.calls_of(*command)[0]["notes"])
    assert not list((project.root / ".snapgold" / "questions").iterdir())


@pytest.mark.parametrize("models", [["m", "n"], ["m", "n", "o"]], ids=["two", "three"])
def test_a_tie_is_told(desk, models):
    report, _ = desk.calls_of("matrix", "--model", "wrong", *(f"--model={each}" for each in models))
    (headline,) = [line for line in report.text.splitlines() if " tie: each agrees on 100%" in line]
    assert (headline.count("openai:"), "closest" in report.text) == (len(models), False)
