"""The everyday loop: update, check, diff."""

import json
import shutil

import pytest
from model_server import Raw, Says
from workspace import Workspace


def test_the_loop_against_a_server(project, server, api):
    project.write("prompts/p.md", "Be brief.\n")
    project.suite(provider=api, system="prompts/p.md", samples=1)
    server.always("Your refund arrives in five days")
    assert project.check(code=1).statuses == {"a": "new"}
    assert project.goldens() == {}
    project.run("update")
    assert len(server.requests) == 1
    assert project.check().statuses == {"a": "pass"}

    project.write("prompts/p.md", "Be very brief.\n")
    server.always("Your refund arrives in nine days")
    stale = project.check(code=1).case()
    assert (stale["status"], stale["reasons"][:2]) == (
        "stale",
        ['"five days" became "nine days"', "the system prompt changed"],
    )
    assert stale["similarity"] == pytest.approx(5 / 7)
    assert "[-five-]{+nine+}" in project.run("diff").out

    server.always("never shown")
    project.run("update")
    assert project.read("goldens/s/a.golden").endswith("\n---\nYour refund arrives in nine days\n")
    offline = project.check("--offline", env={"ANTHROPIC_API_KEY": None, "OPENAI_API_KEY": None})
    assert (offline.statuses, offline["summary"]["calls"], len(server.requests)) == ({"a": "pass"}, 0, 3)


def test_init_leaves_a_project_that_passes_and_overwrites_nothing(tmp_path):
    fresh = Workspace(tmp_path / "new")
    fresh.run("init")
    assert set(fresh.check().statuses.values()) == {"pass"}
    fresh.write("prompts/support.md", "mine")
    assert "already" in fresh.run("init").out
    assert fresh.read("prompts/support.md") == "mine"


def test_init_for_a_live_model_asks_for_samples(project, server):
    project.run("init", "--provider", "openai:m")
    assert server.requests == []
    project.run("update")
    assert len(server.requests) == 10


def test_the_json_report_has_the_documented_shape(project):
    project.suite(["a", "b"])
    project.replies(a='{"priority": "critical"}', b="same")
    project.run("update")
    project.replies(a='{"priority": "low"}', b="same")
    report = project.check(code=1)
    assert (report["version"], report["verdict"], report["reasons"]) == (1, "fail", [])
    counts = {"cases": 2, "pass": 1, "drift": 1, "calls": 2} | dict.fromkeys(
        ["fail", "stale", "new", "error", "known", "skipped"], 0
    )
    assert counts.items() <= report["summary"].items()
    case = report.case("a")
    assert (case["suite"], case["reasons"], case["output"]) == (
        "s",
        ["$.priority: critical -> low"],
        '{"priority": "low"}',
    )
    assert len(case["prompt_hash"]) == 64
    assert case["request"] == {"messages": [{"role": "user", "content": "a"}]}


def test_output_leads_with_what_needs_attention_and_ends_with_the_next_command(project):
    project.suite(["fine", "moved"])
    project.replies(fine="x", moved="one two three")
    project.run("update")
    project.replies(fine="x", moved="four five six")
    done = project.run("check", code=1)
    assert done.out.startswith("1 moved: 1 changed in meaning\n\ndrift    s/moved")
    assert "snapgold update" in done.out.splitlines()[-1]
    assert "only rephrased" not in done.out
    assert "\x1b" not in done.text
    assert "\x1b" in project.run("check", code=1, env={"FORCE_COLOR": "1"}).out
    assert "\x1b" not in project.run("check", code=1, env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).out


def test_a_passing_output_replaces_its_golden_only_on_request(project):
    project.suite()
    project.replies(a="a b c d e f g h i j")
    project.run("update")
    before = project.goldens()
    project.replies(a="a b c d e f g h i j k")
    project.run("update")
    assert project.goldens() == before
    project.run("update", "--fresh")
    assert "j k" in project.read("goldens/s/a.golden")


def test_recording_the_same_reply_again_changes_no_byte(project, server):
    project.suite(provider="openai:m", samples=3)
    project.run("update")
    before = project.goldens()
    assert "0 approved" in project.run("update", "--fresh").out
    assert project.goldens() == before


def test_an_output_for_an_older_prompt_is_not_approved(project, server):
    project.suite(provider="openai:m", prompt_text="old {{ input }}")
    project.check(code=1)
    project.suite(provider="openai:m", prompt_text="new {{ input }}")
    project.run("update")
    assert project.read("goldens/s/a.golden").endswith("You said: new a\n")


def test_another_providers_outputs_need_the_same_flag(project):
    project.suite(samples=1)
    project.replies(a="the usual")
    project.run("update")
    project.replies(file="other.jsonl", a="something else")
    report = project.check("--provider", "replay:other.jsonl", code=1)
    assert "the provider changed" in report.text
    assert "snapgold update --provider replay:other.jsonl" in report.text
    assert "needs --provider replay:other.jsonl" in project.run("update").out
    assert "the usual" in project.read("goldens/s/a.golden")
    (project.root / "other.jsonl").unlink()
    project.run("update", "--provider", "replay:other.jsonl")
    assert "something else" in project.read("goldens/s/a.golden")


def test_update_approves_what_a_stricter_flag_showed_as_drift(project):
    project.suite()
    project.replies(a="a b c d e f g h i j")
    project.run("update")
    project.replies(a="a b c d e f g h i j k")
    project.check("--tolerance", "1", code=1)
    project.run("update")
    assert "j k" in project.read("goldens/s/a.golden")


def test_results_of_separate_checks_are_all_approved(project, server):
    project.suite(["a", "b"], provider="openai:m")
    project.check("s/a", code=1)
    project.check("s/b", code=1)
    project.check("--offline", code=1)
    project.run("update")
    assert (len(server.requests), sum(name.endswith(".golden") for name in project.goldens())) == (10, 2)


def test_update_changes_only_the_case_that_succeeded(project, server):
    project.write("snapgold.toml", "max_attempts = 1")
    project.suite(["ok", "down", "left-out"], provider="openai:m", samples=1)
    project.run("update")
    project.write("goldens/s/NOTES.md", "ours")
    before = project.goldens()
    server.answer = lambda seen: Raw(500) if seen.prompt == "down" else "quite different"
    project.run("update", "s/ok", "s/down", "--fresh", code=3)
    after = project.goldens()
    assert after.keys() == before.keys()
    assert [name for name in before if before[name] != after[name]] == ["goldens/s/ok.golden"]


@pytest.mark.parametrize(
    ("reply", "reason"), [(Says("half a", stop="max_tokens"), "max_tokens"), (Says(" \n"), "empty")]
)
def test_a_cut_off_or_empty_reply_fails_and_is_never_approved(project, server, api, reply, reason):
    project.suite(provider=api)
    server.always(reply)
    case = project.check(code=1).case()
    assert case["status"] == "fail"
    assert reason in case["reasons"][0]
    project.run("update", "--force", code=1)
    assert project.goldens() == {}


def test_an_outage_is_not_drift_but_does_not_hide_one(project):
    project.suite(["a", "b"])
    project.replies(a="one", b="two")
    project.run("update")
    project.replies(a="one")
    report = project.check(code=3)
    assert (report["verdict"], report.statuses) == ("error", {"a": "pass", "b": "error"})
    project.replies(a="uno")
    assert project.check(code=1).statuses == {"a": "drift", "b": "error"}


def test_new_and_stale_keep_their_status_without_a_reply(project):
    project.suite()
    project.replies(a="one")
    project.run("update")
    project.suite(["a", "b"], system_text="edited")
    project.replies()
    assert project.check(code=1).statuses == {"a": "stale", "b": "new"}


def test_allow_stale_judges_the_output_only(project):
    project.suite(["a", "b"])
    project.replies(a="one", b="two")
    project.run("update")
    project.suite(["a", "b"], system_text="edited")
    project.replies(a="one", b="three")
    assert project.check("--allow-stale", code=1).statuses == {"a": "pass", "b": "drift"}
    project.run("update")
    assert project.check("--offline").statuses == {"a": "pass", "b": "pass"}


def test_changed_calls_only_where_something_changed(project, server):
    cases = [{"id": name, "input": name} for name in "abc"]
    project.suite(cases, provider="openai:m")
    project.run("update")
    assert project.check("--changed", env={"OPENAI_BASE_URL": "unusable"})["summary"]["skipped"] == 3
    cases[0]["input"] = "edited"
    cases[1]["options"] = {"params": {"seed": 1}}
    project.suite(cases, provider="openai:m")
    report = project.check("--changed", code=1)
    assert report.statuses == {"a": "stale", "b": "pass", "c": "skipped"}
    assert "the params changed" in report.case("b")["notes"][0]


def test_depends_on_tracks_a_prompt_that_lives_in_code(project):
    project.write("app/bot.py", "def answer(request):\n    return 'hi'\n")
    project.suite(provider="python:app.bot:answer")
    project.run("update")
    assert project.check("--changed").statuses == {"a": "pass"}
    project.suite(provider="python:app.bot:answer", depends_on=["app"])
    project.run("update")
    project.check("--offline")
    project.write("app/bot.py", "def answer(request):\n    return  'hi'\n")
    assert project.check("--offline", code=1).case()["reasons"][0] == "a file in `depends_on` changed"


def test_a_subfolder_and_a_copy_give_the_same_results(project, tmp_path):
    project.write("prompts/p.md", "Hello")
    project.write("app/x.py", "pass")
    project.suite(system="prompts/p.md", depends_on=["app/*.py"])
    project.replies(a="one")
    project.run("update")
    shutil.copytree(project.root, tmp_path / "copy")
    assert Workspace(tmp_path / "copy").check(cwd="app")["cases"] == project.check()["cases"]


def test_selectors_and_tags(project):
    project.suite([{"id": "x/1", "input": "q", "tags": ["smoke"]}, "x/2", "y[1]"])
    project.suite(["z"], name="t")
    project.replies(dict.fromkeys(["x/1", "x/2", "y[1]", "z"], "out"))
    selections = {
        "s/x*": {"x/1", "x/2"},
        "s/y[1]": {"y[1]"},
        "t": {"z"},
        "*/z": {"z"},
        "fixtures/t.yaml": {"z"},
        "--tag=smoke": {"x/1"},
    }
    for selector, ids in selections.items():
        assert project.check(selector, code=1).statuses.keys() == ids
    assert "Did you mean `s/x/1`" in project.refused("check", "s/x/11")
    assert "matches no case" in project.refused("check", "t", "nothing")
    assert "tag" in project.refused("check", "--tag", "absent")


def test_prune_lists_then_deletes_only_undeclared_goldens(project):
    project.suite(["keep", "drop"], samples=2)
    project.suite(["keep"], name="gone", system_text="x")
    project.replies(keep=["1", "2"], drop=["3", "4"])
    project.run("update")
    project.suite(["keep"], samples=2)
    (project.root / "fixtures/gone.yaml").unlink()
    project.write("goldens/_pytest/t.golden", "pytest's")
    project.write("goldens/s/NOTES.md", "ours")
    before = project.goldens()
    assert "goldens/s/drop.golden" in project.run("prune").out
    project.write("fixtures/broken.yaml", "cases: [")
    project.refused("prune", "--yes")
    assert project.goldens() == before
    (project.root / "fixtures/broken.yaml").unlink()
    project.run("prune", "--yes")
    left = [name for name in project.goldens() if "_data" not in name]
    assert left == ["goldens/_pytest/t.golden", "goldens/s/NOTES.md", "goldens/s/keep.golden"]
    assert len([name for name in project.goldens() if name.endswith(".json")]) == 1
    assert project.check().statuses == {"keep": "pass"}


def test_record_writes_rows_that_answer_their_own_prompt_only(project, server):
    project.suite(provider="openai:m")
    project.run("update", "--record", "rec.jsonl")
    project.run("check", "--record", "rec.jsonl")
    (row,) = map(json.loads, project.read("rec.jsonl").splitlines())
    assert {"id": "a", "suite": "s", "model": "served-model", "output": "You said: a"}.items() <= row.items()
    project.suite(provider="replay:rec.jsonl")
    assert project.check().case()["prompt_hash"] == row["prompt_hash"]
    project.suite(provider="replay:rec.jsonl", system_text="edited")
    report = project.check(code=1)
    assert report.statuses == {"a": "stale"}
    assert "--provider anthropic:" in report.text


def test_record_refuses_to_overwrite_another_kind_of_file(project, server):
    project.suite(provider="openai:m")
    project.write("notes.txt", "precious")
    assert "notes.txt:1" in project.refused("check", "--record", "notes.txt")
    assert (project.read("notes.txt"), server.requests) == ("precious", [])


def test_secrets_are_redacted_before_storing_and_masks_apply_when_comparing(project, server):
    settings = {"provider": "openai:m", "compare": "exact", "redact": [{"regex": r"sk-\w+"}]}
    project.suite([{"id": "a", "input": "my key is sk-input1"}], **settings)
    server.always("Use sk-secret1 on 2026-01-05")
    project.run("update", "--record", "rec.jsonl")
    server.always("Use sk-secret1 on 2026-03-09")
    project.check(code=1)
    stored = b"".join(
        path.read_bytes() for path in project.root.rglob("*") if path.is_file() and path.suffix != ".yaml"
    )
    assert b"Use [REDACTED:70] on 2026-01-05" in stored
    assert b"sk-secret" not in stored
    assert b"sk-input" not in stored
    project.suite([{"id": "a", "input": "my key is sk-input1"}], **settings, masks=["date"])
    assert project.check().statuses == {"a": "pass"}
    server.always("Use sk-secret2 on 2026-03-09")
    assert project.check(code=1).statuses == {"a": "drift"}


def test_the_state_folder_ignores_itself(project):
    project.suite()
    project.replies(a="x")
    project.check(code=1)
    assert project.read(".snapgold/.gitignore") == "*\n"
