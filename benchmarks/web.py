"""Weigh the web app's JavaScript, and time its table of 1,000 rows in Chromium.

python benchmarks/web.py

The table is scrolled from top to bottom at about five rows a frame, then sorted by each column. Times are the
browser's main thread, for scripts, styles and layout; a frame at 60 a second has 16.7 ms.
"""

import gzip
import random
import shutil
import tempfile
from pathlib import Path

from measuring import serving
from playwright.sync_api import Page, sync_playwright

from tieout.server.pages import STATIC

FRAMES = 200
SCROLL = """async (box, frames) => {
    for (let frame = 1; frame <= frames; frame++) {
        box.scrollTop = box.scrollHeight * frame / frames;
        await new Promise(requestAnimationFrame);
    }
}"""
SORT = """async buttons => {
    for (const button of buttons) {
        button.click();
        await new Promise(requestAnimationFrame);
    }
}"""


def weigh() -> None:
    first = (STATIC / "index.html").read_text()
    for script in sorted(STATIC.glob("assets/*.js"), key=lambda each: each.name not in first):
        when = "first screen" if script.name in first else "on demand"
        print(f"{when}: {len(gzip.compress(script.read_bytes())) / 1000:.0f} kB gzipped")


def time_table(page: Page) -> None:
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_ms() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    page.get_by_role("textbox", name="Question").fill("list the sales")
    page.keyboard.press("Enter")
    page.get_by_text("The first 1,000 rows").last.wait_for()
    before = busy_ms()
    page.locator(".data-table .scroller").evaluate(SCROLL, FRAMES)
    print(f"scrolling: {(busy_ms() - before) / FRAMES:.1f} ms a frame")
    headings, before = page.locator("th button"), busy_ms()
    headings.evaluate_all(SORT)
    print(f"sorting: {(busy_ms() - before) / headings.count():.1f} ms for each of {headings.count()} columns")


def main() -> None:
    weigh()
    chance = random.Random(0)
    rows = [
        f"{n},Buyer {chance.randrange(999)},City {n % 40},2025-{n % 12 + 1:02}-15,{n % 9},{chance.random() * 1e4:.2f}"
        for n in range(5000)
    ]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "sales.csv").write_text("\n".join(["sale_id,buyer,city,sold_on,units,amount", *rows]))
        with serving(Path(folder)) as server:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            page = browser.new_page(locale="en-US")
            page.goto(server.url)
            time_table(page)


if __name__ == "__main__":
    main()
