import threading

import ipywidgets as w
import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances
from matplotlib.colors import to_rgba_array

import somwidget as sw
from somwidget.teaching import TOYS, OneUpdate, SolveForSigma, TwoSpaces, toy
from somwidget.widgets import Steering, Transport, gestures
from somwidget.widgets.view import family
from tests.widgets.looking import find, words


def drawn(mark):
    return np.column_stack([mark.x, mark.y])


@pytest.mark.parametrize("name", TOYS)
def test_a_toy_is_seeded_and_fills_the_unit_square(name):
    table = toy(name, 300)
    assert len(table) == 300
    assert table.equals(toy(name, 300))
    assert not table.equals(toy(name, 300, random_state=1))
    assert table.min().min() >= 0
    assert table.max().max() <= 1
    assert (table.max() - table.min()).min() > 0.6


def test_the_net_is_the_map_that_fit_gives(opened):
    lesson = opened(TwoSpaces("ring", (5, 6), epochs=3))
    fitted = sw.SOM((5, 6), init="sample", scale=None, epochs=3, random_state=0).fit(toy("ring"))
    lesson.result()
    np.testing.assert_array_equal(drawn(lesson.space.nodes), fitted.prototypes_)
    np.testing.assert_array_equal(drawn(lesson.space.rows), toy("ring"))


def test_a_cell_keeps_its_color_and_shares_it_with_its_prototype(opened):
    lesson = opened(TwoSpaces(shape=(3, 5)))
    lesson.refresh()
    before = list(lesson.grid.cells.fill_colors)
    lesson.result()
    assert before == lesson.grid.cells.fill_colors == lesson.space.nodes.colors
    assert len(set(before)) == 15


def test_colors_sort_themselves(opened):
    lesson = opened(TwoSpaces())
    find(lesson, w.ToggleButtons, "Data").value = "colors"

    def roughness():
        lesson.refresh()
        som, cells = lesson.snapshot(), to_rgba_array(lesson.grid.cells.fill_colors)[:, :3]
        np.testing.assert_allclose(cells, som.prototypes_, atol=1 / 255)
        return np.abs(np.diff(cells[som.lattice_.edges], axis=1)).mean()

    before = roughness()
    lesson.result()
    assert roughness() < before / 2
    with pytest.raises(ValueError, match="three values"):
        lesson.add_points([(0.5, 0.5)])


def test_hovering_marks_a_nodes_rows_and_neighbors(opened):
    lesson = opened(TwoSpaces())
    som = lesson.result()
    lesson.hovered_node = 19
    won = lesson.data[som.predict(lesson.data) == 19]
    assert "Node 19 (row 2, column 3) has the prototype (0" in words(lesson)
    assert f"wins {len(won)} rows" in words(lesson)
    np.testing.assert_array_equal(drawn(lesson.space.won), won)
    ends = {tuple(point) for point in drawn(lesson.space.spokes) if np.isfinite(point).all()}
    assert ends == {tuple(point) for point in som.prototypes_[[10, 11, 18, 19, 20, 26, 27]]}


def test_added_points_draw_the_net_to_them_and_keep_the_runs_place(opened):
    lesson = opened(TwoSpaces("clusters"))
    corner = [[0.95, 0.95]]
    assert lesson.result().quantization_error(corner) > 0.3
    lesson.add_points(corner * 20)
    assert len(lesson.data) == 420
    assert lesson.snapshot().quantization_error(corner) < 0.03
    lesson.reset()
    lesson.add_points(corner)
    assert (lesson.step, lesson.playing, len(lesson.runs)) == (0, False, 1)


def test_your_own_points_outlast_a_visit_to_a_toy(opened):
    given = np.array([[0.1, 0.2]])
    lesson = opened(TwoSpaces(given))
    lesson.add_points([0.3, 0.4])
    lesson.use("spiral")
    lesson.use("your own")
    assert lesson.data.to_numpy().tolist() == [[0.1, 0.2], [0.3, 0.4]]
    assert lesson.result().quantization_error(lesson.data) < 0.01
    assert given.tolist() == [[0.1, 0.2]]


def test_data_that_the_map_cannot_take_leaves_the_lesson_as_it_was(opened):
    lesson = opened(TwoSpaces(shape=(2, 2), init=np.eye(4, 2)))
    with pytest.raises(ValueError, match="init"):
        lesson.use("colors")
    lesson.add_points([(0.5, 0.5)])
    assert lesson.result().hits(lesson.data).sum() == 401


@pytest.mark.parametrize(
    "options",
    [
        {"shape": (40, 1)},
        {"shape": (1, 30), "topology": "cylinder"},
        {"shape": 42, "topology": "sphere"},
        {"grid": "rect", "algorithm": "batch"},
    ],
)
def test_any_lattice_is_drawn_and_fits(opened, options):
    lesson = opened(TwoSpaces(**options))
    lesson.hovered_node = 5
    lesson.add_points([(0.5, 0.5)])
    lesson.result()
    assert len(lesson.grid.cells.fill_colors) == len(lesson.grid.cells.x)
    assert float(lesson.grid.layout.height.removesuffix("px")) < 350


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("moons", "'two moons'"),
        ([(0.5, 0.5), (3, 0.5)], r"point 1 is \[3.0, 0.5\]"),
        ([(0.5, np.nan)], "point 0"),
        ([(0.1, 0.2, 0.3)], r"shape \(1, 3\)"),
        ([], "shape"),
        ([("a", "b")], "pairs of numbers"),
    ],
)
def test_bad_data_is_refused(data, message):
    with pytest.raises(ValueError, match=message):
        TwoSpaces(data)


def test_parts_can_be_hidden(opened):
    kinds = {type(part) for part in family(opened(TwoSpaces(hide="steering")).widget)}
    assert Transport in kinds
    assert Steering not in kinds
    with pytest.raises(ValueError, match="hide"):
        TwoSpaces(hide=["stearing"])


def test_a_click_takes_the_place_of_the_selection(opened):
    lesson = opened(TwoSpaces())
    for node, selected in [(7, [7]), (3, [3]), (3, [])]:
        lesson.do(gestures.select, lesson, [node], "toggle")
        assert lesson.selected_nodes == selected


@pytest.mark.parametrize("make", [TwoSpaces, OneUpdate, SolveForSigma])
def test_closing_frees_every_widget_and_the_thread(make):
    widgets, threads = set(_instances), set(threading.enumerate())
    lesson = make()
    if make is not SolveForSigma:
        lesson.play()
        lesson.refresh()
    lesson.close()
    lesson.close()
    assert [_instances[key] for key in _instances.keys() - widgets] == []
    assert set(threading.enumerate()) <= threads
