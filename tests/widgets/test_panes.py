import io

import ipywidgets as w
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import somwidget as sw
from somwidget.scene.colors import EMPTY
from somwidget.scene.contrast import differences
from somwidget.scene.frame import Frame
from somwidget.scene.layers import draw
from somwidget.widgets import DataSpace, Differences, ErrorTrace, MapFigure, ScheduleChart, Wall
from somwidget.widgets.drawer import TABS
from tests.widgets.looking import find, markup, open_tab, take_failure, words

PENGUINS = sw.datasets.penguins()
BIRDS = PENGUINS.assign(name=[f"bird {k}" for k in range(344)]).set_axis(range(1000, 1344))


def panel(ex, name):
    return draw(ex.scene, ex.scene.layer(name))


def test_selected_rows_are_the_users_own(explore):
    ex, seen = explore(BIRDS), []
    ex.observe(lambda change: seen.append(change.new), "selected_nodes")
    nodes = ex.result().predict(BIRDS)
    ex.selected_nodes = np.array([nodes[5], nodes[0], nodes[5]])
    assert seen == [sorted({nodes[0], nodes[5]})]
    pd.testing.assert_frame_equal(ex.selected_rows, BIRDS[np.isin(nodes, ex.selected_nodes)])
    ex.selected_nodes = []
    pd.testing.assert_frame_equal(ex.selected_rows, BIRDS[:0])


def test_selected_rows_go_beyond_the_sample_and_keep_their_kind(explore):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(6000, 2)))
    ex = explore(frame, shape=(2, 2))
    ex.advance(3000)
    ex.selected_nodes = [1]
    assert ex.selected_rows.equals(frame.filter(ex.snapshot().predict(frame) == 1))


def test_a_selection_is_explained_and_paged(explore):
    ex = explore(BIRDS, color="species")
    gentoo = BIRDS["species"] == "Gentoo"
    ex.selected_nodes = set(ex.result().predict(BIRDS[gentoo])) - {-1}
    assert len(ex.selected_rows) == 123
    lines = words(ex, find(ex, Differences))
    assert lines.index("species: 100% are Gentoo, against 0%") < lines.index(
        "flipper length: 217 mm against 192 mm"
    )
    assert "rows 1–8 of 123" in words(ex)
    assert "bird 152 " in words(ex)
    find(ex, sw.widgets.SelectedRows).children[0].children[1].children[1].click()
    assert "rows 9–16 of 123" in words(ex)
    assert "bird 152 " not in words(ex)


def test_an_empty_node_can_be_selected(explore):
    ex = explore()
    ex.selected_nodes = [int(ex.result().hits(PENGUINS).argmin())]
    assert "0 rows on 1 node" in words(ex)


def test_users_text_stays_text(explore):
    evil = "<img src=x onerror=alert(1)>"
    frame = BIRDS.rename(columns={"body_mass_g": evil, "sex": f"{evil}2"}).assign(
        name=BIRDS["name"] + evil
    )
    frame = frame.assign(species=frame["species"].cat.rename_categories(lambda s: evil + s))
    frame.iloc[0, 5] = 1e6
    ex = explore(frame.rename(index=lambda k: f"{evil}{k}"), color="species", renderer="bqplot")
    ex.set_params(log_columns=[evil], shape=(3, 3))
    ex.result()
    ex.selected_nodes, ex.hovered_node = [0, 1], 0
    for tab in TABS:
        open_tab(ex, tab)
    ex.show_run(1)
    assert evil in words(ex)
    assert "<img" not in markup(ex) + find(ex, MapFigure).cells.tooltip.value


def test_cluster_names_follow_their_group_into_annotate(explore):
    ex = explore(BIRDS.rename(columns={"year": "node"}))
    ex.result()
    ex.n_clusters = 2
    open_tab(ex, "clusters")
    label = ex.clusters.labels[ex.snapshot().predict(BIRDS.loc[[1200]])[0]]
    find(ex, w.Text, f"Name of cluster {label + 1}").value = "=big"
    for number in 2, 3:
        ex.n_clusters = number
        named = ex.annotate()
        assert set(named.loc[named["som_cluster"] == "=big", "species"]) == {"Gentoo"}
    assert len(ex.scene.borders)


def test_stability_tells_real_groups_from_cuts_through_noise(explore):
    random = np.random.default_rng(0)
    noise = random.normal(size=(300, 4))
    blobs = noise + 12 * np.eye(4)[random.integers(3, size=300)]
    real, false = explore(blobs, shape=(6, 6)), explore(noise, shape=(6, 6), algorithm="batch")
    for ex in real, false:
        ex.n_clusters = 3
    firm, shaky = real.stability(seeds=4), false.stability(seeds=4)
    assert firm.agreement.min() == firm.by_cluster.min() == 1
    assert not len(firm.unstable_rows)
    assert shaky.agreement.max() < 0.7
    assert panel(false, "unstable").values.sum() == len(shaky.unstable_rows) > 50
    open_tab(false, "clusters")
    assert "changes sides" in words(false)
    false.n_clusters = 4
    assert false.scene.extras.unstable is None


def test_rows_are_found_listed_followed_and_laid_over(explore, tmp_path):
    ex = explore(BIRDS)
    som = ex.result()
    assert ex.find("BIRD 7").index.tolist() == [1007]
    assert ex.selected_nodes == som.predict(BIRDS.loc[[1007]]).tolist()
    assert len(ex.find("rd 34")) == 5
    assert ex.find("nobody").empty
    open_tab(ex, "rows")
    worst = sw.annotate(som, BIRDS)["distance"].idxmax()
    assert f"name {worst} " in words(ex, find(ex, sw.widgets.RowControls))

    find(ex, w.Text, "Find").value = "rd 34"
    find(ex, w.Dropdown, "Trajectory").value = "body_mass_g"
    ex.refresh()
    route = som.predict(BIRDS.iloc[[34, 340, 341, 342, 343]].sort_values("body_mass_g"))
    assert_array_equal(
        panel(ex, "trajectory").lines[[0, -1], [0, 1]], ex.scene.frame.page.centers[route[[0, -1]]]
    )

    BIRDS[:50].iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    find(ex, w.Text, "New rows").value = str(tmp_path / "new.csv")
    ex.refresh()
    assert_array_equal(panel(ex, "new").values, som.hits(BIRDS[:50]))
    ex.set_params(scale="minmax")
    hits = ex.result().hits(BIRDS[:50])
    assert_array_equal(panel(ex, "new").values, hits)
    with pytest.raises(ValueError, match="body_mass_g"):
        ex.overlay(BIRDS.drop(columns="body_mass_g"))
    find(ex, w.Text, "New rows").value = str(tmp_path / "none.csv")
    assert "none.csv" in take_failure(ex)


def test_setup_retrains_with_what_was_chosen(explore):
    ex = explore(learning_rate=0.2, column_weights=[1, 2, 3, 4])
    open_tab(ex, "setup")
    find(ex, w.SelectMultiple, "Columns").value = ["island", "bill_depth_mm", "body_mass_g"]
    find(ex, w.SelectMultiple, "Log").value = ["body_mass_g"]
    menus = {"Grid": "rect", "Topology": "torus", "Algorithm": "batch", "Neighborhood": "bubble"}
    for label, value in (menus | {"Scaling": "minmax", "Start": "sample"}).items():
        find(ex, w.Dropdown, label).value = value
    for label, value in {"Map size": "4x5", "Seed": "7", "Epochs": "9"}.items():
        find(ex, w.Text, label).value = value
    find(ex, w.Button, "Retrain").click()
    wanted = sw.SOM(
        (4, 5),
        grid="rect",
        topology="torus",
        algorithm="batch",
        neighborhood="bubble",
        scale="minmax",
        init="sample",
        random_state=7,
        epochs=9,
        log_columns=["body_mass_g"],
        columns=["island", "bill_depth_mm", "body_mass_g"],
        column_weights=[1, 2, 4],
    )
    assert_array_equal(ex.result().prototypes_, wanted.fit(PENGUINS).prototypes_)
    open_tab(ex, "runs")
    assert "does not compare" in words(ex)
    find(ex, w.Button, "Run 1").click()
    assert ex.snapshot().learning_rate == 0.2


def test_of_784_planes_only_the_visible_are_sent(explore):
    ex = explore(np.random.default_rng(0).random((40, 784)), shape=(4, 4), image_shape=(28, 28))
    wall = find(ex, Wall)
    wall._handle_custom_msg({"type": "visible", "view": "a", "first": 400, "stop": 408}, [])
    ex.refresh()
    places = [sent["place"] for sent in wall.frame["panels"]]
    assert len(wall.titles) == 787
    assert set(range(400, 408)) <= set(places) <= set(range(390, 420))
    open_tab(ex, "layers")
    find(ex, w.Text, "Search").value = "X78"
    assert find(ex, Wall).titles[3:] == ["x78", "x780", "x781", "x782", "x783"]


def test_planes_order_by_likeness(explore):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    ex = explore(pd.DataFrame({"a": a, "b": b, "flat": 1.0, "-a": noise / 9 - a, "2b": 2 * b}))
    ex.result()
    open_tab(ex, "layers")
    find(ex, w.Dropdown, "Order").value = "by likeness"
    order = find(ex, Wall).titles[2:]
    assert (
        abs(order.index("a") - order.index("-a")) == abs(order.index("b") - order.index("2b")) == 1
    )
    assert order[-1] == "flat"


@pytest.mark.parametrize("view", ["pca", "sammon"])
def test_the_net_is_steady_from_frame_to_frame(explore, view):
    ex = explore()
    space = DataSpace(ex, view)
    ex.step = 9000
    for _ in range(5):
        ex.refresh()
        before = space.net.nodes
        ex.advance(3)
        ex.refresh()
        assert 0 < np.abs(space.net.nodes - before).mean() < 0.03 * np.ptp(before)


def test_a_box_in_the_data_space_selects_nodes(explore):
    ex = explore()
    space, som = DataSpace(ex, ("body_mass_g", "bill_depth_mm")), ex.result()
    brush = space.figure.interaction
    brush.brushing, brush.selected = True, [[5000, 0], [9000, 30]]
    brush.brushing = False
    ex.refresh()
    assert ex.selected_nodes == np.flatnonzero(som.prototypes_[:, 3] >= 5000).tolist()
    assert_allclose(
        space.net.points[0],
        PENGUINS.loc[0, ["body_mass_g", "bill_depth_mm"]].astype(float),
        rtol=1e-5,
    )


def test_traces_show_the_past_the_plan_and_the_steering(explore):
    ex = explore()
    ex.advance(4000)
    ex.radius = 3.0
    ex.advance(1000)
    chart, trace = find(ex, ScheduleChart), find(ex, ErrorTrace)
    assert (chart.changes["radius"].x.tolist(), chart.changes["radius"].y.tolist()) == ([4000], [3])
    assert not len(chart.changes["learning_rate"].x)
    assert (chart.past["radius"].x[-1], chart.past["radius"].y[-1]) == (5000, ex.radius)
    assert trace.line.y[-1] == pytest.approx(ex.snapshot().quantization_error(PENGUINS))
    ex.step = 2000
    ex.radius = 0.5
    assert find(ex, ErrorTrace).line.x[-1] == 2000
    assert trace.figure.marks[0].x.max() == 5000


@pytest.mark.parametrize("shape", [(2, 5), (5, 2)])
def test_a_map_figure_puts_a_node_where_the_lattice_does(explore, shape):
    som = sw.SOM.from_prototypes(np.arange(10.0)[:, None], shape)
    ex = explore([[7.0]], som=som)
    figure = MapFigure(ex, "hits")
    ex.refresh()
    pixels = np.asarray(Image.open(io.BytesIO(bytes(figure.marks[0].image.value))))
    rows, columns = np.nonzero(pixels < EMPTY - 1)
    (left, right), (bottom, top) = figure.marks[0].x, figure.marks[0].y
    place = [
        left + columns.mean() / pixels.shape[1] * (right - left),
        top + rows.mean() / len(pixels) * (bottom - top),
    ]
    assert_allclose(place, som.lattice_.positions[7], atol=0.02)
    with pytest.raises(ValueError, match="Did you mean 'hits'"):
        MapFigure(ex, "hit")


@pytest.mark.parametrize("steps", [0, 500])
def test_exports_take_a_paused_run_as_it_stands(explore, tmp_path, steps):
    ex = explore(BIRDS, shape=(3, 4), color="species")
    ex.advance(steps)
    ex.to_html(tmp_path / "a.html")
    ex.to_gif(tmp_path / "a.gif")
    ex.to_csv(tmp_path / "a.csv")
    assert len(ex.plot("hits").axes)
    assert ex.step == steps
    assert "bird 1" not in (tmp_path / "a.html").read_text()
    assert (Image.open(tmp_path / "a.gif").n_frames > 1) == (steps > 0)
    nodes = pd.read_csv(tmp_path / "a.csv")["node"].fillna(-1)
    assert_array_equal(nodes, ex.snapshot().predict(BIRDS))


def test_an_export_finishes_a_playing_run(explore):
    ex = explore(play=True)
    pd.testing.assert_frame_equal(ex.annotate(), sw.annotate(explore().result(), PENGUINS))


def test_a_node_that_the_sample_misses_is_still_explained(explore):
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    ex = explore(X, shape=(30, 30), epochs=100)
    ex.advance(5000)
    nodes = ex.snapshot().predict(X)
    sample = ex.read(lambda: Frame.of_loop(ex.timeline.run.loop, ex.subject))
    node = int(np.setdiff1d(nodes, sample.matches.best)[0])
    closer = sample.closer([node], ex.timeline.run.loop.data)
    assert closer.rows[closer.on([node])].tolist() == np.flatnonzero(nodes == node).tolist()
    assert differences(closer, [node])
