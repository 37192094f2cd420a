from playwright.sync_api import expect

SWEEP = """import threading, somwidget as sw
df, gate = sw.datasets.penguins(), threading.Event()
def held(progress):
    gate.wait()
    return progress
found = sw.sweep(
    df, color="species", shape=[(4, 5), (7, 9)], radius_decay=["linear", "inverse", held], n_jobs=1
)
found"""
COMPARE = "both = sw.compare(found[0], sw.SOM((6, 6), algorithm='batch'), play=False); both"


def test_a_sweep_fills_stops_and_opens_a_map_and_runs_are_compared(lab):
    with lab.notebook(SWEEP, COMPARE, size=(1366, 2400)) as notebook:
        page = notebook.page
        notebook.run_all()
        sweep, both = page.locator(".som-sweep"), page.locator(".som-comparison")

        # The next cell has run while the sweep is still held at its third map.
        expect(both.locator(".som-wall[data-step='0']")).to_have_count(2)
        expect(sweep).to_contain_text("2 of 18 maps")
        sweep.get_by_role("button", name="Stop").click()
        expect(sweep).to_contain_text("stopped")
        assert notebook.run("gate.set()", "len(found.results)") == 2

        sweep.locator(".som-sweep-body .object_grp").last.click()
        expect(sweep.locator(".som-wall[data-step]")).to_be_visible()
        assert notebook.ask("found.explorer.snapshot().radius_decay") == "inverse"

        both.get_by_role("button", name="Finish").click()
        expect(both.get_by_role("button", name="Replay")).to_be_visible()
        first, second = both.locator(".som-lane").all()
        expect(second).to_contain_text("epoch 40")
        first.locator("canvas").first.click(position={"x": 24, "y": 24})
        expect(second).to_contain_text("Selected elsewhere")
        count = notebook.ask("len(both.selected_rows)")
        expect(second).to_contain_text(f"Here: {count} rows")
        assert notebook.ask("both.failure") is None
        assert notebook.errors == []
