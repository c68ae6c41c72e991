"""Headless Chromium, from PATH or from where scripts/ensure-tools.sh puts it, driven by Playwright."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.tools import find_tool

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium(*flags):
    program = next(filter(None, map(find_tool, PROGRAMS)), None)
    assert program, "Chromium is not installed; run scripts/ensure-tools.sh"
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server", *flags]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        try:
            yield browser
        finally:
            browser.close()
