"""The verdict on behaviour after a prompt edit, `update --unchanged`, carry-overs and `update --run`."""

import json
import shutil

import pytest
from places import FROZEN
from shop_assistant import Shop
from workspace import Workspace

import snapgold

pytest_plugins = ["pytest_workspace"]


@pytest.fixture
def shop(project, server):
    shop = Shop(project, server)
    project.run("update")
    return shop


def behaviours(report):
    return {case["id"]: case.get("behaviour") for case in report["cases"]}


def not_passing(project, *flags):
    return {case: status for case, status in project.check(*flags, code=None).statuses.items() if status != "pass"}


def test_a_harmless_edit_of_40_cases_costs_two_calls_each_and_one_file(project, server):
    shop = Shop(project, server, cases=40)
    project.run("update")
    before, calls = project.goldens(), shop.calls
    shop.edit("Be brief", "Be short")
    out = project.run("check", code=1).out
    assert out.startswith("40 stale: 40 behave as before\n")
    assert "[-brief-]{+short+}" in out
    checked = shop.calls
    assert "40 approved" in project.run("update", "--unchanged").out
    assert shop.calls == checked
    project.run("check", "--changed")
    project.run("check", "--offline")
    assert shop.calls - calls <= 2 * 40
    after = project.goldens()
    assert before.items() < after.items()
    assert len(after) == len(before) + 1
    project.run("check")


def test_a_changed_fact_is_named_alone_and_stays_stale(project, shop):
    shop.edit("costs 102", "costs 950")
    report = project.check(code=1)
    assert set(report.statuses.values()) == {"stale"}
    assert behaviours(report) == dict.fromkeys(shop.items, "same") | {"itemac": "changed"}
    assert "950" in " ".join(report.case("itemac")["reasons"])
    assert report.text.startswith("1 moved: 1 changed in meaning\n6 stale: 5 behave as before, 1 changed\n")
    calls = shop.calls
    assert "5 approved, 1 still waiting" in project.run("update", "--unchanged").out
    assert not_passing(project, "--offline") == {"itemac": "stale"}
    project.run("update", "s/itemac")
    assert shop.calls == calls
    assert report.case("itemac")["output"] in project.read("goldens/s/itemac.golden")


def test_unchanged_judges_for_itself_where_no_check_did_and_approves_nothing_else(project, shop):
    shop.edit("costs 102", "costs 950\nnew costs 1")
    project.suite([*shop.items, "new"], provider="openai:m", system="prompts/p.md", samples=5)
    assert "5 approved, 2 still waiting" in project.run("update", "--unchanged").out
    assert not_passing(project, "--offline") == {"itemac": "stale", "new": "new"}


def test_a_verdict_holds_only_for_the_prompt_that_was_checked(project, shop):
    shop.edit("Be brief", "Be short")
    project.run("check", "--json", "run.json", code=1)
    shop.edit("costs 102", "costs 950")
    before = project.goldens()
    assert "6 refused" in project.run("update", "--unchanged", "--from", "run.json", code=1).out
    assert project.goldens() == before
    assert "Discarded 6 outputs" in project.run("update", "--unchanged").text
    assert not_passing(project, "--offline") == {"itemac": "stale"}


def test_a_report_from_ci_carries_over_without_calls(project, shop):
    shop.edit("costs 102", "costs 950")
    project.run("check", "--json", "run.json", code=1)
    no_key = {"OPENAI_API_KEY": None}
    project.run("update", "--unchanged", "--from", "run.json", env=no_key)
    assert not_passing(project, "--offline") == {"itemac": "stale"}
    project.run("update", "--from", "run.json", env=no_key)
    project.run("check", "--offline")


def test_small_drifts_cannot_add_up(project):
    words = [f"w{number}" for number in range(40)]
    for edit, status in enumerate(["new", "same", "same", "changed"]):
        project.suite(system_text=f"version {edit}", compare="jaccard")
        project.replies(a=" ".join(words[2 * edit :][:20] + [f"x{n}" for n in range(20)]))
        case = project.check(code=1).case()
        assert case.get("behaviour", "new") == status
        project.run("update", *(["--unchanged"] if edit else []))
    assert project.check("--offline", code=1).statuses == {"a": "stale"}


def test_the_next_edit_is_shown_against_the_carried_prompt(project, shop):
    shop.edit("Be brief", "Be short")
    project.run("update", "--unchanged")
    shop.edit("Be short", "Be curt")
    assert "[-short-]{+curt+}" in project.run("check", code=1).out


def test_a_changed_golden_ends_its_carry_over_and_prune_clears_what_is_spent(project, shop):
    shop.edit("Be brief", "Be short")
    project.run("update", "--unchanged")
    (first,) = (name for name in project.goldens() if "_carried" in name)
    project.write("goldens/s/itemaa.golden", project.read("goldens/s/itemaa.golden").replace("euros", "dollars"))
    assert not_passing(project, "--offline") == {"itemaa": "stale"}
    assert project.run("prune").out == "Every golden belongs to a case.\n"

    project.run("update", "s/itemaa")
    shop.edit("Be short", "Be curt")
    assert first not in project.run("prune").out
    project.run("update", "--unchanged")
    assert first not in project.run("prune", "s/itemab").out
    assert f"{first}\nNo golden needs 1 carry-over file." in project.run("prune").out
    project.run("prune", "--yes")
    assert first not in project.goldens()
    project.run("check", "--offline")


def test_a_carry_over_survives_editors_and_is_named_when_damaged(project, shop):
    shop.edit("Be brief", "Be short")
    project.run("update", "--unchanged")
    for name, content in project.goldens().items():
        project.write(name, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    project.run("check", "--offline")
    (name,) = (name for name in project.goldens() if "_carried" in name)
    project.write(name, "{")
    assert f"{name}: this carry-over is damaged" in project.refused("check", "--offline")


def test_the_first_format_of_carry_overs_still_opens(tmp_path):
    shutil.copytree(FROZEN / "carry-over-1", tmp_path / "old")
    old = Workspace(tmp_path / "old")
    assert old.check().statuses == {"a": "pass", "Größe b": "pass"}
    old.write("fixtures/s.yaml", old.read("fixtures/s.yaml").replace("third", "fourth"))
    assert "[-third-]{+fourth+}" in old.run("check", code=1).out


def test_a_failing_or_unanswered_case_is_never_carried_over(project):
    project.suite(["a", "b", "c"], system_text="one", checks=[{"not_contains": "oops"}])
    words = " ".join(f"w{number}" for number in range(30))
    project.replies(a=words, b=words, c=words)
    project.run("update")
    project.suite(["a", "b", "c"], system_text="two", checks=[{"not_contains": "oops"}])
    project.replies(a=words, b=f"{words} oops")
    assert behaviours(project.check(code=1)) == {"a": "same", "b": None, "c": None}
    project.run("update", "--unchanged", code=3)
    assert not_passing(project, "--offline") == {"b": "stale", "c": "stale"}


def test_shards_give_the_same_behaviours(project, shop):
    shop.edit("costs 102", "costs 950")
    for shard in (1, 2):
        project.run("check", f"--shard={shard}/2", f"--json={shard}.json", code=None)
    merged = project.report("report", "1.json", "2.json", code=1)
    assert behaviours(merged) == dict.fromkeys(shop.items, "same") | {"itemac": "changed"}


def test_the_python_api_carries_over(project):
    project.suite(system_text="one")
    project.replies(a="hello")
    project.run("update")
    project.suite(system_text="two")
    run = snapgold.check(root=project.root)
    assert run.cases[0].behaviour == "same"
    assert len(snapgold.approve(run, root=project.root, unchanged=True).carried_over) == 1


def test_update_run_stores_that_run_or_refuses(project):
    project.suite()
    project.replies(a="the first")
    first = project.check(code=1)["id"]
    project.replies(a="the second")
    second = project.check(code=1)["id"]
    project.replies(a="never seen")
    assert first in project.run("update", "--run", first, code=1).out
    project.run("update", "s/a", "--run", first, code=1)
    assert project.goldens() == {}
    project.run("update", "--run", second)
    assert project.read("goldens/s/a.golden").endswith("the second\n")


def test_a_reviewed_output_is_not_silently_replaced_after_a_change_of_branch(project):
    project.suite()
    project.replies(a="on main")
    project.run("update")
    project.replies(a="what was reviewed")
    project.check(code=1)
    project.write("goldens/s/a.golden", project.read("goldens/s/a.golden").replace("on main", "on the branch"))
    assert (
        "Discarded 1 output that the last check showed, because the golden changed" in project.run("update", code=1).err
    )


_TEST = """
    from itertools import count
    ASKED = count()
    def ask():
        return ("Sure" if next(ASKED) % 2 else "Yes") + ", it costs {price} euros"
    def test_a(golden):
        assert ask == golden(prompt={prompt!r})
"""


def test_pytest_shows_the_behaviour_and_its_results_are_carried_over(app):
    app.tests(_TEST.format(prompt="one", price=30))
    assert app.pytest("--snapshot-update").ret == 0
    before = app.goldens()
    app.tests(_TEST.format(prompt="two", price=30))
    assert "1 stale: 1 behaves as before" in app.pytest().text
    app.run("update", "--unchanged")
    assert app.pytest().ret == 0
    assert before.items() < app.goldens().items()
    app.tests(_TEST.format(prompt="three", price=99))
    assert "1 stale: 1 changed" in app.pytest().text
    app.run("update", "--unchanged")
    assert app.pytest().ret == 1


def test_a_rule_added_after_the_run_redacts_pytest_goldens_and_carried_prompts(app):
    app.tests(_TEST.format(prompt="the swordfish one", price="swordfish"))
    assert app.pytest().ret == 1
    app.write("snapgold.toml", "redact = [{regex = 'swordfish|marlin'}]")
    app.run("update")
    app.write("snapgold.toml", "redact = [{regex = 'swordfish'}]")
    app.tests(_TEST.format(prompt="the marlin two", price="swordfish"))
    assert app.pytest().ret == 1
    app.write("snapgold.toml", "redact = [{regex = 'swordfish|marlin'}]")
    assert "carried over" in app.run("update", "--unchanged").out
    stored = json.dumps([content.decode() for content in app.goldens().values()])
    assert "[REDACTED] two" in stored
    assert "swordfish" not in stored
    assert "marlin" not in stored
