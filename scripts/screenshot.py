"""Retakes docs/images/page.png with the shipped model and memory: python -m scripts.screenshot

The machine needs a Chinese font, such as Debian's fonts-wqy-microhei.
"""

import tempfile
from pathlib import Path

from mwp_core.rpc.addresses import free_address
from tests.support.browser import chromium
from tests.support.cluster import Cluster
from tests.support.tools import ROOT

PICTURE = ROOT / "docs" / "images" / "page.png"
EXAMPLE = "Fractions"


def main() -> None:
    address = free_address()
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster(Path(folder), gateway={"http": address}),
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1180, "height": 700})
        page.goto(f"http://{address}/?lang=en")
        page.get_by_role("button", name=EXAMPLE).click()
        page.locator("#answer").wait_for()
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE, full_page=True)
        print(page.locator("#announcement").text_content())
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
