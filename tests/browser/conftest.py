import os

import pytest

from tests.browser.lab import chromium, find_chromium, running_lab


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        reason = "There is no chromium on the PATH, so the browser tests cannot run."
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    with chromium() as found:
        yield found


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab"), browser) as running:
        yield running
