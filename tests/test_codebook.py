import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somwidget as sw
from somwidget.metrics import METRICS
from tests.strategies import cubic

adopt = sw.SOM.from_prototypes


@pytest.mark.parametrize("metric", [*METRICS, cubic])
def test_ties_go_to_the_lowest_index(metric):
    matches = adopt(np.ones((150, 2)), (10, 15), metric=metric).match([[3, 1]])
    assert (matches.best[0], matches.second[0]) == (0, 1)


@pytest.mark.parametrize(
    ("metric", "node", "error"), [("manhattan", 1, 5), ("euclidean", 0, 18**0.5)]
)
def test_the_metric_is_used_everywhere(metric, node, error):
    som = adopt([[3, 3], [0, 5]], (1, 2), metric=metric)
    assert som.predict([[0, 0]]) == [node]
    assert som.hits([[0, 0]])[node] == 1
    assert som.quantization_error([[0, 0]]) == pytest.approx(error)


def test_large_values_do_not_cancel():
    som = adopt([[1e8], [1e8 + 1]], (1, 2))
    assert som.predict([[1e8 + 0.25]]) == [0]
    assert som.quantization_error([[1e8 + 0.25]]) == 0.25


@pytest.mark.parametrize(("metric", "distance"), [("euclidean", 2**0.5), ("manhattan", 2)])
def test_a_row_with_a_gap_stays_comparable(metric, distance):
    matches = adopt([[0, 0], [10, 10]], (1, 2), metric=metric).match([[9, np.nan]])
    assert (matches.best[0], matches.distance[0]) == (1, pytest.approx(distance))


@pytest.mark.parametrize("shape", [(2, 5), (5, 2)])
def test_rows_and_columns_are_not_swapped(shape):
    planes = np.zeros((*shape, 1))
    planes[1, 0] = 1
    som = adopt(planes, shape, grid="rect")
    assert_array_equal(som.hits([[1]]).reshape(shape), planes[..., 0])
    assert_array_equal(som.prototypes_.reshape(planes.shape), planes)
    assert som.transform([[1]]).tolist() == [[0, 1]]


def test_dot_keeps_prototypes_at_unit_length():
    X = np.random.default_rng(0).normal(1, 1, (50, 3)) * 40
    for algorithm in "online", "batch":
        som = sw.SOM((3, 4), metric="dot", algorithm=algorithm, random_state=0).fit(X)
        assert_allclose(np.linalg.norm(som.prototypes_, axis=1), 1)
        assert_array_equal(som.predict(X), (X @ som.prototypes_.T).argmax(axis=1))


@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_memory_does_not_grow_as_rows_by_nodes_by_features(algorithm):
    X = np.random.default_rng(0).normal(size=(2000, 200))
    sw.SOM((2, 2), algorithm=algorithm).fit(X[:9]).score(X[:9])  # Compiling takes memory too.
    tracemalloc.start()
    try:
        som = sw.SOM((50, 50), algorithm=algorithm, epochs=1).fit(X)
        som.predict(X), som.umatrix(), som.score(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200e6
