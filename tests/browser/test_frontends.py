"""The dashboard, live and steerable, outside JupyterLab."""

import re
import subprocess
import sys

import nbformat
from playwright.sync_api import expect

from tests.browser.lab import private_environment, running_lab, until
from tests.browser.visits import PENGUINS, listed, printed_address, visiting, watch_learning

# Faults in the front ends' own plugins, which they log in their newest or oldest tested versions.
_NOTEBOOK_7 = "reading '(schema|updateRenderOption|insertWidget)'|Cannot convert undefined or null"
_VOILA = "@jupyterlab/docregistry|@jupyter-notebook/lab-extension:interface-switcher"


def steer(page):
    """Only the kernel can change the button's label and draw the charts."""
    watch_learning(page)
    dashboard = page.locator(".som-dashboard")
    expect(dashboard.locator(".bqplot .curve path[d*='L']").first).to_be_attached()
    dashboard.get_by_role("button", name="Reset").click()
    expect(dashboard.locator(".som-status")).to_contain_text("step 0 of")
    radius = dashboard.locator(".som-name-radius")
    planned = radius.locator(".widget-readout").inner_text()
    radius.locator(".noUi-base").click(position={"x": 25, "y": 1})
    expect(radius.locator(".widget-readout")).not_to_have_text(planned)
    dashboard.get_by_role("button", name="Finish").click()
    expect(dashboard.get_by_role("button", name="Train more")).to_be_visible()


def test_notebook_7_opens_a_table_from_its_file_list(browser, tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "root/birds.csv").write_bytes(PENGUINS.read_bytes())
    command = [sys.executable, "-m", "notebook", "--no-browser", "--allow-root"]
    with (
        running_lab(tmp_path, browser, command) as server,
        visiting(browser, printed_address(server)) as (tree, errors),
    ):
        listed(tree, "birds.csv").click(button="right")
        with tree.expect_popup() as opened:
            tree.get_by_role("menuitem", name="Explore with SOM").click()
        steer(opened.value)
        assert "/notebooks/birds-som.ipynb" in opened.value.url
        assert [error for error in errors if not re.search(_NOTEBOOK_7, error)] == []


def test_voila_serves_a_dashboard_that_the_magic_opened(browser, tmp_path):
    cells = ["%load_ext somwidget", "import somwidget as sw\ndf = sw.datasets.penguins()"]
    cells = list(map(nbformat.v4.new_code_cell, [*cells, "%som df --color species"]))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "app.ipynb")
    command = [sys.executable, "-m", "voila", "app.ipynb", "--no-browser", "--Voila.ip=127.0.0.1"]
    log = tmp_path / "voila.log"
    with (
        log.open("w") as file,
        subprocess.Popen(
            command, cwd=tmp_path, env=private_environment(tmp_path), stderr=file
        ) as server,
    ):
        try:
            address = until(lambda: re.search(r"http://127\S+", log.read_text()), "Voilà")[0]
            with visiting(browser, address) as (page, errors):
                steer(page)
                expect(page.get_by_text("Gentoo").first).to_be_visible()
                assert [error for error in errors if not re.search(_VOILA, error)] == []
        finally:
            server.terminate()
