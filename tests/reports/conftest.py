import pytest
from browser import BROWSERS, DESKTOP, Page, start_browser


@pytest.fixture(scope="session", params=BROWSERS)
def browser(request):
    with start_browser(request.param) as driver:
        yield driver


@pytest.fixture
def open_page(browser, project):
    """Opens the page that a command writes, by default of the last run. It must load nothing and have no error."""
    pages = []

    def opened(*command, size=DESKTOP, of=project):
        of.run(*(command or ["report"]), "--html", "r.html", code=None)
        pages.append(Page(browser, of.root / "r.html", size))
        return pages[-1]

    yield opened
    pages[-1].assert_untroubled()
