"""Retakes docs/screenshot.png: the generated example, scanned from the page's form. See docs/development.md."""

import base64
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from browser import Page, start_chromium  # noqa: E402
from harness import Site  # noqa: E402
from program import BINARY, PROJECT  # noqa: E402

WIDTH = 1200
MARGIN = 12


def picture_of_result(page: Page, url: str) -> bytes:
    """Down to the end of the groups."""
    page.emulate(width=WIDTH, height=3000)  # A window that had to grow for the picture would clear its plots.
    page.devtools("Emulation.setScrollbarsHidden", hidden=True)
    page.open(f"{url}/#/?path=data/example").click("Scan data/example")
    page.find("#groups canvas")
    groups = page.find("#groups").rect
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": groups["y"] + groups["height"] + MARGIN, "scale": 1}
    return base64.b64decode(page.devtools("Page.captureScreenshot", clip=clip)["data"])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        site = Site(folder, folder)
        subprocess.run([BINARY.with_name("make-example"), site.data / "example"], check=True)
        with start_chromium(folder / "profile") as driver:
            try:
                (PROJECT / "docs/screenshot.png").write_bytes(picture_of_result(Page(driver), site.serve().url))
            finally:
                site.close()


if __name__ == "__main__":
    main()
