"""The HTML report keeps the reader's place and ticks through searches, folds, scrolling and Back."""

import pytest
from browser import DESKTOP, PHONE
from changed import changed
from selenium.webdriver import Keys


@pytest.fixture(autouse=True)
def sixty_cases(project):
    """c00 to c58 drift, each with a fold that hides a word of its own. `fine` passes."""

    def text(number, last):
        lines = [f"line {at}" for at in range(12)]
        return "\n".join([*lines[:4], f"hidden{number:02}", *lines[4:], last])

    before, after = ({f"c{number:02}": text(number, last) for number in range(59)} for last in ("one", "uno"))
    changed(project, before | {"fine": "a needle"}, after | {"fine": "a needle"}, compare="exact")


def ticked(page):
    """The names beside the ticked boxes, and those in the command."""
    command = [word for word in page.texts("#command")[0].split() if word.startswith("s/")]
    return page.texts(".case:has(> input:checked) .name"), command


def case(name):
    return f'.case:has([aria-label="Approve s/{name}"])'


def scroll_to(page, name):
    """As the wheel does, which moves no focus. Its heading ends up just under the tools."""
    page.run("arguments[0].scrollIntoView()", page.find(case(name)))


def test_the_list_the_ticks_and_the_command_agree_after_back_and_after_a_reload(project, open_page):
    page = open_page()
    page.fill("#search", "c07")
    page.click(".case input")
    page.driver.get(project.write("elsewhere.html", "<p>Elsewhere</p>").as_uri())
    for come_back in (page.driver.back, page.driver.refresh):
        come_back()
        assert (page.find("#search").get_property("value"), page.texts(".case .name")) == ("c07", ["s/c07"])
        assert ticked(page) == (["s/c07"], ["s/c07"])


def test_ticks_do_not_carry_over_to_another_run_in_the_same_file(project, open_page):
    page = open_page()
    page.press("jx")
    assert ticked(page) == (["s/c00"], ["s/c00"])
    project.replies({f"c{number:02}": "never seen" for number in range(59)}, fine="a needle")
    project.run("check", "--html", "r.html", code=1)
    page.driver.refresh()
    assert ticked(page) == ([], [])


def test_a_ticked_case_that_a_search_hides_is_pointed_out(open_page):
    page = open_page()
    page.press("jx/c09", Keys.ENTER, "x")
    page.button("1 not in this list").click()
    assert ticked(page) == (["s/c00", "s/c09"], ["s/c00", "s/c09"])


def test_the_keys_go_on_from_a_fold_that_they_opened(open_page):
    page = open_page()
    page.press("jjj", Keys.TAB, Keys.ENTER)
    assert "hidden02" in page.text(case("c02"))
    page.press("jx")
    assert ticked(page)[1] == ["s/c03"]


def test_the_keys_go_on_from_where_the_mouse_scrolled(open_page):
    page = open_page()
    page.press("j")
    scroll_to(page, "c20")
    page.press("x")
    scroll_to(page, "c30")
    page.press("jxjx")
    assert ticked(page)[1] == ["s/c20", "s/c30", "s/c31"]
    assert page.shows(".keys")
    page.press("j" * 10, "x")
    assert ticked(page)[1][-1] == "s/c41"


def test_the_keys_work_again_after_the_search_box(open_page):
    page = open_page()
    page.press("/hidden5", Keys.ENTER, "jx")
    assert ticked(page)[1] == ["s/c51"]
    page.press("/", Keys.ESCAPE)
    assert page.text("#count") == "59 of 60 cases"
    assert page.shows(case("c51"))
    page.press("jx")
    assert ticked(page)[1] == ["s/c51", "s/c52"]


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_search_goes_to_its_first_match_and_opens_the_fold(open_page, size):
    page = open_page(size=size)
    scroll_to(page, "c30")
    page.press("/hidden1")
    assert page.texts(".hit")[0] == "hidden10"
    assert page.shows(".hit")
    assert page.shows("#search")
    assert page.run("return [...CSS.highlights.get('hit')][0].toString()") == "hidden1"


def test_a_filter_goes_to_its_first_case_and_the_matches_that_it_hides_are_offered(open_page):
    page = open_page()
    scroll_to(page, "c30")
    page.button("all 60").click()
    assert page.shows(case("c00"))
    page.button("drift 59").click()
    page.fill("#search", "needle")
    assert page.texts(".case") == []
    page.button("Show 1 matching case that the filter hides").click()
    assert page.texts(".case .name") == ["s/fine"]


def test_another_layout_and_a_reload_keep_the_case_that_was_being_read(open_page):
    page = open_page()
    page.button("Show more").click()
    scroll_to(page, "c45")
    for change in (page.button("Side by side").click, page.button("Diffs").click, page.driver.refresh):
        change()
        assert page.shows(case("c45"))
