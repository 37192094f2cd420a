import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somwidget as sw
from somwidget.lattice import make_lattice
from somwidget.lattice.spokes import spokes
from somwidget.scene.colors import EMPTY, Scale
from somwidget.scene.frame import Frame
from somwidget.scene.layers import draw
from somwidget.scene.look import Look
from somwidget.scene.page import Page
from somwidget.scene.reading import Reader
from somwidget.scene.scene import Scene
from somwidget.scene.subject import Subject

LINE = sw.SOM.from_prototypes(pd.DataFrame({"x": [0.0, 1.0, 4.0]}), (1, 3))
ROWS = pd.DataFrame(
    {"x": [0, 0.2, 0.1, 0.3, 5], "kind": list("aaabb"), "size": [1.5, 2.5, None, 5, 8]},
    index=list("vwxyz"),
)


def scene_of(som, data, **look):
    return Scene(Frame.of(som.codebook_, Subject(data)), Look(**look))


def panel_of(name, som=LINE, data=ROWS, **look):
    scene = scene_of(som, data, **look)
    return draw(scene, scene.layer(name))


@pytest.mark.parametrize(
    ("layer", "values"),
    [
        ("umatrix", [1, 2, 3]),
        ("hits", [4, 0, 1]),
        ("error", [0.15, np.nan, 1]),
        ("x", [0, 1, 4]),
        ("size", [3, np.nan, 8]),
    ],
)
def test_values_by_node(layer, values):
    panel = panel_of(layer)
    assert_allclose(panel.values, values)
    assert (panel.codes[1] == EMPTY) == (layer in ("hits", "error", "size"))


def test_pies_and_majorities():
    pies = panel_of("kind")
    assert pies.legend == ("a", "b")
    assert_array_equal((pies.codes == 0).mean(axis=1), [0.75, 0, 0])
    assert (pies.codes[1] == EMPTY).all()
    assert panel_of("kind", pies=False).codes.tolist() == [0, EMPTY, 1]


def test_labels_name_the_best_fitting_rows():
    assert panel_of("labels").texts == {0: ["v", "x", "+2"], 2: ["z"]}
    assert panel_of("labels", label="kind").texts == {0: ["a", "b"], 2: ["b"]}


def test_the_expanded_umatrix_has_a_cell_for_each_edge():
    page, panel = Page.of(LINE.lattice_), panel_of("expanded")
    places = page.places(100, panel.stencil)
    y, xs = int(page.centers[0, 1] * 100), page.centers[0, 0] + np.array([0, 0.45, 0.55, 1, 1.5, 2])
    codes = panel.codes.ravel()[places[y, (xs * 100).astype(int)]]
    assert_array_equal(codes, Scale(1, 3).codes(np.array([1, 1, 1, 2, 3, 3])))


def test_tears_lie_where_the_topographic_error_does():
    twisted = sw.SOM.from_prototypes([[0], [9], [1]], (1, 3))
    panel = panel_of("tears", twisted, [[0.4], [0.3], [8]])
    assert panel.values.tolist() == [2, 0, 0]
    assert_array_equal(panel.lines, Page.of(twisted.lattice_).centers[None, [0, 2]])


def test_a_picture_is_upright():
    som = sw.SOM.from_prototypes([[0, 0, 9, 0, 0, 0]], (1, 1))
    panel, page = panel_of("pictures", som, [[0] * 6], image_shape=(2, 3)), Page.of(som.lattice_)
    rows, columns = np.nonzero(np.append(panel.codes, [0, 0])[page.places(100, panel.stencil)])
    assert columns.min() > page.centers[0, 0] * 100
    assert rows.max() <= page.centers[0, 1] * 100


def test_ranks_spread_the_colors_evenly():
    assert panel_of("x", plane_scale="rank").codes.tolist() == [0, 127, 254]


def test_a_constant_column_reads_its_value():
    data = [[1, 5], [2, 5], [3, 5]]
    panel = panel_of("x1", sw.SOM(random_state=0).fit(data), data)
    assert (panel.ends, set(panel.codes)) == (("5", "5"), {127})


def test_a_level_reads_as_a_share():
    som = sw.SOM((1, 1), algorithm="batch", columns=["kind"]).fit(ROWS)
    assert panel_of("kind=a", som).ends == ("0%", "100%")
    assert ("kind=a", "60%") in Reader(scene_of(som, ROWS)).read(0)


def test_a_reading_names_the_place_the_rows_and_the_values():
    assert Reader(scene_of(LINE, ROWS, color="kind")).read(0) == [
        ("Node 0 · row 0, column 0", ""),
        ("Rows", "4"),
        ("kind", "a (3), b (1)"),
        ("U-matrix", "1"),
        ("x", "0"),
    ]


@pytest.mark.parametrize(("shape", "grid"), [((3, 4), "hex"), ((4, 3), "hex"), ((3, 4), "rect")])
def test_cells_share_a_side_exactly_where_nodes_are_neighbors(shape, grid):
    lattice = make_lattice(shape, grid, neighbors=4 if grid == "rect" else None)
    sides = Page.of(lattice).sides
    pairs = np.column_stack([sides.inner, sides.outer])[sides.outer > sides.inner]
    assert sorted(pairs.tolist()) == lattice.edges.tolist()


@pytest.mark.parametrize("grid", ["hex", "rect"])
@pytest.mark.parametrize("topology", ["plane", "cylinder", "torus"])
def test_every_edge_shows_in_both_its_cells(grid, topology):
    lattice = make_lattice((4, 5), grid, topology)
    _, edges = spokes(lattice, Page.of(lattice).centers)
    assert (np.bincount(edges[edges >= 0], minlength=len(lattice.edges)) == 2).all()


def test_a_spheres_cells_cover_about_equal_areas():
    nodes = Page.of(make_lattice(162, topology="sphere")).pixels(40)
    areas = np.bincount(nodes[nodes >= 0], minlength=162)
    assert areas.max() < 1.6 * areas.min()
