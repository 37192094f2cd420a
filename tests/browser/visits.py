"""Arriving at a server as a user does: by its printed address, with no line to the kernel."""

import re
import sysconfig
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import PATIENCE, until

PENGUINS = files("somwidget") / "datasets/penguins.csv"
SOMWIDGET = str(Path(sysconfig.get_path("scripts"), "somwidget"))
_ELSEWHERE = re.compile(r"https?://(?!127\.0\.0\.1:)")


def printed_address(lab):
    return re.search(r"http://127\.0\.0\.1:\d+\S*token=\w+", lab.log)[0]


@contextmanager
def visiting(browser, address):
    """Give a page, and the errors of it and of any page that it opens."""
    context, errors = browser.new_context(viewport={"width": 1366, "height": 768}), []
    context.set_default_timeout(PATIENCE * 1000)
    # Voilà's template asks other hosts for fonts and MathJax, which the dashboard must not need.
    context.route(_ELSEWHERE, lambda route: route.abort())

    def hear(message):
        if message.type == "error" and not _ELSEWHERE.match(message.location["url"]):
            errors.append(message.text)

    context.on("weberror", lambda error: errors.append(error.error.stack))
    context.on("console", hear)
    try:
        page = context.new_page()
        page.goto(address)
        yield page, errors
    finally:
        context.close()


def watch_learning(page):
    """Wait until the dashboard that is in view has painted three different maps."""
    canvas = page.locator(".som-wall[data-step]:visible canvas").first
    expect(canvas).to_be_in_viewport()
    seen, more = set(), page.locator(".som-primary:visible", has_text="Train more")

    def has_changed():
        seen.add(canvas.evaluate("it => it.toDataURL()"))
        # A busy machine may take longer to build the page than to play the whole run.
        if len(seen) < 3 and more.count():
            more.first.evaluate("it => it.click()")
            expect(more).to_have_count(0)
        return len(seen) > 2

    until(has_changed, "new maps")


def listed(page, text):
    return page.locator(".jp-DirListing-item", has_text=text)


def launcher_card(page):
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    page.locator(".jp-FileBrowser [data-command='launcher:create']").click()
    return page.locator(".jp-LauncherCard:visible", has_text="SOM Explorer")
