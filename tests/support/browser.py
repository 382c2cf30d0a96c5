"""The system's Chromium, driven by Playwright."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

DESKTOP, PHONE = {"width": 1280, "height": 860}, {"width": 360, "height": 740}
_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Left alone, it calls its makers' hosts at every start.
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")
_PATIENCE_MS = 45_000


@contextlib.contextmanager
def chromium():
    """Playwright runs an event loop in this thread, so no `asyncio.run` works until the block ends."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    assert path, "there is no Chromium on PATH; `make browser-packages` installs it"
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*_QUIET, "--disable-gpu"])
        with contextlib.closing(browser):
            yield browser


@contextlib.contextmanager
def tab(browser, origin, viewport=DESKTOP, **options):
    """Fails at its end if a script threw, the policy blocked anything, or another origin was asked."""
    faults = []

    def hear(message):
        # The browser logs every 4xx and 5xx, and tests cause those on purpose.
        if message.type in ("error", "warning") and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def see(request):
        if not request.url.startswith((f"{origin}/", f"blob:{origin}/", "data:")):
            faults.append(request.url)

    with contextlib.closing(browser.new_context(viewport=viewport, base_url=origin, **options)) as context:
        context.set_default_timeout(_PATIENCE_MS)
        page = context.new_page()
        page.on("console", hear)
        page.on("request", see)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.faults = faults
        yield page
    assert not faults


def overflow(page):
    """Pixels by which the page would scroll sideways."""
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
