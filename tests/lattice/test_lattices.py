import pickle

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from somwidget.lattice import make_lattice, suggest_shape
from tests import oracle
from tests.strategies import flat_lattices, seeded


def all_pairs(lattice):
    return np.indices((lattice.n_nodes,) * 2)


def areas(polygons):
    x, y = polygons[..., 0], polygons[..., 1]
    return np.abs((x * np.roll(y, 1, axis=1) - y * np.roll(x, 1, axis=1)).sum(axis=1)) / 2


@seeded(150)
@given(flat_lattices)
def test_places_distances_and_neighbors_follow_the_geometry(given):
    lattice, geometry = make_lattice(**given), (given["shape"], given["grid"], given["topology"])
    pairs, touching = all_pairs(lattice), oracle.adjacency(**given)
    assert_allclose(lattice.positions, oracle.positions(*geometry[:2]))
    assert_allclose(lattice.distance_table.between(*pairs), oracle.grid_distances(*geometry))
    order = np.inf if given["grid"] == "rect" else 2
    assert_allclose(lattice.bubble_table.between(*pairs), oracle.grid_distances(*geometry, order))
    assert_array_equal(lattice.edges, np.argwhere(np.triu(touching)))
    assert_array_equal(lattice.adjacent(*pairs), touching)
    row, column = lattice.locate(np.arange(lattice.n_nodes))
    assert_array_equal(row * given["shape"][1] + column, np.arange(lattice.n_nodes))
    assert pickle.loads(pickle.dumps(lattice)) == lattice


@pytest.mark.parametrize(
    ("shape", "n_edges"), [((3, 3), 16), ((3, 4), 23), ((4, 3), 23), ((20, 20), 1121)]
)
def test_hex_edge_counts(shape, n_edges):
    assert len(make_lattice(shape).edges) == n_edges


@pytest.mark.parametrize("shape", [(3, 4), (4, 3)])
@pytest.mark.parametrize("kind", [{"grid": "hex"}, {"grid": "rect", "neighbors": 4}])
def test_neighbors_are_the_cells_that_share_a_side(shape, kind):
    lattice = make_lattice(shape, **kind)
    corners = lattice.outlines().polygons
    gaps = np.linalg.norm(corners[:, None, :, None] - corners[None, :, None], axis=-1)
    assert_array_equal((gaps < 1e-9).sum(axis=(2, 3)) == 2, lattice.adjacent(*all_pairs(lattice)))


@pytest.mark.parametrize("n_nodes", [12, 42, 162, 642])
def test_a_sphere_is_closed_and_drawn_with_equal_areas(n_nodes):
    lattice = make_lattice(n_nodes, topology="sphere")
    degrees = np.bincount(np.bincount(lattice.edges.ravel()), minlength=7)
    assert degrees[5:].tolist() == [12, n_nodes - 12]
    distances = lattice.distance_table.between(*all_pairs(lattice))
    assert_allclose(distances, oracle.great_circles(lattice.positions), atol=1.1e-3)
    touching = lattice.adjacent(*all_pairs(lattice))
    assert distances[touching].mean() == pytest.approx(1, abs=1e-3)
    assert distances[touching].max() < distances[~touching & (distances > 0)].min()
    outlines = lattice.outlines()
    cells = np.bincount(outlines.nodes, areas(outlines.polygons))
    surface = 4 * np.pi * np.linalg.norm(lattice.positions[0]) ** 2
    assert cells.sum() == pytest.approx(surface, rel=0.01)
    assert cells.max() / cells.min() < 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"shape": (5, 4), "topology": "torus"}, r"odd number of rows.*\(4, 4\) or \(6, 4\)"),
        ({"shape": (1, 9), "topology": "torus"}, "topology='cylinder' for a ring"),
        ({"shape": 100, "topology": "sphere"}, "shape=92 or shape=162"),
        ({"shape": 10_000, "topology": "sphere"}, "at most 4002"),
        ({"shape": (4, 4), "topology": "sphere"}, "the number of nodes"),
        ({"shape": 42, "topology": "sphere", "grid": "rect"}, "Use grid='hex'"),
        ({"shape": 10}, r"\(rows, columns\)"),
        ({"shape": (0, 3)}, "at least 1; got 0"),
        ({"shape": (2.5, 3)}, "whole number"),
        ({"shape": (3, 3), "neighbors": 4}, "neighbors on a hex grid"),
        ({"shape": (3, 3), "grid": "hexagonal"}, "'hex', 'rect'; got 'hexagonal'"),
    ],
)
def test_a_lattice_that_cannot_exist_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        make_lattice(**given)


@pytest.mark.parametrize("topology", ["plane", "cylinder", "torus", "sphere"])
@pytest.mark.parametrize("aspect", [1, 1.7, 100])
def test_suggested_shapes_exist_and_have_about_five_root_n_nodes(topology, aspect):
    for n_rows in 1, 2, 30, 150, 1000, 12_345, 10**7:
        lattice = make_lattice(suggest_shape(n_rows, aspect, "hex", topology), "hex", topology)
        assert lattice.n_nodes <= 2500
        if n_rows >= 150:
            assert lattice.n_nodes == pytest.approx(min(5 * n_rows**0.5, 2500), rel=0.35)
