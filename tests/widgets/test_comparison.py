import threading

import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances as widgets

import somwidget as sw
from somwidget.scene import layers
from somwidget.scene.look import Layer
from somwidget.widgets.comparing.lane_views import Lanes, LaneTraces, PanelMenus
from somwidget.widgets.view import family

IRIS = sw.datasets.iris()
X = IRIS.drop(columns="species")


def som(shape=(4, 5), **given):
    return sw.SOM(shape, **{"epochs": 10, "random_state": 0} | given)


@pytest.fixture
def compare():
    made, before, threads = [], set(widgets), set(threading.enumerate())

    def make(*runs, **given):
        made.append(sw.compare(*runs, **{"X": IRIS, "play": False} | given))
        return made[-1]

    yield make
    for comparison in made:
        comparison.refresh()
        assert comparison.failure is None
        comparison.close()
    assert [widgets[key] for key in set(widgets) - before] == []
    assert not [t for t in set(threading.enumerate()) - threads if "somwidget" in t.name]


def views(comparison, kind):
    return [part for part in family(comparison.widget) if isinstance(part, kind)]


def assert_same(maps, others):
    for one, other in zip(maps, others, strict=True):
        np.testing.assert_array_equal(one.prototypes_, other.prototypes_)


def ends(comparison, kind, name=""):
    panels = [layers.draw(lane.scene, Layer(kind, name)) for lane in comparison.lanes]
    return [tuple(end.strip("≤≥ ") for end in panel.ends) for panel in panels]


def test_runs_of_any_shape_and_length_stand_at_one_share_forward_and_back(compare):
    soms = som(), som((6, 3), epochs=20), som(42, topology="sphere", algorithm="batch")
    comparison = compare(*soms)
    for step, steps in {1500: [750, 1500, 5], 600: [300, 600, 2]}.items():
        comparison.step = step
        runs = [sw.Run(each, X) for each in soms]
        for run, count in zip(runs, steps, strict=True):
            run.advance(count)
        assert_same(comparison.snapshots(), [run.snapshot() for run in runs])
        comparison.refresh()
        assert [wall.frame["step"] for wall in views(comparison, Lanes)[0].walls] == steps
    assert not any(each.__sklearn_is_fitted__() for each in soms)


def test_playing_ends_on_the_fitted_maps_and_again_starts_over(compare):
    soms = som(), som(grid="rect", epochs=40, early_stopping=True, radius=0.5)
    comparison, ended = compare(*soms), threading.Event()
    comparison.observe(lambda change: change.new or ended.set(), "playing")
    comparison.speed = np.inf
    comparison.play()
    assert ended.wait(60)
    assert_same(comparison.snapshots(), [each.fit(X) for each in soms])
    comparison.speed = 1
    comparison.play()
    comparison.pause()
    assert comparison.step < 100
    assert all(len(lane.timeline.branches) == 1 for lane in comparison.lanes)


def test_a_trained_map_replays_on_its_own_data_and_else_stands_still(compare):
    trained = [som(random_state=None).fit(X), som().fit(X[:100]), som().fit(X).partial_fit(X[:9])]
    comparison = compare(trained)
    assert [lane.entrant.is_still for lane in comparison.lanes] == [False, True, True]
    assert comparison.snapshots()[0].n_steps_ == 0
    assert_same(comparison.snapshots()[1:], trained[1:])
    comparison.finish()
    assert_same(comparison.snapshots(), trained)


def test_maps_with_no_past_have_nothing_to_play(compare):
    maps = [sw.SOM.from_prototypes(X[k : k + 6], (2, 3)) for k in (0, 60)]
    comparison = compare(*maps, play=True)
    assert not comparison.playing
    comparison.finish()
    assert_same(comparison.snapshots(), maps)


@pytest.mark.parametrize("opened", [False, True])
def test_an_explorer_brings_its_steering_and_is_not_moved(compare, opened):
    ex = sw.explore(IRIS, "species", som=som().fit(X) if opened else som(), play=False)
    if opened:
        ex.extend(1000)
    ex.advance(300)
    ex.radius = 3.0
    step = ex.step
    comparison = compare(ex, som(), X=None)
    comparison.finish()
    assert ex.step == step
    assert_same(comparison.snapshots(), [ex.result(), som().fit(X)])
    assert "steered" in comparison.lanes[0].name
    assert Layer("color", "species") in comparison.lanes[1].scene.layers
    ex.close()


def test_rows_of_a_sweep_replay_to_the_sweeps_maps(compare):
    found = sw.sweep(IRIS, shape=[(3, 3), (4, 5)], seeds=1)
    comparison = compare(found[found.results], X=None)
    comparison.finish()
    assert_same(comparison.snapshots(), [trial.som for trial in found])
    assert [lane.name for lane in comparison.lanes] == ["shape=(3, 3)", "shape=(4, 5)"]


def test_a_selection_shows_where_its_rows_fall_in_the_others(compare):
    comparison = compare(som(), som((7, 7)), som((2, 9)))
    for step, source in [(1500, 0), (200, 0), (200, 1)]:
        comparison.select(source, [0, 1, 5, 7])
        comparison.step = step
        maps = comparison.snapshots()
        chosen = np.isin(maps[source].predict(X), [0, 1, 5, 7])
        pd.testing.assert_frame_equal(comparison.selected_rows, IRIS[chosen])
        for place, lane in enumerate(comparison.lanes):
            assert (Layer("linked") in lane.scene.layers) == (place != source)
            if place != source:
                hits = maps[place].hits(X[chosen])
                np.testing.assert_array_equal(layers.draw(lane.scene, Layer("linked")).values, hits)
                assert lane.selected_nodes == np.flatnonzero(hits).tolist()
    comparison.select(1, [])
    assert not any(lane.selected_nodes or lane.extras.linked for lane in comparison.lanes)


def test_every_row_is_linked_beyond_the_sample(compare):
    big = np.random.default_rng(0).random((5000, 2))
    comparison = compare(som(epochs=1), som((3, 3), epochs=1), X=big)
    comparison.finish()
    comparison.select(0, range(20))
    assert len(comparison.selected_rows) == len(comparison.lanes[1].extras.linked) == 5000


def test_color_scales_are_shared(compare):
    comparison = compare(som((2, 3)), som((9, 9)))
    comparison.finish()
    for layer in [("umatrix",), ("hits",), ("plane", X.columns[0])]:
        assert len(set(ends(comparison, *layer))) == 1
    small, large = (layers.draw(lane.scene, Layer("umatrix")) for lane in comparison.lanes)
    assert np.median(small.codes) > 2 * np.median(large.codes)


def test_a_column_that_any_run_logs_has_one_color_for_one_value_in_all(compare):
    data = X.assign(skewed=np.exp(X.iloc[:, 2]))
    logged = som(log_columns=["skewed"])
    runs = som(), logged, som(log_columns=["skewed"]).fit(data[60:])
    comparison = compare(*runs, X=data, layers="skewed")
    comparison.finish()
    panels = [layers.draw(lane.scene, Layer("plane", "skewed")) for lane in comparison.lanes]
    assert {panel.title for panel in panels} == {"skewed (log)"}
    values = np.concatenate([panel.values for panel in panels])
    codes = np.concatenate([panel.codes for panel in panels])[values.argsort()]
    assert (np.diff(codes.astype(int)) >= 0).all()
    assert len(set(codes)) > 30


def test_distances_in_other_units_share_neither_colors_nor_a_chart(compare):
    comparison = compare(som(), som(scale="minmax"), som((3, 3)))
    comparison.finish()
    first, other, third = ends(comparison, "umatrix")
    assert first == third != other
    assert len(views(comparison, LaneTraces)) == 1


def test_a_menu_sets_a_panel_in_every_run_that_has_it(compare):
    comparison = compare(som(), som(columns=list(X.columns[:2])), layers=["hits", "error"])
    comparison.refresh()
    views(comparison, PanelMenus)[0].menus[1].widget.value = X.columns[3]
    comparison.refresh()
    titles = [wall.titles for wall in views(comparison, Lanes)[0].walls]
    assert titles == [["Hits", X.columns[3]], ["Hits"]]


def test_bad_arguments_are_refused_and_leave_nothing_behind(compare):
    ex = sw.explore(X[:50], play=False)
    for runs, given, message in [
        ([som()], {}, "two to four runs; got 1"),
        ([som()] * 5, {}, "two to four runs; got 5"),
        ([som()] * 2, {"X": None}, "as X="),
        ([som(), som(), X], {}, "got DataFrame"),
        ([som()] * 2, {"names": ["one"]}, "one name for each"),
        ([som()] * 2, {"layers": ["clusters"]}, "no scale"),
        ([som(), ex], {}, "50 and 150 rows"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            compare(*runs, **given)
    ex.close()
    with pytest.raises(ValueError, match="Steer a run in explore"):
        compare(som(), som()).radius = 2.0
