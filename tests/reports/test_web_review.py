"""`review --web`: its server, and its page in real browsers."""

import signal
from contextlib import contextmanager

import httpx2
import pytest
from browser import PHONE, Page
from changed import HOSTILE, changed, edited
from workspace import finish

BEFORE = {"a": "the refund takes five days", "b": "shipping is free", "c": "call us on monday", "d": "all is well"}
AFTER = {"a": "the refund is denied", "b": f"you pay extra {HOSTILE}", "c": "write to us", "d": "oops"}


@pytest.fixture
def moved(project):
    changed(project, BEFORE, AFTER, samples=1, checks=[{"not_contains": "oops"}])
    return project


@contextmanager
def serving(project):
    """The command's process, and the link that it printed."""
    with project.start("review", "--web") as process:
        try:
            yield process, process.stdout.readline().decode().split()[-1]
        finally:
            process.kill()


def approved(project):
    return [case for case in BEFORE if BEFORE[case] not in project.read(f"goldens/s/{case}.golden")]


def press(page, button, answer):
    page.button(button).click()
    page.wait_until(lambda: answer in page.text("#said"))


def test_only_the_browser_that_had_the_link_is_obeyed(moved):
    before = moved.goldens()
    with serving(moved) as (process, link), httpx2.Client(trust_env=False) as browser:
        origin = link.partition("/?")[0]
        assert origin.startswith("http://127.0.0.1:")
        for address, headers in ((origin, {}), (f"{link}x", {}), (link, {"Host": "example.invalid"})):
            assert browser.get(address, headers=headers).status_code == 403
        page = browser.get(link, follow_redirects=True)
        assert ("the refund" in page.text, page.headers["content-security-policy"]) == (True, "frame-ancestors 'none'")
        assert browser.get(link).status_code == 403
        assert httpx2.get(page.url, trust_env=False).status_code == 403

        wishes, ours = {"cases": [0, 1, 2, 3]}, {"Origin": origin}
        others = [{}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:9"}, ours | {"Cookie": "snapgold=x"}]
        for headers in (*others, {"Host": "example.invalid", "Origin": "http://example.invalid"}):
            assert browser.post(f"{page.url}approve", json=wishes, headers=headers).status_code == 403
        assert browser.post(f"{origin}/approve", json=wishes, headers=ours).status_code == 403
        assert browser.get(f"{page.url}approve").status_code == 403
        assert browser.post(f"{page.url}approve", content="{", headers=ours).status_code == 400
        assert moved.goldens() == before

        assert "Not approved: s/d" in browser.post(f"{page.url}approve", json=wishes, headers=ours).json()["message"]
        assert approved(moved) == ["a", "b", "c"]
        second_link = process.stdout.readlines(60)[-1].decode().split()[-1]
        assert httpx2.get(second_link, trust_env=False).status_code == 303
        process.send_signal(signal.SIGTERM)
        code, out, _ = finish(process)
        assert (code, b"3 accepted" in out) == (0, True)
        with pytest.raises(httpx2.ConnectError):
            browser.get(page.url)


def test_with_nothing_to_review_or_no_port_nothing_is_served(moved, server):
    assert "Choose another with --port" in moved.refused("review", "--web", "--port", server.server_port)
    moved.run("update", "--force")
    assert "Nothing waits" in moved.run("review", "--web").out


def test_approving_and_undoing_while_a_golden_changes_under_the_page(moved, browser):
    before = moved.goldens()
    with serving(moved) as (process, link):
        page = Page(browser, link)
        page.button("Tick these").click()
        press(page, "Approve 3 cases", "Approved 3 cases.")
        assert (approved(moved), page.text("#ticked")) == (["a", "b", "c"], "3 approved, 1 waiting")
        browser.refresh()
        page.wait_until(lambda: len(page.texts(".badge.is-accepted")) == 3)
        press(page, "Undo", "Took back 3")
        assert moved.goldens() == before

        by_hand = moved.read("goldens/s/b.golden").replace("is free", "is free today")
        moved.write("goldens/s/b.golden", by_hand)
        page.button("Tick these").click()
        press(page, "Approve 3 cases", "Approved 2 cases. Not approved: s/b, whose golden changed")
        press(page, "Approve 1 with failed checks", "Approved 1 case.")
        assert (approved(moved), moved.read("goldens/s/b.golden")) == (["a", "c", "d"], by_hand)

        by_hand = moved.read("goldens/s/d.golden") + "by hand\n"
        moved.write("goldens/s/d.golden", by_hand)
        press(page, "Undo", "left alone")
        assert moved.read("goldens/s/d.golden") == by_hand
        press(page, "Finish", "finished")
        assert finish(process)[0] == 0
        assert (page.texts(".case input"), page.run("return window.pwned")) == ([], None)
        page.assert_untroubled()


def test_one_click_stores_the_changed_case_and_carries_the_others_over_on_a_phone(project, browser):
    edited(project, same=4)
    before = project.goldens()
    with serving(project) as (process, link):
        page = Page(browser, link, PHONE)
        page.button("Tick these").click()
        page.assert_fits()
        press(page, "Approve 5 cases", "Approved 5 cases.")
        rewritten = [name for name in before if name.endswith(".golden") and project.goldens()[name] != before[name]]
        assert rewritten == ["goldens/s/moved.golden"]
        project.run("check", "--offline")
        page.press("u")
        page.wait_until(lambda: "Took back 5" in page.text("#said"))
        assert project.goldens() == before

        process.kill()
        process.wait()
        page.button("Tick these").click()
        press(page, "Approve 5 cases", "has ended")
