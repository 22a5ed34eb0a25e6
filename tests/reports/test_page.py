"""The HTML report, in real Chromium."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from changed import HOSTILE, ODD_IDS, changed, shifted

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed, so the page is not tested")
expect = playwright.expect


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH, so the page is not tested")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser, project):
    """Opens the last run. The page must load nothing and report no error."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], offline=True)
    troubles, address = [], (project.root / "r.html").as_uri()

    def opened():
        project.run("report", "--html", "r.html", code=None)
        page = context.new_page()
        page.on("request", lambda request: request.url == address or troubles.append(request.url))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.goto(address)
        return page

    yield opened
    context.close()
    assert troubles == []


def names(page):
    return page.locator(".case .name").all_text_contents()


def copy_and_run(page, project):
    page.keyboard.press("c")
    expect(page.locator("#copy")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-c", command], cwd=project.root, env=project.env | {"PATH": path}, check=True)
    return command


def test_filter_search_tick_copy_and_run(project, open_page):
    before = {"same": "x", "broke": "x", "moved": "in five days", "other": "one"}
    after = {"same": "x", "broke": "oops", "moved": "in nine days", "other": "uno"}
    report = changed(project, before, after, checks=[{"not_contains": "oops"}])
    page = open_page()
    expect(page.locator("h1")).to_have_text("fail 4 cases: 1 fail, 2 drift, 1 pass")
    assert names(page) == ["s/broke", "s/other", "s/moved"]
    page.get_by_role("button", name="pass 1", exact=True).click()
    assert (names(page), page.locator(".case input").count()) == (["s/same"], 0)
    page.get_by_role("button", name="drift 2").click()
    page.get_by_role("searchbox").fill("in NINE days")
    assert (names(page), page.locator("del, ins").all_text_contents()) == (["s/moved"], ["five", "nine"])
    page.get_by_label("Approve s/moved").check()
    assert copy_and_run(page, project) == "snapgold update s/moved"
    assert project.check(code=1).statuses == {"same": "pass", "broke": "fail", "moved": "pass", "other": "drift"}

    project.write("it's ci.json", json.dumps(report))
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="to look at").click()
    for key in "jjkx":
        page.keyboard.press(key)
    page.locator("#file").fill("it's ci.json")
    page.locator("#from").check()
    assert "s/broke --force --from" in copy_and_run(page, project)
    assert project.check(code=1).statuses == {"same": "pass", "broke": "known", "moved": "pass", "other": "drift"}


def test_the_command_selects_exactly_the_ticked_cases_for_any_id(project, open_page):
    project.suite([*ODD_IDS, "nulX"], name="-s")
    project.replies(file="other replies.jsonl", outputs=dict.fromkeys([*ODD_IDS, "nulX"], "x"))
    provider = ("--provider", "replay:other replies.jsonl")
    project.check(*provider, code=1)
    page = open_page()
    page.get_by_role("button", name="Tick these 11 cases").click()
    for left_out in ("x1", "nulX"):
        page.get_by_label(f"Approve -s/{left_out}").uncheck()
    copy_and_run(page, project)
    statuses = project.check(*provider, code=1).statuses
    assert {case for case, status in statuses.items() if status != "pass"} == {"x1", "nulX"}
    assert not (project.root / "pwned").exists()


def test_a_models_text_stays_text(project, open_page):
    changed(project, {"<b>a</b>": "x"}, {"<b>a</b>": HOSTILE}, checks=[{"equals": "</script>"}])
    page = open_page()
    assert "\\x1b[31m \\x00 \\ud83d 👍 <script>window.pwned = 1</script>" in page.locator(".diff").inner_text()
    assert (page.evaluate("window.pwned"), page.locator("img, a").count()) == (None, 0)
    assert names(page) == ["s/<b>a</b>"]


def test_many_cases_come_a_page_at_a_time_under_their_prompt_change(project, open_page):
    code = "\n".join(f"line {number}" for number in range(20))
    before = {f"c{number}": code for number in range(100)}
    changed(project, before, before, code=0, system_text="Be brief.")
    project.suite(list(before), system_text="Be wordy.")
    project.replies(before | {f"c{number}": f"```\n{code}\n```" for number in range(44)})
    project.check(code=1)
    page = open_page()
    assert page.locator(".prompt del, .prompt ins").all_text_contents() == ["brief", "wordy"]
    page.get_by_role("button", name="44 cases now in a code fence").click()
    assert len(names(page)) == 40
    page.get_by_role("button", name="Show more (4 left)").click()
    assert len(names(page)) == 44
    first = page.locator(".case").first
    first.get_by_role("button", name="Show 16 unchanged lines").click()
    assert first.inner_text().count("line 10") == 2
    page.get_by_role("button", name="Side by side").click()
    assert page.locator(".diff.two").count() == 0
    page.get_by_role("button", name="similarity 0.96 to 1.00").press("Enter")
    expect(page.locator("#count")).to_have_text("56 of 100 cases")


def test_the_noise_range_in_light_and_dark(project, open_page):
    shifted(project)
    page = open_page()
    expect(page.locator(".finding")).to_contain_text("s shifted as a whole")
    assert (page.locator("svg .usual").count(), page.locator("svg .limit").count()) == (1, 0)

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.locator("#theme").click()
    assert background() == light
