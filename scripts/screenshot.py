"""Turns the top of an HTML report into the picture that the README shows. Needs: scripts/setup browser"""

import argparse
import sys
from pathlib import Path
from shutil import which

from playwright.sync_api import sync_playwright

MOST_BYTES = 200_000
WIDTH = 1100


def screenshot(report: Path, last_part: str) -> bytes:
    """At the finest scale that keeps the picture small enough."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium") or sys.exit("chromium is not installed"))
        for scale in (1.5, 1.25, 1.0, 0.8, 0.6):
            page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=scale)
            page.goto(report.resolve().as_uri())
            box = page.locator(last_part).first.bounding_box() or sys.exit(f"{last_part} is not visible")
            height = box["y"] + box["height"] + 10
            picture: bytes = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
            if len(picture) < MOST_BYTES:
                return picture
    sys.exit(f"the picture takes more than {MOST_BYTES} bytes; end it earlier with --through")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).resolve().parent.parent / "docs/report.png")
    parser.add_argument("--through", default="#timeline > :nth-child(2)", help="CSS selector of the last part to show")
    options = parser.parse_args()
    options.output.write_bytes(screenshot(options.report, options.through))


if __name__ == "__main__":
    main()
