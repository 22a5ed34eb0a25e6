"""Two branches that both touch the goldens, and `resolve`, on real repositories."""

import shutil

import pytest
from repository import commit, git, unmerged
from shop_assistant import Shop

from snapgold.store.goldens import GoldenStore
from snapgold.suites.project import Project

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def branches(project, ours, theirs):
    """Runs each function on a branch of its own, and ends on ours. Returns the files of both."""
    repo, files = project.root.parent, {}
    git(repo, "init", "-b", "main")
    commit(repo)
    for name, work in (("theirs", theirs), ("ours", ours)):
        git(repo, "checkout", "-b", name, "main")
        work()
        commit(repo)
        files[name] = project.goldens()
    return files


def merge(project, how="merge"):
    git(project.root, how, "theirs", check=False)
    return unmerged(project.root)


@pytest.fixture
def shop(project, server):
    shop = Shop(project, server, cases=3)
    project.run("update")
    return shop


@pytest.fixture
def both_recorded(project, shop):
    def record(old, new):
        return lambda: (shop.edit(old, new), project.run("update"))

    return branches(project, record("a shop", "our shop"), record("Be brief", "Be short"))


def test_two_harmless_edits_merge_cleanly_and_their_sum_is_stale(project, shop):
    def edit(old, new):
        return lambda: (shop.edit(old, new), project.run("update", "--unchanged"), project.run("prune", "--yes"))

    edit("You work", "You serve")()
    branches(project, edit("a shop", "our shop"), edit("Be brief", "Be short"))
    assert merge(project) == []
    assert set(project.check("--offline", code=1).statuses.values()) == {"stale"}
    project.run("check", code=1)
    project.run("update", "--unchanged")
    project.run("check")


@pytest.mark.parametrize(("flags", "side"), [((), "ours"), (["--ours"], "ours"), (["--theirs"], "theirs")])
@pytest.mark.parametrize("how", [("merge",), ("cherry-pick",), ("merge", "--squash")])
def test_resolve_keeps_one_side_whole_with_its_samples(project, shop, both_recorded, flags, side, how):
    git(project.root, *how, "theirs", check=False)
    assert unmerged(project.root)
    assert "snapgold resolve" in project.refused("check", "--offline")
    calls = shop.calls
    assert "Resolved 3 goldens" in project.run("resolve", *flags, cwd="prompts").out
    assert (project.goldens(), shop.calls) == (both_recorded[side], calls)
    assert git(project.root, "diff", "--name-only") == ""
    assert project.run("resolve").out == "No golden has a conflict.\n"
    assert {tuple(case["reasons"]) for case in project.check("--offline", code=1)["cases"]} == {
        ("the system prompt changed",)
    }


def test_in_a_rebase_the_sides_are_those_of_git(project, both_recorded):
    assert merge(project, "rebase")
    project.run("resolve", "--theirs")
    assert project.goldens() == both_recorded["ours"]


def test_sides_can_be_chosen_case_by_case(project, both_recorded):
    merge(project)
    assert "2 goldens still in conflict" in project.run("resolve", "--theirs", "s/itemaa").out
    project.run("resolve")
    for case, side in (("itemaa", "theirs"), ("itemab", "ours")):
        assert project.goldens()[f"goldens/s/{case}.golden"] == both_recorded[side][f"goldens/s/{case}.golden"]
    assert unmerged(project.root) == []
    assert "samples" not in project.run("check", "--offline", code=1).out


def test_markers_that_were_committed_are_resolved_too(project, both_recorded):
    merge(project)
    commit(project.root)
    project.run("resolve", "--theirs")
    assert project.goldens() == both_recorded["theirs"]


def test_a_conflict_that_was_ended_by_hand_is_kept(project, both_recorded):
    merge(project)
    edited = both_recorded["theirs"]["goldens/s/itemaa.golden"] + b"And more.\n"
    project.write("goldens/s/itemaa.golden", edited)
    assert "kept as you left it" in project.run("resolve").out
    assert project.goldens()["goldens/s/itemaa.golden"] == edited
    assert "samples" not in project.run("check", "--offline", code=1).out


def test_a_golden_that_one_side_deleted_is_not_lost(project, shop):
    def drop():
        project.suite(shop.items[1:], provider="openai:m", system="prompts/p.md", samples=5)
        project.run("prune", "--yes")

    files = branches(project, drop, lambda: project.run("update", "s/itemaa", "--fresh"))
    assert merge(project)
    assert "the other side has no such golden" in project.run("resolve").out
    assert project.goldens() == files["theirs"]


def test_one_sides_output_never_stands_under_the_other_sides_prompt(project):
    lines = "".join(f"line {number}\n" for number in range(9))
    project.suite(system_text="one")
    project.replies(a=lines + "yes")
    project.run("update")

    def new_prompt():
        project.suite(system_text="two")
        project.run("update")

    def new_output():
        project.replies(a=lines + "no")
        project.run("update", "--fresh")

    files = branches(project, new_prompt, new_output)
    assert merge(project) == ["project/goldens/s/a.golden"]
    git(project.root, "merge", "--abort")
    # With this option git blends the two without a word.
    git(project.root, "merge", "--no-commit", "--strategy-option=ours", "theirs")
    assert project.goldens() not in files.values()
    project.run("resolve")
    assert project.goldens() == files["ours"]


def samples(project, case_id):
    return [each.text for each in GoldenStore(Project(project.root)).read("s", case_id).samples]


def test_two_goldens_with_equal_samples_keep_them_through_a_clean_merge(project):
    project.suite(["a"])
    project.replies(a=["Yes"] * 5, b=["Yes"] * 5)
    project.run("update")

    def record_again():
        project.replies(a=["No"] * 5, b=["Yes"] * 5)
        project.run("update", "--fresh")

    branches(project, record_again, lambda: (project.suite(["a", "b"]), project.run("update")))
    assert merge(project) == []
    assert (samples(project, "a"), samples(project, "b")) == (["No"] * 5, ["Yes"] * 5)


@pytest.mark.parametrize("recorded_meanwhile", ["s/a", "s/b"])
def test_a_stashed_golden_comes_back_with_its_samples(project, recorded_meanwhile):
    def record(word, *selectors):
        rows = [f"{word} {number}" for number in range(5)]
        project.replies(a=rows, b=rows)
        project.run("update", "--fresh", *selectors)
        return rows

    project.suite(["a", "b"])
    record("first")
    git(project.root, "init")
    commit(project.root)
    stashed = record("stashed", "s/a")
    git(project.root, "stash", "--", "goldens")
    record("later", recorded_meanwhile)
    project.run("prune", "--yes")
    commit(project.root)
    git(project.root, "stash", "pop", check=False)
    project.run("resolve", "--theirs")
    assert (sorted(samples(project, "a")), len(samples(project, "b"))) == (stashed, 5)
    assert len([name for name in project.goldens() if name.endswith(".json")]) == 2


def test_prune_deletes_the_samples_that_no_golden_names(project):
    project.suite()
    project.replies(a=["Yes"] * 5)
    project.run("update")
    whole = project.goldens()
    project.write("goldens/s/_data/0123456789abcdef.json", "[]")
    assert "No golden needs 1 data file" in project.run("prune").out
    project.run("prune", "--yes")
    assert project.goldens() == whole


def test_what_cannot_be_resolved_is_left_and_named(project, shop):
    marked = "<<<<<<< a\n" + project.read("goldens/s/itemaa.golden")
    project.write("goldens/s/itemaa.golden", marked)
    assert "from git" in project.refused("resolve", env={"GIT_CEILING_DIRECTORIES": str(project.root.parent)})
    git(project.root, "init")
    assert "itemaa.golden: git has no whole version" in project.refused("resolve")
    assert project.read("goldens/s/itemaa.golden") == marked
    assert "do not go together" in project.refused("resolve", "--ours", "--theirs")


def test_diff_base_sets_a_changed_fact_apart_from_noise_and_carry_overs(project, server):
    shop = Shop(project, server, cases=8)
    project.run("update")
    git(project.root, "init", "-b", "main")
    commit(project.root)
    shop.edit("costs 102", "costs 950")
    project.run("update", "s/itema[a-e]")
    project.run("update", "--unchanged")
    calls = shop.calls
    report = project.report("diff", "--base", "main")
    assert shop.calls == calls
    assert [case["id"] for case in report["cases"] if case["behaviour"] != "same"] == ["itemac"]
    assert "950" in " ".join(report.case("itemac")["reasons"])
    assert "carried over" in report.case("itemah")["reasons"][0]
    assert "8 goldens: 1 changed, " in report.text
    assert " reworded" in report.text
    assert "7 goldens were only reworded or carried over" in report.text
    assert "[-102-]{+950+}" in report.text
