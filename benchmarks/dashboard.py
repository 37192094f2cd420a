"""Frames painted and the delays of gestures, in real JupyterLab, beside a matplotlib redraw.

python -m benchmarks.dashboard [NAME ...]
"""

import statistics
import sys
import tempfile
import time

from tests.browser.lab import chromium, running_lab

SECONDS = 5
SIZE = (1366, 1000)

DATA = """
import numpy as np, somwidget as sw
random = np.random.default_rng(0)
X = random.normal(size=(12, {columns}))[random.integers(12, size={rows})] * 2
X += random.normal(size=X.shape)
"""
# A long run, so that training goes on for as long as it is watched.
EXPLORE = "ex = sw.explore(X, shape=({side}, {side}), epochs=2e8 // len(X)); ex.speed = 20_000; ex"
BATCH = """import dask.array as da
ex = sw.explore({data}, shape=({side}, {side}), algorithm="batch", epochs=1000)
ex.speed = float("inf"); ex"""
MATPLOTLIB = """
import matplotlib.pyplot as plt
from IPython.display import clear_output
from matplotlib.collections import PolyCollection
run = sw.Run(sw.SOM(({side}, {side}), epochs=2e8 // len(X)), X)
cells = run.snapshot().lattice_.outlines().polygons
while True:
    run.advance(600)
    som = run.snapshot()
    figure, axes = plt.subplots(2, 5, figsize=(7, 3))
    for ax, values in zip(axes.flat, [som.umatrix(), som.state().hits, *som.prototypes_.T]):
        ax.add_collection(PolyCollection(cells, array=values))
        ax.autoscale(); ax.set_axis_off()
    clear_output(wait=True); plt.show()
"""
# Notes, at each animation frame, the time at which a new value of `read` comes to be painted.
WATCH = """read => {
    const get = new Function(`return ${read}`);
    window.seen = [];
    const look = () => {
        const value = get();
        if (value && value !== seen.at(-1)?.[1]) seen.push([performance.now(), value]);
        requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
    for (const type of ["pointerdown", "pointerup"]) {
        addEventListener(type, (event) => (window[type] = event.timeStamp), true);
    }
}"""
# Gives the time from now, or from an event, until a frame in which `test` holds has been painted.
AWAIT = """([test, since]) => ({ done: new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`Waited a minute for ${test}`)), 60_000);
    const [holds, began] = [new Function(`return ${test}`), performance.now()];
    const look = () => requestAnimationFrame(
        holds() ? () => resolve(performance.now() - (window[since] ?? began)) : look);
    look();
}) })"""
STEP = "document.querySelector('.som-wall')?.dataset.step"
PLAN = "document.querySelector('.som-chart:last-child .line[style*=dasharray][d]:not([d=\"\"])')"
EXPLAINED = "document.querySelector('.som-selected') && document.querySelector('.som-table table')"
EMPTY = r"/\b0 (sampled )?rows/.test(document.querySelector('.som-selected')?.textContent)"


def awaiting(page, test, since=None):
    """Begin to watch for a condition; give what waits for it, and tells the milliseconds."""
    waiting = page.evaluate_handle(AWAIT, [test, since])
    return lambda: waiting.evaluate("it => it.done")


def spread(delays):
    return f"{statistics.median(delays):.0f} ms (at most {max(delays):.0f})"


def frame_rate(page, read=STEP):
    page.evaluate(WATCH, read)
    page.wait_for_function("seen.length > 3")
    page.wait_for_timeout(1500)
    page.evaluate("seen = []")
    page.wait_for_timeout(SECONDS * 1000)
    times = page.evaluate("seen.map(([time]) => time)")
    return (len(times) - 1) / (times[-1] - times[0]) * 1000


def opened(notebook):
    notebook.run_all()
    notebook.page.locator(".som-wall[data-step]").wait_for()
    return notebook.page


def move_radius(page):
    """Press on the radius slider's track, away from its handle."""
    parts = (f".som-name-radius .noUi-{part}" for part in ("base", "handle"))
    track, handle = (page.locator(part).bounding_box() for part in parts)
    share = 0.3 if handle["x"] > track["x"] + track["width"] / 2 else 0.7
    page.mouse.click(track["x"] + track["width"] * share, track["y"] + 2)


def slider_delay(notebook):
    """From a press on the radius slider to the first painted frame that trained with its value."""
    page, delays = notebook.page, []
    for _ in range(15):
        count = notebook.ask("len(ex.timeline.run.steering)")
        move_radius(page)
        page.wait_for_timeout(600)
        step = notebook.until(f"ex.timeline.run.steering[{count}:]")[0]["step"]
        page.wait_for_function(f"seen.at(-1)[1] > {step}")
        delays.append(page.evaluate(f"seen.find(([, s]) => s > {step})[0] - pointerdown"))
    return statistics.median(delays)


def steps_a_second(notebook):
    before, began = notebook.ask("ex.step"), time.monotonic()
    notebook.page.wait_for_timeout(3000)
    return (notebook.ask("ex.step") - before) / (time.monotonic() - began)


def ten_panels(lab, side):
    data = DATA.format(rows=5000, columns=8)
    with lab.notebook(data + EXPLORE.format(side=side), size=SIZE) as notebook:
        page = opened(notebook)
        rate, delay = frame_rate(page), slider_delay(notebook)
        assert page.locator(".som-wall").get_attribute("data-painted") == "10"
        notebook.run("ex.speed = float('inf')")
        flat_out, live = frame_rate(page), steps_a_second(notebook)
        notebook.run(
            "import time; ex.pause(); began = time.perf_counter()\n"
            f"som = sw.SOM(({side}, {side}), epochs=200).fit(X)\n"
            "speed = som.n_steps_ / (time.perf_counter() - began)"
        )
        share = live / notebook.ask("speed")
    with lab.notebook(data + MATPLOTLIB.format(side=side), size=SIZE) as notebook:
        notebook.run_all()
        peer = frame_rate(notebook.page, "document.querySelector('.jp-RenderedImage img')?.src")
    return (
        f"{rate:.1f} frames/s, {rate / peer:.1f}× matplotlib's {peer:.1f}; slider to paint "
        f"{delay:.0f} ms; flat out {flat_out:.1f} frames/s at {share:.0%} of fit's speed"
    )


def map_figure(lab):
    cell = DATA.format(rows=5000, columns=8) + EXPLORE.format(side=10) + ".pause(); ex.play()"
    with lab.notebook(cell + "\nsw.widgets.MapFigure(ex)", size=SIZE) as notebook:
        notebook.run_all()
        read = "document.querySelector('.som-map-figure image')?.getAttribute('href')"
        return f"{frame_rate(notebook.page, read):.1f} frames/s"


def large(lab, rows, columns, side):
    cell = DATA.format(rows=rows, columns=columns) + EXPLORE.format(side=side)
    with lab.notebook(cell, size=SIZE) as notebook:
        page = opened(notebook)
        rate, delay = frame_rate(page), slider_delay(notebook)
        playing = selection_delay(notebook)
        page.evaluate("seen = []")
        selected = frame_rate(page)
        pause = pause_delay(notebook)
        notebook.run("ex.refresh()")
        return (
            f"{rate:.1f} frames/s, {selected:.1f} with a selection; slider {delay:.0f} ms; "
            f"Pause {pause}; selection {playing} playing, {selection_delay(notebook)} at rest"
        )


def selection_delay(notebook):
    """From a click on a node until its explanation and its table are both on the page.

    While the map trains, a full node can be empty by the click. Such a click is not counted.
    """
    page, delays = notebook.page, []
    for _ in range(60):
        node = notebook.ask(f"int(ex.scene.frame.hits.argsort()[{len(delays) - 9}])")
        page.mouse.move(*notebook.spot("U-matrix", node))
        page.wait_for_timeout(700)
        notebook.run("ex.selected_nodes = []")
        for part in (".som-selected", ".som-table table"):
            page.locator(part).wait_for(state="detached")
        delay = awaiting(page, f"(window.emptied = {EMPTY}) || {EXPLAINED}", "pointerup")
        page.mouse.down()
        page.mouse.up()
        waited = delay()
        if not page.evaluate("emptied"):
            delays.append(waited)
        if len(delays) == 9:
            return spread(delays)
    raise RuntimeError(f"Only {len(delays)} clicks found rows on their node.")


def pause_delay(notebook):
    """From a click on Pause until the button says Play, which Python tells it once at rest."""
    page, delays = notebook.page, []
    for turn in range(9):
        notebook.run("ex.play()")
        page.wait_for_timeout(500 + 37 * turn)
        label = "document.querySelector('.som-primary').textContent.trim()"
        notebook.button("Pause").hover()
        delay = awaiting(page, f"{label} == 'Play'", "pointerup")
        page.mouse.down()
        page.mouse.up()
        delays.append(delay())
    return spread(delays)


def plan_delay(notebook):
    """From a press on the radius slider until the chart of the schedules shows the new plan."""
    page, delays = notebook.page, []
    for turn in range(9):
        page.wait_for_timeout(400 + 37 * turn)
        page.evaluate(f"window.plan = {PLAN}.getAttribute('d')")
        delay = awaiting(page, f"{PLAN}.getAttribute('d') != plan", "pointerdown")
        move_radius(page)
        delays.append(delay())
    return spread(delays)


def batch(lab, rows, columns, side, wrap="X"):
    cell = DATA.format(rows=rows, columns=columns) + BATCH.format(data=wrap, side=side)
    with lab.notebook(cell, size=SIZE) as notebook:
        page = opened(notebook)
        page.evaluate(WATCH, STEP)
        notebook.until("ex.step > 1")
        playing = f"slider {plan_delay(notebook)}; Pause {pause_delay(notebook)}"
        notebook.run("ex.advance()")
        return f"{playing}; slider while the rows are placed at rest {plan_delay(notebook)}"


def first_picture(lab):
    """From running the cell until the wall is painted, with the imports done."""
    start = "import somwidget as sw\nsw.explore, (df := sw.datasets.penguins())"
    with lab.notebook("ex = sw.explore(df, color='species'); ex", size=SIZE) as notebook:
        page, delays = notebook.page, []
        notebook.run(start)
        for _ in range(6):
            page.wait_for_timeout(1000)
            delay = awaiting(page, STEP)
            notebook.run_all()
            delays.append(delay())
            notebook.run("ex.close()")
            page.locator(".som-wall").wait_for(state="detached")
    return f"{delays[0]:.0f} ms in a new kernel and page, and after that {spread(delays[1:])}"


def compiling(lab):
    """The same with an empty cache of compiled kernels."""
    with (
        tempfile.TemporaryDirectory() as cache,
        lab.notebook("ex = sw.explore(df, color='species'); ex", size=SIZE) as notebook,
    ):
        notebook.run(f"import os; os.environ['NUMBA_CACHE_DIR'] = {cache!r}")
        notebook.run("import somwidget as sw\nsw.explore, (df := sw.datasets.penguins())")
        told = "document.querySelector('{}')?.textContent.includes('Compiling')".format
        tests = told(".jp-Notebook"), told(".som-dashboard .som-busy"), STEP, f"{STEP} > 0"
        delays = [awaiting(notebook.page, test) for test in tests]
        notebook.run_all()
        cell, dashboard, painted, moving = (delay() for delay in delays)
    return (
        f"the cell says so at {cell:.0f} ms, the dashboard at {dashboard:.0f}; maps at "
        f"{painted:.0f}; training at {moving:.0f}"
    )


def timeline(lab):
    cell = (
        "import somwidget as sw\n"
        "ex = sw.explore(sw.datasets.digits(), scale=None, shape=(20, 20), play=False); ex"
    )
    with lab.notebook(cell, size=SIZE) as notebook:
        page, delays = opened(notebook), []
        notebook.run("ex.result()")
        page.evaluate(WATCH, STEP)
        track = page.locator(".som-name-step .noUi-base").bounding_box()
        for turn in range(15):
            page.evaluate("seen = seen.slice(-1)")
            page.mouse.click(
                track["x"] + track["width"] * (0.03 + turn * 0.38 % 0.9), track["y"] + 2
            )
            page.wait_for_timeout(600)
            step = notebook.ask("ex.step")
            delays.append(page.evaluate(f"seen.find(([, s]) => s == {step})[0] - pointerdown"))
        return f"any step painted in {spread(delays)}"


CASES = {
    "20x20": lambda lab: ten_panels(lab, 20),
    "50x50": lambda lab: ten_panels(lab, 50),
    "MapFigure": map_figure,
    "timeline": timeline,
    "200k-rows": lambda lab: large(lab, 200_000, 16, 47),
    "64-planes": lambda lab: large(lab, 5000, 64, 20),
    "100x100": lambda lab: large(lab, 50_000, 8, 100),
    "1M-rows": lambda lab: large(lab, 1_000_000, 32, 50),
    "batch-1M-rows": lambda lab: batch(lab, 1_000_000, 32, 50),
    "batch-100x100": lambda lab: batch(lab, 50_000, 8, 100),
    "batch-Dask": lambda lab: batch(lab, 1_000_000, 32, 50, "da.from_array(X, (100_000, -1))"),
    "first-picture": first_picture,
    "compiling": compiling,
}

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        running_lab(folder, browser) as lab,
    ):
        for name in sys.argv[1:] or CASES:
            print(f"{name}: {CASES[name](lab)}", flush=True)
