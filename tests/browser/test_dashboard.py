import json

import pytest
from playwright.sync_api import expect

import somwidget as sw
from tests.browser.lab import until

PENGUINS = "import somwidget as sw\ndf = sw.datasets.penguins()\n"


def pixels(notebook, title="U-matrix"):
    return notebook.canvas(title).evaluate("canvas => canvas.toDataURL()")


def shows_step(notebook, step):
    expect(notebook.page.locator(".som-wall")).to_have_attribute("data-step", str(step))


def plays_on(notebook):
    wall, step = notebook.page.locator(".som-wall"), notebook.ask("ex.step")
    until(lambda: int(wall.get_attribute("data-step")) > step + 10, "later frames")


def tab(notebook, name):
    notebook.page.locator(".som-tabs").get_by_role("button", name=name).click()


def assert_clean(notebook):
    assert notebook.ask("ex.failure") is None
    assert notebook.errors == []


def test_a_run_is_watched_steered_and_reloaded(lab):
    # So slow that the run cannot end by itself, however slow the machine.
    cell = PENGUINS + "ex = sw.explore(df, color='species'); ex.speed = 11; ex"
    with lab.notebook(cell) as notebook:
        page = notebook.page
        notebook.run_all()
        expect(page.locator(".som-wall")).to_have_attribute("data-painted", "7")
        first = pixels(notebook)
        until(lambda: pixels(notebook) != first, "the map to change")

        bottom = page.locator(".jp-Notebook").bounding_box()
        for part in page.locator(".som-steering, .som-traces, .som-panel").all():
            box = part.bounding_box()
            assert box["y"] + box["height"] <= bottom["y"] + bottom["height"]

        # Following the schedule is not steering.
        radius = page.locator(".som-name-radius .widget-readout")
        planned = radius.inner_text()
        notebook.run("ex.advance(1000); ex.play()")
        expect(radius).not_to_have_text(planned)
        plays_on(notebook)
        assert notebook.ask("ex.timeline.run.steering") == []

        track = notebook.grab("radius")
        page.mouse.move(track["x"] + 0.9 * track["width"], track["y"], steps=3)
        notebook.until("ex.radius > 6")
        handle = page.locator(".som-name-radius .noUi-handle")
        # An update that was on its way at the press may have put the handle back for a moment.
        until(lambda: handle.bounding_box()["x"] > track["x"] + 0.8 * track["width"])
        held = handle.bounding_box()["x"]
        notebook.run("ex.advance(9000); ex.play()")
        plays_on(notebook)
        assert handle.bounding_box()["x"] == pytest.approx(held, abs=2)
        page.mouse.up()
        until(lambda: handle.bounding_box()["x"] < held - 10, "the slider to follow again")

        notebook.drag("learning_rate_decay_speed", 0.9)
        # The page holds a drag's last value back until the one before it is answered.
        readout = page.locator(".som-name-learning_rate_decay_speed .widget-readout")
        notebook.until("ex.learning_rate_decay_speed > 5")
        until(
            lambda: float(readout.inner_text()[:-1]) == notebook.ask("ex.learning_rate_decay_speed")
        )
        page.get_by_label("Radius decay shape").select_option("linear")
        notebook.until("ex.radius_decay == 'linear'")

        notebook.command("docmanager:save")
        until(lambda: "widget-view" in (lab.folder / "root" / notebook.name).read_text())
        log = notebook.ask("ex.timeline.run.steering")
        page.reload()
        expect(page.locator(".som-wall")).to_have_attribute("data-painted", "7")
        notebook.button("Pause").click()
        notebook.until("not ex.playing")
        step = notebook.ask("ex.step")
        notebook.button("Step").click()
        shows_step(notebook, step + 1)
        assert notebook.ask("ex.timeline.run.steering") == log

        before = pixels(notebook)
        notebook.button("Finish").click()
        expect(notebook.button("Train more")).to_be_visible()
        timeline = page.locator(".som-name-step .noUi-base")
        at_the_end = timeline.bounding_box()
        notebook.run(f"ex.step = {step + 1}")
        shows_step(notebook, step + 1)
        notebook.drag("step", 0.25)
        notebook.until("abs(ex.step / ex.timeline.run.n_steps - 0.25) < 0.02")
        until(lambda: pixels(notebook) != before)
        notebook.button("Reset").click()
        shows_step(notebook, 0)
        expect(page.locator(".som-status")).to_contain_text("step 0 of")
        assert timeline.bounding_box() == pytest.approx(at_the_end, abs=1)
        assert notebook.ask("[len(ex.runs), ex.timeline.run.steering]") == [2, []]

        page.set_viewport_size({"width": 820, "height": 768})
        steering, wall = page.locator(".som-steering"), page.locator(".som-wall")
        until(lambda: steering.bounding_box()["y"] > wall.bounding_box()["y"] + 200)
        assert page.locator(".som-dashboard").evaluate("it => it.scrollWidth <= it.clientWidth")

        notebook.run("ex.close()")
        expect(page.locator(".som-dashboard")).to_have_count(0)
        assert_clean(notebook)


def test_a_page_that_lost_the_cells_gets_them_again(lab):
    cell = PENGUINS + "ex = sw.explore(df); ex.speed = 11; (wall := sw.widgets.Wall(ex))"
    with lab.notebook(cell) as notebook:
        notebook.run_all()
        expect(notebook.page.locator(".som-wall")).to_have_attribute("data-painted", "6")
        lost = {"method": "update", "state": {"page": {}, "titles": []}, "buffer_paths": []}
        notebook.run(f"wall._send({lost})")
        plays_on(notebook)
        expect(notebook.page.locator(".som-panel")).to_have_count(6)
        assert_clean(notebook)


def test_gestures_select_explain_and_export(lab):
    evil = "<img src=x onerror=f()> $a$"
    cell = PENGUINS + (
        f"df = df.rename(columns={{'body_mass_g': {evil!r}}})\n"
        "ex = sw.explore(df, color='species', shape=(6, 9), play=False); ex"
    )
    with lab.notebook(cell, "som = ex.result()", theme="Dark", size=(1366, 1100)) as notebook:
        page, mouse = notebook.page, notebook.page.mouse
        notebook.run_all()
        expect(notebook.button("Train more")).to_be_visible()
        shows_step(notebook, notebook.ask("ex.step"))

        def selected(nodes):
            notebook.until(f"ex.selected_nodes == {nodes}")

        unmarked = pixels(notebook, "Hits")
        mouse.move(*notebook.spot("U-matrix", 20))
        tooltip = page.locator(".som-tooltip")
        expect(tooltip).to_contain_text("Node 20 · row 2, column 2")
        expect(tooltip).to_contain_text(f"{evil}{notebook.ask('som.prototypes_[20, 3]'):.0f}")
        assert pixels(notebook, "Hits") != unmarked

        mouse.click(*notebook.spot("Hits", 20))
        selected([20])
        page.keyboard.down("Shift")
        mouse.click(*notebook.spot("species", 7))
        page.keyboard.up("Shift")
        selected([7, 20])
        (left, top), (right, low) = notebook.spot("Hits", 0), notebook.spot("Hits", 10)
        mouse.move(left - 4, top - 4)
        mouse.down()
        for corner in [(right + 4, top - 4), (right + 4, low + 4), (left - 4, low + 4)]:
            mouse.move(*corner, steps=3)
        mouse.up()
        selected([0, 1, 9, 10])
        n_rows = notebook.ask("len(ex.selected_rows)")
        expect(page.get_by_text(f"{n_rows} rows on 4 nodes")).to_be_visible()
        expect(page.locator(".som-table th", has_text=evil)).to_be_visible()

        page.keyboard.press("Escape")
        selected([])
        mouse.move(0, 0)
        for key in ["ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowDown", "Space"]:
            page.keyboard.press(key)
        selected([28])

        tab(notebook, "Clusters")
        page.get_by_label("Clusters", exact=True).select_option("3")
        # The names' boxes are made anew for another number of clusters.
        notebook.until("ex.n_clusters == 3")
        expect(page.locator(".som-cluster")).to_have_count(3)
        page.get_by_label("Name of cluster 3").fill(evil)
        page.keyboard.press("Enter")
        expect(page.locator(".som-chip", has_text=evil)).to_be_visible()
        mouse.dblclick(*notebook.spot("U-matrix", 0))
        selected(notebook.ask("(ex.clusters.labels == 0).nonzero()[0].tolist()"))

        tab(notebook, "Data space")
        notebook.run("ex.selected_nodes = []")
        area = page.locator(".som-space .brushintsel .overlay")
        until(lambda: area.bounding_box()["width"] > 300)
        box = area.bounding_box()
        mouse.move(box["x"] + 5, box["y"] + 5)
        mouse.down()
        mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] - 5, steps=4)
        mouse.up()
        notebook.until("5 < len(ex.selected_nodes) < 50")

        small = notebook.canvas("Hits").bounding_box()["width"]
        page.get_by_role("button", name="Hits", exact=True).click()
        expect(page.locator(".som-panel")).to_have_count(1)
        until(lambda: notebook.canvas("Hits").bounding_box()["width"] > 2 * small)
        page.locator(".som-title").click()
        expect(page.locator(".som-panel")).to_have_count(8)

        tab(notebook, "Export")
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        expect(page.locator(".som-code")).to_contain_text("sw.SOM")
        notebook.button("Copy").click()
        assert page.evaluate("navigator.clipboard.readText()") == notebook.ask("ex.code()")
        for label, start in [("PNG", b"\x89PNG"), ("HTML", b"<!doctype"), ("Map", b"PK")]:
            with page.expect_download() as download:
                notebook.button(label).click()
            assert download.value.path().read_bytes().lower().startswith(start.lower())
        assert sw.load(download.value.path()).lattice_.shape == (6, 9)
        assert page.locator("img[src=x]").count() == 0

        # The still picture is saved, hidden beside the dashboard, and shown without it.
        still = page.locator(".jp-RenderedImage img")
        expect(still).to_have_count(1)
        expect(still).to_be_hidden()
        notebook.command("docmanager:save")
        path = lab.folder / "root" / notebook.name
        until(lambda: "image/png" in path.read_text())
        outputs = json.loads(path.read_text())["cells"][0]["outputs"]
        assert ["image/png" in output["data"] for output in outputs[-2:]] == [False, True]
        assert_clean(notebook)
        notebook.close()
        page.reload()
        expect(still).to_be_visible()


def test_bqplot_maps_have_color_hover_click_and_marks(lab):
    cells = [
        PENGUINS + "ex = sw.explore(df, renderer='bqplot', shape=(4, 5)); ex.speed = 11; ex",
        "import bqplot\nfigure = sw.widgets.MapFigure(ex, 'body_mass_g')\n"
        "x, y = ex.snapshot().lattice_.positions[[13]].T\n"
        "dot = bqplot.Scatter(x=x, y=y, scales=figure.scales)\n"
        "figure.marks = [*figure.marks, dot]\nfigure.add_class('mine')",
    ]
    with lab.notebook(*cells, size=(1366, 1400)) as notebook:
        page = notebook.page
        notebook.run_all()
        expect(page.locator(".som-map-figure")).to_have_count(7)
        picture = page.locator(".som-map-figure image").first
        first = picture.get_attribute("href")
        until(lambda: picture.get_attribute("href") != first, "the map to change")

        def cell(figure, node):
            cells = page.locator(figure).first.locator(".line[style*=transparent]")
            box = cells.nth(node).bounding_box()
            return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

        expect(page.locator(".mine .dot")).to_be_visible()
        dot = page.locator(".mine .dot").bounding_box()
        assert cell(".mine", 13) == pytest.approx(
            (dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2), abs=1.5
        )
        page.locator(".som-map-figure").first.scroll_into_view_if_needed()
        page.mouse.move(*cell(".som-map-figure", 7), steps=2)
        expect(
            page.locator(".som-reading:visible", has_text="Node 7 · row 1, column 2").first
        ).to_be_visible()
        page.mouse.click(*cell(".som-map-figure", 7))
        notebook.until("(ex.hovered_node, ex.selected_nodes) == (7, [7])")
        page.mouse.move(0, 0)
        notebook.until("ex.hovered_node is None")
        assert_clean(notebook)


@pytest.mark.parametrize("subshells", [True, False])
def test_many_columns_scroll_and_an_unwatched_run_stops(lab, subshells):
    cell = (
        "import somwidget as sw\n"
        "ex = sw.explore(sw.datasets.digits(), color='digit', scale=None); ex.speed = 11; ex"
    )
    with lab.notebook(cell, size=(1366, 900), subshells=subshells) as notebook:
        page = notebook.page
        notebook.run_all()
        wall, last = page.locator(".som-wall[data-step]"), notebook.canvas("pixel_7_7")
        assert 4 <= int(wall.get_attribute("data-painted")) <= 24
        assert last.evaluate("canvas => canvas.width") == 0
        expect(page.locator(".som-more")).to_contain_text("more")
        wall.evaluate("wall => wall.scrollTo(0, 1e6)")
        until(lambda: last.evaluate("canvas => canvas.width"), "the last plane")

        notebook.run("old = ex")
        notebook.run_all()
        notebook.until("ex is not old and not old.playing and ex.playing")

        # A long cell beside it stops neither the training nor the painting, nor does its interrupt.
        notebook.run("import time")
        notebook.add_cell("print('busy' * 2)\nwhile True: time.sleep(0.01)")
        expect(page.get_by_text("busybusy")).to_be_visible()
        step = int(wall.get_attribute("data-step"))
        until(lambda: int(wall.get_attribute("data-step")) > step + 15, "frames beside the cell")
        notebook.command("notebook:interrupt-kernel")
        expect(page.get_by_text("KeyboardInterrupt").first).to_be_visible()
        notebook.button("Pause").click()
        notebook.until("not ex.playing")
        assert_clean(notebook)
