"""How quick the HTML report is with 5,000 changed cases: python benchmarks/page_speed.py

It needs chromium and chromedriver on PATH.
"""

import random
import shutil
import tempfile
import time
from pathlib import Path

from selenium import webdriver

from snapgold.records import Output, Reply
from snapgold.reports.page import html_page
from snapgold.run import CaseResult, Run

CASES = 5000
NEXT_FRAME = "requestAnimationFrame(() => setTimeout(arguments[0]))"
ACTIONS = {
    "filter": "document.querySelector('[data-filter=all]').click()",
    "tick all": "document.getElementById('tick').click()",
    "first search": "search.value = 'word77'; search.dispatchEvent(new Event('input'))",
    "next search": "search.value = 'word78'; search.dispatchEvent(new Event('input'))",
}


def changed_case(rng, number):
    """Ten lines of twelve words, a tenth of which differ."""
    old = [[f"word{rng.randrange(3000)}" for _ in range(12)] for _ in range(10)]
    new = [[word if rng.random() > 0.1 else f"other{rng.randrange(3000)}" for word in line] for line in old]
    golden, output = (Output("\n".join(map(" ".join, lines))) for lines in (old, new))
    case = CaseResult("suite", f"case-{number}", "drift", rng.random(), ["it moved"], "", output.text, False, [])
    case.change, case.golden, case.replies = "drift", golden, (Reply(output),)
    return case


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.add_argument("--headless")
    options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def main():
    rng = random.Random(1)
    run = Run("id", "check", "", "fail", cases=[changed_case(rng, number) for number in range(CASES)])
    start = time.process_time()
    content = html_page(run).encode()
    print(f"write: {time.process_time() - start:.1f} s of processor time, {len(content) / 1e6:.1f} MB")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "report.html")
        path.write_bytes(content)
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        browser.get(path.as_uri())
        spent = 0.0
        for name, action in {"open": "", **ACTIONS}.items():
            browser.execute_async_script(f"{action}; {NEXT_FRAME}")
            metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            total = next(each["value"] for each in metrics if each["name"] == "TaskDuration")
            print(f"{name}: {total - spent:.2f} s of the page's thread, up to the next frame")
            spent = total


if __name__ == "__main__":
    main()
