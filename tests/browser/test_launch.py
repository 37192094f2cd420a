"""The command, the launcher card and the right-click item, each as far as a live map."""

import json
import shutil

import nbformat
from playwright.sync_api import expect

from tests.browser.lab import running_lab, until
from tests.browser.visits import (
    PENGUINS,
    SOMWIDGET,
    launcher_card,
    listed,
    printed_address,
    visiting,
    watch_learning,
)

AWKWARD = '~it\'s "数据" `a` $x$ <img src=x> \\n\n#1 50%: *b*.CSV'


def outputs(path):
    return [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]


def test_the_demo_runs_by_itself_and_the_card_makes_a_new_notebook(browser, tmp_path):
    with (
        running_lab(tmp_path, browser, [SOMWIDGET, "demo"]) as lab,
        visiting(browser, printed_address(lab)) as (page, errors),
    ):
        watch_learning(page)
        expect(page.locator(".som").get_by_text("Gentoo").first).to_be_visible()
        folder = tmp_path / "root/somwidget-demo"
        until(lambda: outputs(folder / "01-quick-start.ipynb"), "the notebook to be saved")
        page.locator(".som-transport .som-primary").click()

        (folder / "penguins-som.ipynb").write_text("mine")
        launcher_card(page).click()
        expect(page.locator("h2:visible", has_text="Penguins")).to_be_attached()
        watch_learning(page)
        assert (folder / "penguins-som.ipynb").read_text() == "mine"
        assert (folder / "penguins-som-2.ipynb").exists()
        assert errors == []


def test_any_table_opens_from_the_command_and_from_a_subfolder(browser, tmp_path):
    root, inner = tmp_path / "root", tmp_path / "root/my données #1"
    inner.mkdir(parents=True)
    for table in [root / "a 'b'.csv", inner / AWKWARD]:
        shutil.copy(PENGUINS, table)
    (inner / "notes.md").touch()
    # The usual kernel is some other Python, which cannot run the notebooks.
    other = tmp_path / "other/kernels/python3"
    other.mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "Other", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec))
    command = ["env", f"JUPYTER_PATH={tmp_path / 'other'}", SOMWIDGET, "open", "a 'b'.csv"]

    with (
        running_lab(tmp_path, browser, command) as lab,
        visiting(browser, printed_address(lab)) as (page, errors),
    ):
        watch_learning(page)
        page.locator(".som-transport .som-primary").click()

        listed(page, "my données").dblclick()
        item = page.get_by_role("menuitem", name="Explore with SOM")
        listed(page, "notes.md").click(button="right")
        expect(page.get_by_role("menuitem", name="Rename")).to_be_visible()
        expect(item).to_be_hidden()
        page.keyboard.press("Escape")
        listed(page, "数据").click(button="right")
        item.click()
        title = page.locator("h2:visible", has_text="数据").locator("code")
        expect(title).to_have_text(AWKWARD.replace("\n", "\\n"))
        watch_learning(page)
        assert len(list(inner.glob("*.ipynb"))) == 1
        assert errors == []


def test_a_notebook_whose_code_was_changed_does_not_run(lab):
    headers = {"Authorization": f"token {lab.token}"}
    with visiting(lab.browser, "about:blank") as (page, _):
        made = page.request.post(f"{lab.url}/somwidget/create", data={"path": ""}, headers=headers)
        name = made.json()["path"]
        path = lab.folder / "root" / name
        path.write_text(path.read_text().replace("import somwidget", "open('ran', 'w'); import os"))
        with page.expect_response("**/somwidget/claim*") as claim:
            page.goto(f"{lab.url}/lab/workspaces/changed/tree/{name}?token={lab.token}")
        assert claim.value.json()["code"]
        # Cells run in order, so one that had started by itself would have taken the first count.
        page.wait_for_function("jupyterapp.shell.currentWidget?.sessionContext?.isReady")
        page.locator(".jp-CodeCell .cm-content").last.fill("6 * 7")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".jp-OutputPrompt")).to_have_text("[1]:")
        assert not (lab.folder / "root/ran").exists()
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
