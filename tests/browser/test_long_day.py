from playwright.sync_api import expect

from tests.browser.lab import until

START = """import gc, threading, weakref, somwidget as sw
from ipywidgets.widgets.widget import _instances
df, made = sw.datasets.iris(), []
def players(): return sum(thread.name == "somwidget player" for thread in threading.enumerate())
def slow():
    made.append(ex := sw.explore(df, shape=(3, 4)))
    ex.speed = 1
    return ex"""

# Finds the controls that a screen reader could not name, or the Tab key could not reach.
UNUSABLE = """() => [...document.querySelectorAll(".som :is(button, input, select, [role=slider])")]
    .filter((it) => it.checkVisibility({ visibilityProperty: true }) && !it.disabled)
    .filter((it) => {
        it.focus();
        const name = it.ariaLabel || it.labels?.[0]?.textContent || it.textContent;
        return !name?.trim() || it.tabIndex < 0 || document.activeElement !== it;
    })
    .map((it) => it.outerHTML)"""


def test_running_the_cell_again_and_again_leaves_nothing_running(lab):
    # As a cell's value, an explorer would stay in IPython's own history.
    with lab.notebook("display(slow())") as notebook:
        notebook.run(START)
        for turn in range(1, 51):
            if 1 < turn <= 25:
                notebook.run("made[-1].close()")
            notebook.run_all()
            notebook.until(f"len(made) == {turn}")
        notebook.page.locator(".som-wall[data-step]").wait_for()
        notebook.until("[ex.playing for ex in made] == [False] * 49 + [True]")
        notebook.until("players() == 1")
        notebook.run("for ex in made: ex.close()\nleft = [weakref.ref(ex) for ex in made]")
        notebook.run("del ex; made.clear(); gc.collect()")
        assert notebook.ask("[players(), len(_instances), sum(bool(r()) for r in left)]") == [0] * 3


def test_several_dashboards_one_shown_twice_and_all_by_keyboard(lab):
    cells = ["a = slow(); a", "ex = slow(); ex", "a"]
    with lab.notebook(*cells, size=(1366, 2600)) as notebook:
        page = notebook.page
        notebook.run(START)
        notebook.run_all()
        walls = page.locator(".som-wall[data-step]")
        expect(walls).to_have_count(3)
        first, _, twin = page.locator(".som-dashboard").all()
        twin.get_by_role("button", name="Pause").press("Enter")
        notebook.until("not a.playing and ex.playing")
        for wall in walls.first, walls.last:
            expect(wall).to_have_attribute("data-step", str(notebook.ask("a.step")))

        before = notebook.ask("a.radius_end")
        first.locator(".som-name-radius_end [role=slider]").focus()
        for _ in range(5):
            page.keyboard.press("ArrowRight")
        notebook.until(f"a.radius_end > {before} * 1.1 and not ex.timeline.run.steering")

        notebook.run("a.selected_nodes = [0, 1, 2, 3]; ex.close()")
        for tab in first.locator(".som-tabs button").all():
            tab.press("Enter")
            notebook.until(
                f"a.widget.children[-2].children[0].label == {tab.inner_text().strip()!r}"
            )
            notebook.run("a.refresh()")
            until(
                lambda: (
                    page.evaluate(
                        "jupyterapp.shell.currentWidget.sessionContext.session.kernel.status"
                    )
                    == "idle"
                )
            )
            page.evaluate(
                "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
            )
            assert page.evaluate(UNUSABLE) == []

        # Behind another tab, it trains on, and is up to date when it comes back.
        notebook.command("launcher:create")
        expect(walls.first).to_be_hidden()
        notebook.run("a.speed = 1e4; a.play()")
        notebook.until("not a.playing")
        page.locator(".lm-TabBar-tab", has_text=notebook.name).click()
        expect(walls.first).to_have_attribute("data-step", str(notebook.ask("a.step")))
        assert notebook.ask("a.failure") is None
        assert notebook.errors == []


WAITS = """import os, time, dask.array as da, numba, numpy as np, somwidget as sw
def wait_for(file):
    while not os.path.exists(file): time.sleep(0.02)
def compile_until(file):
    def stub(): ...
    def kernel(): stub()
    numba.extending.overload(stub)(lambda: wait_for(file) or (lambda: None))
    kernel.__module__ = "somwidget.kernels.new"
    numba.njit(kernel)()
def read(part):
    if not os.path.exists("compiled"): wait_for("read"); compile_until("compiled")
    return part
X = da.from_array(np.eye(9)).map_blocks(read, meta=np.eye(0))"""


def test_every_wait_says_what_it_is_for(lab):
    with lab.notebook("ex = sw.explore(X, play=False); ex") as notebook:
        page, folder = notebook.page, lab.folder / "root"
        notebook.run(WAITS)
        notebook.run_all()
        line = page.locator(".jp-OutputArea [role=status]").first
        for words, file in [("Drawing a sample from 9 rows", "read"), ("Compiling", "compiled")]:
            expect(line).to_contain_text(words)
            (folder / file).touch()
        page.locator(".som-wall[data-step]").wait_for()
        notice = page.get_by_text("Compiling for this computer")
        expect(notice).to_be_hidden()
        notebook.run("ex.post(compile_until, 'again')")
        expect(notice).to_be_visible()
        (folder / "again").touch()
        expect(notice).to_be_hidden()
        assert notebook.ask("ex.failure") is None
        assert notebook.errors == []
