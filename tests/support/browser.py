"""Real browsers without a window, and a page in one as a person handles it."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

BROWSERS = ("chromium", "firefox")
DESKTOP, PHONE = (1280, 800), (390, 800)
# Runs before the page's own script. The policy of the page reports whatever it tries to load.
_WATCH = """() => {
  window.troubles = [];
  addEventListener("error", (event) => troubles.push(event.message));
  addEventListener("unhandledrejection", (event) => troubles.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => troubles.push(`blocked ${event.blockedURI}`));
}"""
_IS_UNCOVERED = """
const box = arguments[0].getClientRects()[0];
return Boolean(box) && arguments[0].contains(document.elementFromPoint(box.left + 8, box.top + 8));
"""
_SMALLEST_TEXT = """
const size = (each) => parseFloat(getComputedStyle(each).fontSize) * (each.getScreenCTM?.().a ?? 1);
const holdsText = (each) => [...each.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
const shown = [...document.body.querySelectorAll("*")].filter((each) => each.getClientRects().length);
return Math.min(...shown.filter(holdsText).map(size));
"""
_TOO_WIDE = """
const width = document.documentElement.clientWidth;
const sticksOut = (each) => each.getBoundingClientRect().right > width + 1 || each.getBoundingClientRect().left < -1;
const isCut = (each) => each instanceof HTMLElement && each.clientWidth && each.scrollWidth > each.clientWidth + 1;
const faulty = [...document.body.querySelectorAll(":not(input)")].filter((each) => sticksOut(each) || isCut(each));
return faulty.map((each) => each.outerHTML.slice(0, 80));
"""


def _installed(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    return path or pytest.skip(f"{names[0]} is not on PATH, so the pages are not tested in that browser")


def start_browser(name):
    """Given the path of its driver, Selenium downloads nothing."""
    if name == "chromium":
        options, start = webdriver.ChromeOptions(), webdriver.Chrome
        options.binary_location = _installed("chromium")
        service = webdriver.ChromeService(_installed("chromedriver"))
        # Chromium's sandbox does not start as root, which is how containers run it.
        options.add_argument("--no-sandbox")
        options.add_argument("--disable-dev-shm-usage")
    else:
        options, start = webdriver.FirefoxOptions(), webdriver.Firefox
        options.binary_location = _installed("firefox-esr", "firefox")
        service = webdriver.FirefoxService(_installed("geckodriver"))
    options.add_argument("--headless")
    options.enable_bidi = True
    driver = start(options, service)
    driver.script.add_preload_script(_WATCH)
    return driver


class Page:
    """Elements are named by CSS selectors."""

    def __init__(self, driver, address, size=DESKTOP):
        self.driver = driver
        width, height = size
        viewport = {"width": width, "height": height}
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=viewport)
        driver.get(address if isinstance(address, str) else address.as_uri())

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)

    def text(self, selector):
        """What is visible of it."""
        return self.find(selector).text

    def click(self, selector):
        self._reached(self.find(selector)).click()

    def button(self, text):
        """The first visible one whose text starts so."""
        script = """return [...document.querySelectorAll("button, summary, [role=button]")].find(
            (each) => each.getClientRects().length && each.textContent.startsWith(arguments[0]))"""
        found = self.run(script, text)
        assert found, f"there is no button {text!r}"
        return self._reached(found)

    def _reached(self, element):
        if not self.run(_IS_UNCOVERED, element):
            self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def fill(self, selector, text):
        self.run("arguments[0].focus(); arguments[0].select()", self.find(selector))
        self.press(text or webdriver.Keys.BACKSPACE)

    def wait_until(self, condition):
        WebDriverWait(self.driver, 30, poll_frequency=0.05).until(lambda _: condition())

    def shows(self, selector):
        """Whether it starts within the window, and nothing lies over it."""
        return self.run(_IS_UNCOVERED, self.find(selector))

    def assert_fits(self):
        """Nothing is cut off or scrolls sideways, and no text is too small to read."""
        assert self.run(_TOO_WIDE) == []
        assert self.run(_SMALLEST_TEXT) >= 10

    def assert_untroubled(self):
        assert self.run("return window.troubles") == []
