import numpy as np
import pytest
from hypothesis import given
from minisom import MiniSom
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans

import somwidget as sw
from tests import oracle
from tests.strategies import cases, seeded

CLOSE = {"rtol": 2e-5, "atol": 2e-5}


class Naive:
    """The oracle's view of a case."""

    def __init__(self, case, lattice):
        self.case, self.given = case, case.parameters
        self.metric, owners = self.given["metric"], case.owners
        self.weights = np.ones(len(case.values)) if case.weights is None else case.weights
        is_level = np.bincount(owners)[owners] > 1
        scale = self.given["scale"]
        self.scaler = oracle.scaler(case.values, owners, is_level, self.weights, scale, self.metric)
        self.rows = self.scaled(case.values)
        if self.metric == "dot":
            self.rows = oracle.shortened(self.rows, self.weights)
        if lattice.topology == "sphere":
            self.grid = oracle.great_circles(lattice.positions)
        else:
            square = lattice.grid == "rect" and self.given["neighborhood"] == "bubble"
            order = np.inf if square else 2
            self.grid = oracle.grid_distances(lattice.shape, lattice.grid, lattice.topology, order)

    def scaled(self, values):
        weights = self.given["column_weights"]
        values = self.scaler(values) * (1 if weights is None else weights[self.case.owners])
        return self.settled(values)

    def settled(self, vectors):
        return oracle.unit(vectors) if self.metric == "dot" else vectors

    def value(self, quantity, progress):
        return oracle.decayed(self.given[f"{quantity}_decay"], *self.given[quantity], progress)

    def distances(self, prototypes):
        owners = self.case.owners
        return np.array([oracle.distances(self.metric, x, prototypes, owners) for x in self.rows])


def assert_nearest(nodes, distances):
    """Rounding may settle a near tie either way."""
    assert_allclose(distances[np.arange(len(nodes)), nodes], distances.min(axis=1), **CLOSE)


@seeded(150)
@given(cases)
def test_every_step_follows_the_definition(case):
    run = sw.Run(sw.SOM(**case.parameters), case.X, case.weights)
    before = run.snapshot()
    naive = Naive(case, before.lattice_)
    old = naive.scaled(before.prototypes_)
    for event in run.events():
        progress = (event.step - 1) / (run.n_steps - 1)
        radius = naive.value("radius", progress)
        assert event.radius == pytest.approx(radius)
        h = oracle.neighborhood(naive.given["neighborhood"], naive.grid, radius)
        if event.row is None:
            winners = before.predict(case.X)
            assert_nearest(winners, naive.distances(old))
            expected = oracle.batch_step(old, naive.rows, winners, naive.weights, h)
            before = run.snapshot()
        else:
            rate, row = naive.value("learning_rate", progress), naive.rows[event.row]
            assert event.learning_rate == pytest.approx(rate)
            assert_nearest([event.bmu], oracle.distances(naive.metric, row, old)[None])
            expected = oracle.online_step(old, row, rate, h[event.bmu])
        old = naive.scaled(event.prototypes)
        assert_allclose(old, naive.settled(expected), **CLOSE)


@seeded(100)
@given(cases)
def test_every_measure_follows_the_definition(case):
    som = sw.SOM(**case.parameters).fit(case.X, sample_weight=case.weights)
    naive, lattice = Naive(case, som.lattice_), som.lattice_
    prototypes = naive.scaled(som.prototypes_)
    distances, found = naive.distances(prototypes), som.distances(case.X)
    assert_allclose(found, distances, **CLOSE)

    # By distance and not by index: a square root can round two distances to one.
    matches = som.match(case.X)
    ranked = np.column_stack([matches.best, matches.second])[:, : lattice.n_nodes]
    assert np.take_along_axis(found, ranked, 1).tolist() == np.sort(found)[:, :2].tolist()
    assert (np.diff(ranked) != 0).all()
    assert som.predict(case.X).tolist() == ranked[:, 0].tolist()
    assert som.hits(case.X).tolist() == [sum(ranked[:, 0] == n) for n in range(lattice.n_nodes)]
    last = som.history_.iloc[-1]
    expected = np.average(distances.min(axis=1), weights=naive.weights)
    assert_allclose(som.quantization_error(case.X, case.weights), expected, **CLOSE)
    assert_allclose(last.quantization_error, expected, **CLOSE)

    touching = np.zeros((lattice.n_nodes,) * 2, bool)
    touching[*lattice.edges.T] = touching[*lattice.edges.T[::-1]] = True
    torn = ~touching[ranked[:, 0], ranked[:, -1]] & (lattice.n_nodes > 1)
    expected = np.average(torn, weights=naive.weights)
    assert_allclose([som.topographic_error(case.X, case.weights), last.topographic_error], expected)

    between = np.array([oracle.distances(naive.metric, m, prototypes) for m in prototypes])
    expected = (between * touching).sum(axis=1) / np.maximum(touching.sum(axis=1), 1)
    assert_allclose(som.umatrix(), expected, **CLOSE)


@pytest.mark.parametrize("shape", [(5, 7), (12, 9)])
def test_online_gaussian_steps_equal_minisoms(shape):
    X = np.random.default_rng(0).normal(size=(60, 5))
    peer = MiniSom(*shape, 5, sigma=2.0, learning_rate=0.5, random_seed=0)
    start, steps = peer.get_weights().copy(), 300
    peer.train(X, steps)
    # MiniSom divides both by 1 + 2t/T, which is an inverse decay.
    fall = 1 + 2 * (steps - 1) / steps
    som = sw.SOM(
        shape,
        grid="rect",
        epochs=5,
        init=start,
        scale=None,
        shuffle=False,
        learning_rate=(0.5, 0.5 / fall),
        learning_rate_decay="inverse",
        radius=(2, 2 / fall),
        radius_decay="inverse",
    ).fit(X)
    assert_allclose(som.prototypes_, peer.get_weights().reshape(-1, 5), atol=1e-12)
    assert som.quantization_error(X) == pytest.approx(peer.quantization_error(X))
    assert som.topographic_error(X) == pytest.approx(peer.topographic_error(X))


def test_batch_at_radius_zero_is_k_means():
    X = sw.datasets.iris().drop(columns="species").to_numpy()
    X = X + np.random.default_rng(0).normal(0, 0.01, X.shape)
    start = X[[0, 30, 60, 90, 120, 149]]
    som = sw.SOM((2, 3), algorithm="batch", radius=0, init=start, scale=None).fit(X)
    assert_allclose(som.prototypes_, KMeans(6, init=start, tol=0).fit(X).cluster_centers_)


def test_the_textbook_update():
    start = np.full((36, 2), 50.0)
    start[1 * 6 + 2], start[5 * 6 + 5] = (1, 1), (0.6, 1.1)
    radius = np.sqrt(25 / (2 * np.log(2)))
    given = {"learning_rate": 0.5, "radius": radius, "epochs": 1, "scale": None}
    som = sw.SOM((6, 6), grid="rect", init=start, **given).fit([[1.0, 1.0]])
    assert_allclose(som.prototypes_[35] - start[35], [0.1, -0.025], atol=1e-6)


@pytest.mark.parametrize(("grid", "expected"), [("hex", 7), ("rect", 9)])
def test_a_bubble_of_radius_one_moves_the_winner_and_its_neighbors(grid, expected):
    given = {"neighborhood": "bubble", "radius": 1, "epochs": 1, "scale": None}
    for row, column in np.ndindex(3, 4):
        start = np.full((5, 6, 1), 8.0)
        start[row + 1, column + 1] = 1
        som = sw.SOM((5, 6), grid=grid, init=start, **given).fit([[0.0]])
        assert (som.prototypes_ != start.reshape(-1, 1)).sum() == expected


@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_a_gap_moves_no_prototype_in_its_column(algorithm):
    given = {"algorithm": algorithm, "radius": 1}
    som = sw.SOM.from_prototypes([[0, 0], [10, 10]], (1, 2), **given)
    run = sw.Run(som, [[9, np.nan]], resume=True)
    run.extend(1)
    moved = run.finish().prototypes_
    assert moved[:, 1].tolist() == [0, 10]
    assert moved[0, 0] > 0
    assert moved[1, 0] < 10
