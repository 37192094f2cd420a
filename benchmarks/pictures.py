"""Take the pictures for the README and the guides, in real JupyterLab.

python -m benchmarks.pictures
"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser.lab import chromium, running_lab

FOLDER = Path(__file__).parents[1] / "docs" / "images"
CELL = "import somwidget as sw\nex = sw.explore(sw.datasets.{}(), color={!r}, play=False)\nex"


def shot(notebook, settle=900):
    notebook.page.wait_for_timeout(settle)
    box = notebook.page.locator(".som-dashboard").bounding_box()
    clip = {
        "x": box["x"] - 10,
        "y": box["y"] - 2,
        "width": box["width"] + 16,
        "height": box["height"] + 6,
    }
    return Image.open(io.BytesIO(notebook.page.screenshot(clip=clip))).convert("RGB")


def start(notebook):
    notebook.run_all()
    notebook.page.locator(".som-wall[data-step]").wait_for()
    notebook.page.add_style_tag(content=".som-wall { height: 300px !important }")


def steered_run(notebook):
    start(notebook)
    notebook.button("Play").click()
    frames, share = [], 0.0
    while not notebook.ask("ex.timeline.run.finished"):
        if share < 0.35 <= (share := notebook.ask("ex.step / ex.timeline.run.n_steps")):
            notebook.drag("radius", 0.75)
            notebook.page.mouse.move(0, 0)
        frames.append(shot(notebook, 120))
    last = shot(notebook)
    colors = last.quantize(255)
    first, *rest = (
        f.crop((0, 0, *last.size)).quantize(palette=colors, dither=0) for f in [last, *frames]
    )
    durations = [2000] + [220] * len(rest)
    first.save(
        FOLDER / "dashboard.gif", save_all=True, append_images=rest, duration=durations, loop=0
    )


def selection(notebook):
    start(notebook)
    notebook.run("ex.result(); ex.n_clusters = 3")
    notebook.page.get_by_title("Clusters").first.wait_for()
    notebook.page.wait_for_timeout(500)
    notebook.page.mouse.dblclick(*notebook.spot("U-matrix", 47))
    notebook.page.mouse.move(0, 0)
    shot(notebook, 2000).quantize(255).save(FOLDER / "selection.png", optimize=True)


def branches(notebook):
    start(notebook)
    notebook.run("ex.result(); ex.step = 4000; ex.radius = 3.0; ex.advance(6000)")
    shot(notebook).quantize(255).save(FOLDER / "branches.png", optimize=True)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        running_lab(folder, browser) as lab,
    ):
        for take, data, theme in [
            (steered_run, ("penguins", "species"), "Light"),
            (selection, ("penguins", "species"), "Light"),
            (branches, ("wine", "cultivar"), "Dark"),
        ]:
            with lab.notebook(CELL.format(*data), theme=theme, size=(1366, 1100)) as notebook:
                take(notebook)
