"""The searches by boxes and by sketches must give what the full search gives, bit for bit."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somwidget as sw
from somwidget.data.encoding import to_unit_length
from somwidget.data.rows import Rows
from somwidget.kernels.distances import measure
from somwidget.kernels.search import search
from somwidget.kernels.sketching import Sketches
from somwidget.kernels.tiles import by_node, to_tiles
from somwidget.kernels.tree import Tree
from somwidget.metrics import CHEBYSHEV, COSINE, EUCLIDEAN, MANHATTAN


def by_sorting(vectors, rows, metric, ranks):
    """Rank every distance, as online training measures it."""
    tiles = to_tiles(vectors)
    distances = by_node(tiles, len(rows))
    measure(tiles, rows, metric, distances)
    distances = distances[:, : len(vectors)]
    return np.argsort(distances, axis=1, kind="stable")[:, :ranks], distances.min(axis=1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", [EUCLIDEAN, MANHATTAN, CHEBYSHEV, COSINE])
@pytest.mark.parametrize(("n_nodes", "n_features"), [(65, 1), (500, 3), (640, 20), (4200, 2)])
@pytest.mark.parametrize("digits", [0, 6], ids=["many ties", "few ties"])
def test_boxes_change_no_match(dtype, metric, n_nodes, n_features, digits):
    generator = np.random.default_rng(0)
    vectors = generator.normal(0, 2, (n_nodes, n_features)).round(digits).astype(dtype)
    complete = generator.normal(0, 3, (1001, n_features)).round(digits).astype(dtype)
    with_gaps = np.where(generator.random(complete.shape) < 0.1, np.nan, complete)
    with_gaps[0] = np.nan
    places = to_unit_length(vectors) if metric == COSINE else vectors
    for rows, depth, ranks in product([complete, with_gaps], [0, 1, 5], [1, 2]):
        nodes, distances = np.empty((len(rows), ranks), np.int64), np.empty(len(rows))
        gaps = search(Tree.of(vectors, places, depth), metric, rows, nodes, distances)
        expected = by_sorting(vectors, rows, metric, ranks)
        assert_array_equal(nodes, expected[0])
        assert_array_equal(distances, expected[1])
        assert gaps == (rows is with_gaps)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rank", [0, 3, 60, 150])
@pytest.mark.parametrize(("size", "shift"), [(1, 0), (1e-3, 10), (1e-22, 0), (1e14, 0)])
def test_sketches_change_no_match(dtype, rank, size, shift):
    generator = np.random.default_rng(0)
    points = generator.normal(size=(300, rank)) @ generator.normal(size=(rank, 150))
    vectors, rows = np.split((points * size + shift).astype(dtype), [203])
    # Twins, and rows that lie on a node or halfway between two.
    vectors[100:130], rows[:20] = vectors[:30], vectors[20:40]
    rows[20:60] = (vectors[:40] + vectors[40:80]) / 2
    rows[60, 7] = np.nan
    for ranks in 1, 2:
        nodes, distances = np.empty((97, ranks), np.int64), np.empty(97)
        left = Sketches.of(vectors).search(rows, nodes, distances)
        done = np.setdiff1d(np.arange(97), left)
        expected = by_sorting(vectors, rows, EUCLIDEAN, ranks)
        assert_array_equal(nodes[done], expected[0][done])
        assert_array_equal(distances[done], expected[1][done])
        assert 60 in left
        assert (rank, size) != (3, 1) or len(left) == 1


@pytest.mark.parametrize(
    ("n_features", "rank"), [(2, 2), (40, 40), (130, 3)], ids=["boxes", "wide boxes", "sketches"]
)
def test_many_rows_match_as_they_do_a_few_at_a_time(n_features, rank):
    generator = np.random.default_rng(0)
    points = generator.random((9400, rank))
    points = points @ generator.normal(size=(points.shape[1], n_features))
    codebook = sw.SOM.from_prototypes(points[:400], (20, 20)).codebook_
    rows = codebook.encoding.encode(points[400:])
    rows[[5, 800]] = np.nan
    whole = codebook.match(Rows.of(rows))
    pieces = [codebook.match(Rows.of(piece)) for piece in np.split(rows, 10)]
    for name in "best", "second", "distance":
        expected = np.concatenate([getattr(piece, name) for piece in pieces])
        assert_array_equal(getattr(whole, name), expected)
    assert_array_equal(codebook.winners(Rows.of(rows)), whole.best)
