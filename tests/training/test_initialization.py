import numpy as np
import pytest
from numpy.testing import assert_allclose

import somwidget as sw

GENERATOR = np.random.default_rng(0)
AWKWARD = {
    "wide": GENERATOR.normal(size=(3, 10)),
    "twins": GENERATOR.normal(size=(20, 1)).repeat(2, axis=1),
    "one column": GENERATOR.normal(size=(20, 1)),
    "one row": np.array([[1.0, 2.0]]),
    "constant": np.full((5, 3), 7.0),
}


def start(X, *args, **parameters):
    return sw.Run(sw.SOM(*args, random_state=0, **parameters), X).snapshot().prototypes_


@pytest.mark.parametrize("shape", [(3, 7), (7, 3)])
def test_pca_lays_the_long_side_along_the_first_axis(shape):
    axes = np.diag([10, 0.1, 3])
    planes = start(100 + np.vstack([axes, -axes]), shape, grid="rect", scale=None)
    assert_allclose(planes.mean(axis=0), 100)
    assert_allclose(planes[:, 1], 100)
    first, long = planes[:, 0].reshape(shape), int(np.argmax(shape))
    assert (np.diff(first, axis=long) > 0).all()
    assert_allclose(np.diff(first, axis=1 - long), 0, atol=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("init", ["pca", "sample", "random"])
def test_low_rank_data_starts_and_ends_within_its_range(name, init):
    X = AWKWARD[name]
    for shape, topology in (None, "plane"), ((1, 1), "plane"), ((4, 4), "torus"), (12, "sphere"):
        run = sw.Run(sw.SOM(shape, topology=topology, init=init, epochs=2, random_state=0), X)
        for found in run.snapshot().prototypes_, run.finish().prototypes_:
            assert_allclose(found, found.clip(X.min(axis=0), X.max(axis=0)), atol=1e-6)


def test_the_other_starts():
    X = sw.datasets.wine().drop(columns="cultivar").to_numpy()
    sampled = start(X, (4, 5), init="sample")
    assert np.isclose(sampled[:, None], X, rtol=1e-5).all(axis=2).any(axis=0).sum() == 20
    spread = np.abs(start(X, (4, 5), init="random") - X.mean(axis=0)) / X.std(axis=0)
    assert 0.09 < spread.max() <= 0.1
    assert_allclose(start(X, (4, 5), init=X[:20]), X[:20], rtol=1e-5)


def test_the_automatic_shape_follows_the_datas_axes():
    X = np.random.default_rng(0).normal(size=(1600, 2)) * [2, 1]
    assert sw.Run(sw.SOM(grid="rect", scale=None), X).snapshot().lattice_.shape == (10, 20)
