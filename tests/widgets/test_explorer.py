import gc
import math
import signal
import threading
import weakref

import ipywidgets as w
import numpy as np
import pandas as pd
import polars as pl
import pytest
from ipywidgets.widgets.widget import _instances
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone

import somwidget as sw
from somwidget.widgets.drawer import TABS
from tests.browser.lab import until
from tests.widgets.looking import find, open_tab, slider, take_failure, words

PENGUINS = sw.datasets.penguins()
SIZES = PENGUINS.select_dtypes("number")


def repeated(code, X, **names):
    exec(code, names := {"X": X, **names})
    return names["som"]


def test_playing_and_watching_give_the_map_that_fit_gives(explore):
    ex = explore(color="species", play=True)
    until(lambda: ex.step > 0)
    assert_array_equal(ex.result().prototypes_, sw.SOM(random_state=0).fit(SIZES).prototypes_)
    assert (ex.playing, ex.step) == (False, ex.result().n_steps_)


def test_the_default_speed_spreads_a_run_over_ten_seconds(explore):
    for ex in explore(SIZES[:12]), explore(), explore(algorithm="batch"):
        assert ex.timeline.run.n_steps / ex.speed == pytest.approx(10, rel=0.06)


def test_a_run_plays_to_its_end_by_itself(explore):
    ex = explore(play=True)
    ex.speed = math.inf
    until(lambda: not ex.playing)
    assert ex.step == ex.timeline.run.n_steps


@pytest.mark.parametrize(
    ("trait", "value"),
    [("radius", 2.0), ("learning_rate", 0.1), ("radius_end", 1.0), ("radius_decay_speed", 2.0)],
)
def test_traits_and_sliders_are_bound_both_ways(explore, trait, value):
    by_hand, by_code = explore(), explore()
    for ex in by_hand, by_code:
        ex.advance(500)
    slider(by_hand, trait).value = value
    setattr(by_code, trait, value)
    assert getattr(by_code, trait) == slider(by_code, trait).value == value
    for ex in by_hand, by_code:
        assert ex.result().steering_ == [{"step": 500, "of": ex.step, trait: value}]


def test_a_slider_follows_the_schedule_unless_it_is_held(explore):
    ex = explore()
    start = slider(ex, "radius").value
    ex.shell.held = "radius"
    ex.advance(9000)
    assert slider(ex, "radius").value == start
    ex.shell.held = ""
    assert slider(ex, "radius").value == pytest.approx(ex.radius, rel=0.05) != start
    assert ex.snapshot().steering_ == []


def test_buttons(explore):
    ex = explore()
    for label, step in [("Reset", 0), ("Step", 1), ("Step", 2), ("Finish", None), ("Reset", 0)]:
        find(ex, w.Button, label).click()
        until(
            lambda step=step: ex.do(
                lambda: (
                    not ex.moving and ex.step == (ex.timeline.run.n_steps if step is None else step)
                )
            )
        )
    assert len(ex.runs) == 1


def test_a_finished_run_trains_further_and_is_kept(explore):
    ex = explore()
    first = ex.result()
    slider(ex, "radius").value = 2.0
    assert ex.result().n_steps_ > first.n_steps_
    ex.show_run(1)
    assert_array_equal(ex.snapshot().prototypes_, first.prototypes_)


@pytest.mark.parametrize(
    ("trait", "value"),
    [
        ("radius", -1),
        ("step", 10**9),
        ("speed", 0),
        ("selected_nodes", [999]),
        ("playing", "no"),
        ("n_clusters", 0),
        ("radius_decay", "fast"),
        ("selected_nodes", [0.5]),
    ],
)
def test_a_bad_assignment_raises_and_changes_nothing(explore, trait, value):
    ex = explore()
    before = getattr(ex, trait)
    with pytest.raises(ValueError, match=r"must be|only|no node"):
        setattr(ex, trait, value)
    assert getattr(ex, trait) == before


def test_batch_disables_the_learning_rate_and_says_why(explore):
    ex = explore(algorithm="batch")
    assert slider(ex, "learning_rate").disabled
    assert "Batch training has no learning rate" in words(ex)


def own_metric(row, prototypes):
    return np.abs(prototypes - row).sum(axis=1)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (PENGUINS, {"shape": (1, 9), "topology": "cylinder", "neighborhood": "bubble"}),
        (PENGUINS, {"shape": (4, 5), "topology": "torus", "grid": "rect", "algorithm": "batch"}),
        (PENGUINS, {"shape": 42, "topology": "sphere", "metric": "dot", "phases": "two-phase"}),
        (PENGUINS, {"shape": (1, 1), "columns": ["island", "body_mass_g"], "color": "sex"}),
        (PENGUINS, {"shape": (3, 3), "metric": own_metric, "epochs": 1, "radius_decay": math.sqrt}),
        (PENGUINS, {"phases": [sw.Phase(1), sw.Phase(9, radius=1)], "early_stopping": True}),
        (PENGUINS, {"log_columns": ["body_mass_g"], "column_weights": {"bill_depth_mm": 0}}),
        (pl.from_pandas(PENGUINS), {"color": "species", "renderer": "bqplot", "shape": (3, 4)}),
        (sparse.random(60, 9, 0.4, "coo", random_state=0), {"metric": "cosine"}),
        ([[1, 5], [2, 5], [3, 5]], {"color": ["a", "b", "a"]}),
        ([[1.0]], {}),
    ],
)
def test_every_tab_and_layer_works_on_every_kind_of_map(explore, data, options):
    layers = ["umatrix", "expanded", "hits", "error", "tears", "profiles", "pictures", "labels"]
    ex = explore(data, layers=layers, **options)
    for tab in TABS:
        ex.selected_nodes, ex.hovered_node = [0], 0
        open_tab(ex, tab)
        ex.advance(1)
    ex.radius = 1.5
    som = ex.result()
    for tab in TABS:
        open_tab(ex, tab)
    again = repeated(ex.code(), data, own_metric=own_metric, sqrt=math.sqrt)
    assert_array_equal(again.prototypes_, som.prototypes_)
    assert len(ex.annotate()) == np.shape(data)[0]


def test_a_storm_of_changes_still_replays(explore):
    ex, random = explore(shape=(5, 6), play=True), np.random.default_rng(0)
    moves = [
        lambda: setattr(ex, "radius", random.uniform(0, 4)),
        lambda: setattr(ex, "learning_rate_end", random.uniform(0, 1)),
        lambda: setattr(ex, "radius_decay", str(random.choice(["linear", "inverse"]))),
        lambda: setattr(slider(ex, "learning_rate"), "index", int(random.integers(100))),
        lambda: setattr(ex, "step", int(random.integers(ex.timeline.branch.run.n_steps + 1))),
        lambda: ex.advance(int(random.integers(3000))),
        lambda: ex.show_run(int(random.choice(ex.runs.index))),
        *(ex.play, ex.pause, ex.reset, ex.result),
    ]
    for _ in range(150):
        moves[random.integers(len(moves))]()
    ex.pause()
    assert len(ex.runs) > 5
    for number in ex.runs.index:
        ex.show_run(number)
        partway = ex.snapshot().prototypes_
        assert_array_equal(repeated(ex.code(snapshot=True), PENGUINS).prototypes_, partway)
        som = ex.result()
        assert_array_equal(repeated(ex.code(), PENGUINS).prototypes_, som.prototypes_)
        assert_array_equal(clone(som).fit(PENGUINS).prototypes_, som.prototypes_)


def test_names_stay_text_in_code(explore):
    names = ['a"); raise SystemExit("', "back\\slash'", "line\nbreak", "größe\u2028"]
    frame = SIZES.set_axis(names, axis=1).assign(kind=PENGUINS["species"])
    ex = explore(frame, column_weights=pd.Series({names[0]: np.float32(2)}), epochs=np.int64(2))
    assert_array_equal(repeated(ex.code(), frame).prototypes_, ex.result().prototypes_)


def test_a_trained_map_opens_as_it_is_and_trains_on(explore):
    som = sw.SOM((4, 5), random_state=1).fit(SIZES)
    before = som.prototypes_.copy()
    ex = explore(som=som, play=True, color="species")
    assert not ex.playing
    assert_array_equal(ex.result().prototypes_, before)
    ex.radius = 2
    ex.advance(100)
    ex.learning_rate = 0.2
    further = ex.result().prototypes_
    assert_array_equal(repeated(ex.code(), PENGUINS, trained=som).prototypes_, further)
    ex.reset()
    assert_array_equal(ex.snapshot().prototypes_, before)
    assert_array_equal(som.prototypes_, before)


def test_another_tools_map_opens(explore):
    ex = explore([[0.1], [3.9], [4.2]], som=sw.SOM.from_prototypes([[0], [1], [4]], (1, 3)))
    for tab in TABS:
        open_tab(ex, tab)
    ex.selected_nodes = [2]
    assert ex.selected_rows.tolist() == [[3.9], [4.2]]


def test_changing_the_data_afterward_changes_nothing(explore):
    frame = PENGUINS.copy()
    ex = explore(frame)
    frame.loc[:, "body_mass_g"] = 0.0
    ex.selected_nodes = range(ex.scene.frame.n_nodes)
    pd.testing.assert_frame_equal(ex.selected_rows, PENGUINS.dropna(subset="body_mass_g"))


def test_a_callback_that_raises_pauses_the_run_and_shows(explore):
    ex, steps = explore(), []

    def callback(event):
        steps.append(event.step)
        if event.step == 300:
            raise RuntimeError("<b>oh</b>")

    unsubscribe = ex.subscribe(callback, every=100)
    ex.play()
    until(lambda: ex.failure)
    assert "RuntimeError: <b>oh</b>" in words(ex)
    assert (steps, ex.step, ex.playing) == ([100, 200, 300], 300, False)
    find(ex, w.Button, "Dismiss").click()
    unsubscribe()
    ex.result()
    assert len(steps) == 3


def test_an_observer_may_steer(explore):
    ex = explore()
    ex.observe(lambda change: change.new == 10 and setattr(ex, "radius", 1.0), "step")
    ex.advance(10)
    assert ex.radius == 1.0


def test_a_control_that_fails_says_why(explore):
    ex = explore(topology="torus")
    open_tab(ex, "setup")
    find(ex, w.Text, "Map size").value = "5 x 6"
    find(ex, w.Button, "Retrain").click()
    assert "odd number of rows" in take_failure(ex)
    assert len(ex.runs) == 1


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="It needs POSIX signals.")
def test_ctrl_c_during_result_leaves_a_run_that_goes_on(explore, request):
    ex, interrupted = explore(epochs=2000), threading.Event()

    # A process that was started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def interrupt(event):
        if event.step == 1000:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            interrupted.wait(60)

    unsubscribe = ex.subscribe(interrupt, every=1000)
    with pytest.raises(KeyboardInterrupt):
        ex.result()
    interrupted.set()
    unsubscribe()
    assert 1000 <= ex.step < ex.timeline.run.n_steps
    whole = sw.SOM(epochs=2000, random_state=0).fit(SIZES)
    assert_array_equal(ex.result().prototypes_, whole.prototypes_)


@pytest.mark.parametrize("renderer", ["canvas", "bqplot"])
def test_close_ends_the_thread_and_frees_every_widget(renderer):
    widgets, threads = set(_instances), set(threading.enumerate())
    ex = sw.explore(PENGUINS, color="species", renderer=renderer)
    ex.selected_nodes = [0]
    sw.widgets.MapFigure(ex, "hits")
    for tab in TABS:
        open_tab(ex, tab)
    ex.set_params(algorithm="batch", shape=(3, 4))
    ex.refresh()
    ex.close()
    ex.close()
    assert set(_instances) <= widgets
    assert set(threading.enumerate()) <= threads
    assert ex.result().lattice_.shape == (3, 4)
    with pytest.raises(RuntimeError, match="closed"):
        ex.play()
    gone = weakref.ref(ex)
    del ex
    gc.collect()
    assert gone() is None


def test_charts_are_not_rescaled_while_the_page_builds_them(explore, monkeypatch):
    monkeypatch.setattr("somwidget.widgets.shell._APPEAR_SECONDS", 3600)
    ex = explore()
    trace = find(ex, sw.widgets.ErrorTrace)
    ex.await_page()
    ex.result()
    assert find(ex, sw.widgets.Wall).frame["step"] == ex.step
    assert trace.line.x[-1] == 0
    ex.shell._handle_custom_msg({"type": "shown", "shown": True}, [])
    until(lambda: trace.line.x[-1] == ex.step)


def test_a_slider_is_not_moved_back_while_its_change_is_queued(explore):
    ex = explore()
    radius = slider(ex, "radius")

    def moved_during_a_frame():
        hand = threading.Thread(target=setattr, args=(radius, "value", 2.0))
        hand.start()
        hand.join()
        ex.flush()
        return radius.value

    assert ex.do(moved_during_a_frame) == 2.0
