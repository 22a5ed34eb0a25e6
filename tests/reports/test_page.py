"""What the HTML report shows, and the command that it builds, in Chromium and Firefox."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from browser import PHONE
from changed import HOSTILE, ODD_IDS, changed, shifted
from selenium.webdriver import ActionChains, Keys

NO_OOPS = [{"not_contains": "oops"}]


def names(page):
    return page.texts(".case .name")


def tick(page, name):
    page.click(f'[aria-label="Approve {name}"]')


def copied(page):
    """Presses the key that copies the command, and pastes it."""
    page.press("c")
    page.wait_until(lambda: page.text("#copy") == "Copied")
    box = page.run("return document.body.appendChild(document.createElement('textarea'))")
    page.run("arguments[0].addEventListener('keydown', (event) => event.stopPropagation()); arguments[0].focus()", box)
    ActionChains(page.driver).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    return page.run("arguments[0].remove(); return arguments[0].value", box)


def in_a_shell(project, command, **env):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["sh", "-c", command], cwd=project.root, env=project.env | {"PATH": path} | env, check=False)
    return done.returncode


def test_filter_search_tick_copy_and_run(project, open_page):
    before = {"same": "x", "broke": "x", "moved": "in five days", "other": "one"}
    after = {"same": "x", "broke": "oops", "moved": "in nine days", "other": "uno"}
    report = changed(project, before, after, checks=NO_OOPS)
    page = open_page()
    assert page.text("#details") == "4 cases: 1 fail, 2 drift, 1 pass"
    assert names(page) == ["s/broke", "s/other", "s/moved"]
    page.button("pass 1").click()
    assert (names(page), page.texts(".case input")) == (["s/same"], [])
    page.button("drift 2").click()
    page.fill("#search", "in NINE days")
    assert (names(page), page.texts("del, ins")) == (["s/moved"], ["five", "nine"])
    tick(page, "s/moved")
    assert copied(page) == f"snapgold update s/moved --run {report['id']}"
    assert in_a_shell(project, copied(page)) == 0
    assert project.check(code=1).statuses == {"same": "pass", "broke": "fail", "moved": "pass", "other": "drift"}

    project.write("home/Downloads/it's ci.json", json.dumps(report))
    page.button("Clear").click()
    page.fill("#search", "")
    page.button("to look at").click()
    page.press("jjkx")
    page.fill("#file", "~/Downloads/it's ci.json")
    page.press(Keys.ENTER)
    assert f"s/broke --force --run {report['id']} --from" in copied(page)
    assert in_a_shell(project, copied(page), HOME=str(project.root / "home")) == 0
    assert project.check(code=1).statuses == {"same": "pass", "broke": "known", "moved": "pass", "other": "drift"}


def test_the_path_box_takes_a_path_as_people_give_it(project, open_page):
    changed(project, {"a": "one"}, {"a": "uno"})
    page = open_page()
    tick(page, "s/a")
    meant = {
        " ~/run (1).json ": "/home/me/run (1).json",
        "$HOME/run.json": "/home/me/run.json",
        '"/a b/run.json"': "/a b/run.json",
        "/a\\ b/run\\ \\(1\\).json": "/a b/run (1).json",
        "file:///a%20b/%C3%A9%.json": "/a b/é%.json",
        "~run$(x).json": "~run$(x).json",
        "": "run.json",
    }
    for typed, path in meant.items():
        page.fill("#file", typed)
        word = page.text("#command").partition(" --from ")[2]
        read = subprocess.check_output(["/bin/sh", "-c", f"printf '%s|' {word}"], env={"HOME": "/home/me"})
        assert read.decode() == f"{path}|"


def test_the_command_selects_exactly_the_ticked_cases_for_any_id(project, open_page):
    project.suite([*ODD_IDS, "nulX"], name="-s")
    project.replies(file="other replies.jsonl", outputs=dict.fromkeys([*ODD_IDS, "nulX"], "x"))
    provider = ("--provider", "replay:other replies.jsonl")
    project.check(*provider, code=1)
    page = open_page()
    page.button("Tick these 11 cases").click()
    for left_out in ("x1", "nulX"):
        tick(page, f"-s/{left_out}")
    assert in_a_shell(project, copied(page)) == 0
    statuses = project.check(*provider, code=1).statuses
    assert {case for case, status in statuses.items() if status != "pass"} == {"x1", "nulX"}
    assert not (project.root / "pwned").exists()


def test_a_models_text_stays_text(project, open_page):
    changed(project, {"<b>a</b>": "x"}, {"<b>a</b>": HOSTILE}, checks=[{"equals": "</script>"}])
    page = open_page()
    assert "\\x1b[31m \\x00 \\ud83d 👍 <script>window.pwned = 1</script>" in page.text(".diff")
    assert (page.run("return window.pwned"), page.texts("img, a")) == (None, [])
    assert names(page) == ["s/<b>a</b>"]


def test_many_cases_come_a_page_at_a_time_under_their_prompt_change(project, open_page):
    code = "\n".join(f"line {number}" for number in range(20))
    before = {f"c{number}": code for number in range(100)}
    changed(project, before, before, code=0, system_text="Be brief.")
    project.suite(list(before), system_text="Be wordy.")
    project.replies(before | {f"c{number}": f"```\n{code}\n```" for number in range(44)})
    project.check(code=1)
    page = open_page()
    assert page.texts(".prompt del, .prompt ins") == ["brief", "wordy"]
    page.button("44 cases now in a code fence").click()
    assert len(names(page)) == 40
    page.button("Show more (4 left)").click()
    assert len(names(page)) == 44
    page.button("Show 16 unchanged lines").click()
    assert page.text(".case").count("line 10") == 2
    page.button("Side by side").click()
    assert page.texts(".diff.two") == []
    page.run("arguments[0].focus()", page.button("similarity 0.96 to 1.00"))
    page.press(Keys.ENTER)
    assert page.text("#count") == "56 of 100 cases"


def test_the_noise_range_in_light_and_dark(project, open_page):
    shifted(project)
    page = open_page()
    assert "s shifted as a whole" in page.text(".finding")
    assert (len(page.texts("svg .usual")), page.texts("svg .limit")) == (1, [])
    assert page.find("html").value_of_css_property("color-scheme") == "light dark"
    backgrounds = []
    for _ in range(3):
        backgrounds.append(page.find("body").value_of_css_property("background-color"))
        page.click("#theme")
    assert backgrounds[0] == backgrounds[2] != backgrounds[1]


def test_the_headline_and_the_filters_agree_and_a_fixed_case_stands_out(project, open_page):
    project.suite(["kept", "fixed", "broke", "never"], checks=NO_OOPS)
    project.replies(kept="one", fixed="oops a b c", broke="fine", never="oops")
    project.replies(file="new.jsonl", kept="uno", fixed="a b c", broke="oops", never="oops")
    page = open_page("compare", "--candidate", "provider=replay:new.jsonl")
    counted = ["1 REGRESSION", "1 fixed", "1 known", "1 pass"]
    assert page.texts("h1") == [f"fail 4 cases: {', '.join(counted)}"]
    assert [" ".join(text.split()[::-1]) for text in page.texts("#filters button")[1:-1]] == counted
    assert names(page) == ["s/broke", "s/fixed", "s/never", "s/kept"]
    fixed, passed = (page.find(f".case .is-{word}").value_of_css_property("color") for word in ("fixed", "pass"))
    assert fixed != passed


def test_outputs_that_both_sides_of_a_comparison_share_are_not_to_look_at(project, open_page):
    project.suite(["same", "other"])
    project.replies(same="one", other="two")
    project.replies(file="new.jsonl", same="one", other="dos")
    page = open_page("compare", "--candidate", "provider=replay:new.jsonl")
    assert (page.texts("#filters button")[0], names(page)) == ("to look at 1", ["s/other"])


def test_a_search_for_a_name_lists_that_case_first(project, open_page):
    before = {"q-10": "one two", "q-11": "one two", "q-1": "one two three four"}
    changed(project, before, {"q-10": "uno", "q-11": "uno", "q-1": "one two three more"}, compare="exact")
    page = open_page()
    for typed in ("s/q-1", "Q-1"):
        page.fill("#search", typed)
        assert names(page) == ["s/q-1", "s/q-10", "s/q-11"]


def test_drift_and_a_shift_differ_in_colour(project, open_page):
    changed(project, {"a": "one"}, {"a": "uno"})
    colour = """const badge = document.querySelector(".badge"); badge.className = `badge is-${arguments[0]}`;
        return getComputedStyle(badge).color"""
    page = open_page()
    assert len({page.run(colour, word) for word in ("drift", "shifted", "stale", "fail", "pass")}) == 5


def test_a_flaky_case_is_found_under_both_of_its_counts(project, open_page):
    changed(project, {"a": "one", "b": "two"}, {"a": ["uno", "one"], "b": "two"}, "--retries", "1", code=0)
    page = open_page()
    assert page.texts("h1") == ["pass 2 cases: 2 pass (1 flaky)"]
    assert page.texts("#filters button") == ["to look at 1", "pass 2", "flaky 1", "all 2"]


@pytest.mark.parametrize("cases", [4, 30])
def test_a_phone_shows_everything_whole(project, open_page, cases):
    ids = [f"a-case-with-a-very-long-name-that-has-no-space-in-it-at-all-{number}" for number in range(cases)]
    before = dict.fromkeys(ids, json.dumps({"a_long_key_" * 6: "x" * 90, "priority": "high"}))
    changed(project, before, dict.fromkeys(ids, json.dumps({"priority": "low"})))
    page = open_page(size=PHONE)
    page.button("Tick these").click()
    page.assert_fits()
    page.button("Diffs").click()
    page.assert_fits()
    assert page.text(".reason").endswith("...)")
