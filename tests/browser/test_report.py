from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import somwidget as sw
from somwidget.analysis.clusters import find_clusters
from somwidget.scene.colors import palette
from somwidget.widgets.sharing.report import report
from tests.browser.lab import until
from tests.scenes import MEASURES, marked, scene_of, training

MARKUP = "</script><!--<script><b id=made>"


@pytest.fixture
def opened(browser, tmp_path):
    @contextmanager
    def open_page(html, **options):
        (path := tmp_path / "map.html").write_text(html, encoding="utf-8")
        with browser.new_context(offline=True, **options) as context:
            page, problems = context.new_page(), []
            page.on("pageerror", lambda error: problems.append(error.stack))
            page.on("console", lambda message: problems.append(message.text))
            own = ("data:", path.as_uri())
            page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
            page.goto(path.as_uri())
            page.wait_for_selector(".som-wall[data-step]")
            yield page
            assert problems == []

    return open_page


def spot(page, scene, node):
    page.evaluate("scrollTo(0, 0)")
    box, cells = page.locator("canvas").first.bounding_box(), scene.frame.page
    return (cells.centers[node] / cells.width * box["width"] + [box["x"], box["y"]]).tolist()


def test_a_reader_points_selects_enlarges_and_replays(opened):
    data = sw.datasets.penguins()
    frames = training(data, {"color": "species"}, shape=(4, 6), columns=MEASURES)
    frame = frames[-1][1].frame
    clusters = find_clusters(frame.codebook, frame.hits, 2, "ward")
    scene = replace(frames[-1][1], clusters=clusters)

    def expect_selected(nodes):
        rows = frame.rows[frame.on(nodes)]
        expect(status).to_contain_text(f"{len(nodes)} node")
        expect(status).to_contain_text(f"· {len(rows)} rows of 342")
        expect(page.locator("td:first-child")).to_have_text([str(row) for row in rows[:10]])
        return rows

    with opened(report(scene, frames, selected=[5], rows=True)) as page:
        status, tooltip = page.locator(".som-selection p"), page.locator(".som-tooltip")
        expect_selected([5])
        page.mouse.click(*spot(page, scene, 0))
        expect(tooltip).to_contain_text(f"Node 0 · row 0, column 0Rows{frame.hits[0]}species")
        page.keyboard.down("Shift")
        page.mouse.click(*spot(page, scene, 23))
        page.keyboard.up("Shift")
        rows = expect_selected([0, 23])
        page.get_by_role("button", name="Next").click()
        expect(page.locator("td").first).to_have_text(str(rows[10]))

        (left, y), (right, _) = spot(page, scene, 0), spot(page, scene, 2)
        page.mouse.move(left - 8, y - 8)
        page.mouse.down()
        for corner in [(right + 8, y - 8), (right + 8, y + 8), (left - 8, y + 8)]:
            page.mouse.move(*corner)
        page.mouse.up()
        expect_selected([0, 1, 2])

        page.keyboard.press("Escape")
        expect(page.locator("table")).to_be_hidden()
        for key in ["ArrowRight", "ArrowRight", "Space"]:
            page.keyboard.press(key)
        expect_selected([1])
        page.keyboard.press("Enter")
        expect_selected(np.flatnonzero(clusters.labels == clusters.labels[1]))

        page.get_by_role("button", name="body_mass_g").click()
        expect(page.locator(".som-title")).to_have_text(["body_mass_g"])
        picture = "document.querySelector('canvas').toDataURL()"
        # The page's security policy forbids the eval that wait_for_function needs.
        until(lambda: page.locator("canvas").evaluate("canvas => canvas.width") > 400)
        trained = page.evaluate(picture)
        page.locator("input").fill("1")
        expect(page.locator(".som-wall")).to_have_attribute("data-step", str(frames[1][0]))
        assert page.evaluate(picture) != trained
        shown = [float(text) for text in page.locator(".som-curve b").all_inner_texts()]
        assert shown == pytest.approx(frames[1][1].frame.errors, rel=0.01)
        page.mouse.move(*spot(page, scene, 8))
        expect(tooltip).to_contain_text("body_mass_g≈")
        mass = float(tooltip.locator("b").last.inner_text()[2:].replace(",", ""))
        assert mass == pytest.approx(frames[1][1].frame.codebook.prototypes[8, 3], abs=10)

        page.get_by_role("button", name="Replay").click()
        expect(page.locator(".som-wall")).to_have_attribute("data-step", str(frames[-1][0]))
        assert page.evaluate(picture) == trained
        page.get_by_role("button", name="body_mass_g").click()
        expect(page.locator(".som-title")).to_have_count(7)


def test_markup_stays_text_in_light_and_dark(opened):
    data = sw.datasets.penguins().dropna()[::8]
    data = data.assign(species=MARKUP + data["species"].astype(str), name=MARKUP)
    data = data.rename(columns={"body_mass_g": MARKUP})
    look = {"color": "species", "label": "name", "layers": ["labels"]}
    frames = training(data, look, shape=(1, 2), columns=[MARKUP])
    html = report(scene := frames[-1][1], frames, title=MARKUP, rows=True)
    with opened(html, color_scheme="dark") as page:
        page.mouse.click(*spot(page, scene, 0))
        for place in ["h1", ".som-grid", ".som-chip", ".som-tooltip", "tr", ".som-selection p"]:
            expect(page.locator(place).first).to_contain_text(MARKUP)
        assert (page.title(), page.locator("#made").count()) == (MARKUP, 0)
        expect(page.locator("html")).to_have_css("background-color", "rgb(22, 24, 28)")
        page.emulate_media(color_scheme="light")
        expect(page.locator("html")).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.parametrize(("shape", "row", "column"), [((2, 5), 0, 3), ((5, 2), 3, 0)])
def test_swapped_axes_mark_the_same_cell(opened, shape, row, column):
    with opened(report(scene_of(*marked(shape, row, column), layers="hits"), [])) as page:
        canvas = page.locator("canvas").first
        box, x, y = canvas.bounding_box(), (column + 0.5) / shape[1], (row + 0.5) / shape[0]
        read = (
            "(c, [x, y]) => [...c.getContext('2d').getImageData(x*c.width, y*c.height, 1, 1).data]"
        )
        assert canvas.evaluate(read, [x, y]) == palette("count")[0].tolist()
        canvas.click(position={"x": x * box["width"], "y": y * box["height"]})
        expect(page.locator(".som-tooltip")).to_contain_text(f"row {row}, column {column}Rows1")
        expect(page.locator(".som-selection p")).to_have_text("1 node · 1 row of 1")
        expect(page.locator("table")).to_be_hidden()
