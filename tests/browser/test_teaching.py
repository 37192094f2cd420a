"""The teaching widgets, the quick start and a teacher's ``hide``, as a student meets them."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.visits import watch_learning

QUICK_START = Path(__file__).parents[2] / "notebooks/01-quick-start.ipynb"
PROTOTYPES = '.som-data-space path[style*="--som-rim"]'


def bring_into_view(lesson):
    lesson.evaluate("it => it.scrollIntoView({block: 'center'})")
    expect(lesson).to_be_in_viewport(ratio=1)
    assert lesson.evaluate("it => it.scrollWidth <= it.clientWidth")


def use_two_spaces(notebook, lesson):
    lesson.get_by_role("button", name="Finish").click()
    expect(lesson).to_contain_text("Train more")
    lesson.locator(".som-node-grid .curve").nth(20).hover()
    expect(lesson).to_contain_text("Node 20 (row 2, column 4)")
    lesson.locator(PROTOTYPES).nth(43).hover()
    expect(lesson).to_contain_text("Node 43 (row 5, column 3)")

    lesson.get_by_role("button", name="your own").click()
    notebook.until("len(spaces.data) == 3")
    lesson.get_by_role("button", name="1 point").click()
    area = lesson.locator(".som-data-space .plotarea_events")
    side = area.bounding_box()["width"]
    area.dblclick(position={"x": side / 2, "y": side / 2})
    area.click(position={"x": side * 0.963, "y": side * 0.037})
    notebook.until("len(spaces.data) == 6")
    added = notebook.ask("spaces.data.to_numpy()[3:].ravel().tolist()")
    assert added == pytest.approx([0.5] * 4 + [1, 1], abs=0.02)

    lesson.get_by_role("button", name="colors").click()
    expect(lesson).to_contain_text("Each cell has its prototype’s color")
    color = notebook.ask("(spaces.result().prototypes_[0] * 255).round().astype(int).tolist()")
    cell = lesson.locator(".som-node-grid .curve .line").first
    expect(cell).to_have_css("fill", "rgb({}, {}, {})".format(*color))


def use_one_update(notebook, lesson):
    expect(lesson).to_contain_text("Step 1 will show")
    lesson.locator(".som-node-grid .curve").nth(7).click()
    expect(lesson).to_contain_text("the update of node 7 (row 1, column 2)")
    lesson.locator(PROTOTYPES).nth(24).click()
    expect(lesson).to_contain_text("the update of node 24")
    lesson.get_by_role("button", name="Step").click()
    expect(lesson).to_contain_text("Step 2 will show")
    lesson.locator(".som-name-radius .noUi-handle").press("Home")
    expect(lesson.locator(".som-node-grid").get_by_text("0.00")).to_have_count(24)


def use_quiz(notebook, lesson):
    h, sigma_squared = lesson.get_by_role("textbox").all()
    h.fill("0.5")
    sigma_squared.fill("4.25")
    lesson.get_by_role("button", name="Check").click()
    expect(lesson.locator(".som-wrong")).to_have_text("That is σ. Square it.")
    sigma_squared.fill("18")
    sigma_squared.press("Enter")
    expect(lesson.locator(".som-right")).to_have_count(2)
    lesson.get_by_role("button", name="Show the working").click()
    expect(lesson).to_contain_text("= 18.03")
    bring_into_view(lesson)
    lesson.get_by_role("button", name="New exercise").click()
    expect(lesson).not_to_contain_text("18.03")
    expect(h).to_be_empty()


USES = [use_two_spaces, use_one_update, use_quiz]


@pytest.mark.parametrize(("theme", "uses"), [("Light", USES[:1]), ("Dark", USES[1:])])
def test_the_teaching_widgets_answer_the_mouse_and_fit_the_window(lab, theme, uses):
    cells = [
        "from somwidget.teaching import *\n(spaces := TwoSpaces())",
        "(update := OneUpdate())",
        "(quiz := SolveForSigma(random_state=0))",
    ]
    with lab.notebook(*cells, theme=theme) as notebook:
        notebook.run_all()
        lessons = notebook.page.locator(".som-lesson")
        expect(lessons).to_have_count(3)
        expect(lessons.nth(2).get_by_text("d, the distance on the grid")).to_be_attached()
        for lesson, use in zip(lessons.all(), USES, strict=True):
            bring_into_view(lesson)
            if use in uses:
                use(notebook, lesson)
        assert notebook.ask("[spaces.failure, update.failure]") == [None, None]
        assert notebook.errors == []
        notebook.run("spaces.close(); update.close(); quiz.close()")
        expect(lessons).to_have_count(0)


def test_run_all_leaves_the_quick_start_learning_and_a_teacher_can_hide_parts(lab):
    shutil.copy(QUICK_START, lab.folder / "root")
    with lab.open(QUICK_START.name) as notebook:
        page = notebook.page
        notebook.run_all()
        notebook.until("'som' in globals()")
        notebook.until("ex.playing")
        # Some versions of JupyterLab leave the cells that are out of view off the page.
        page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(0)")
        watch_learning(page)
        for part in [".jp-Notebook h1", ".som-transport", ".som-stage"]:
            expect(page.locator(part)).to_be_in_viewport(ratio=1)

        hide = ["finish", "speed", "learning_rate", "radius_end", "planes", "tabs", "schedule"]
        notebook.run("ex.close()")
        editor = page.locator(".jp-CodeCell .cm-content").first
        editor.fill(f"(ex := sw.explore(penguins, color='species', play=False, hide={hide}))")
        editor.press("Control+Enter")
        board = page.locator(".som-dashboard")
        expect(board.locator(".som-panel:visible")).to_have_count(3)
        expect(board.locator(".som-transport button:visible")).to_have_text(
            ["Play", "Step", "Reset"]
        )
        sliders = board.locator(".som-slider:visible > label")
        expect(sliders).to_have_text(["Timeline", "Now", "Decay speed"])
        expect(board.locator(".som-tabs")).to_be_hidden()
        expect(board.locator(".som-chart:visible")).to_have_count(2)
        notebook.drag("radius", 1)
        notebook.until("ex.radius > 8")
        assert notebook.ask("ex.failure") is None
        assert notebook.errors == []
