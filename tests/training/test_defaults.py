import numpy as np
import pytest

import somwidget as sw
from benchmarks import quality


def test_the_defaults_beat_r_kohonens():
    found = quality.against_kohonen()
    assert found["QE ratio"].max() <= 1.01
    assert found["TE ratio"].max() <= 1
    assert quality.geometric_mean(found["TE ratio"]) <= 0.85


def test_every_variant_gives_a_good_map():
    sets = quality.other_sets()
    found = quality.variants([sets["diabetes"], sets["blobs"]], seeds=1)
    assert found["QE ratio"].max() <= 1.2, found
    assert found["TE"].max() <= 0.15, found


def test_a_batch_bubble_takes_in_every_neighbor_on_a_sphere():
    given = {"topology": "sphere", "algorithm": "batch", "neighborhood": "bubble"}
    som = sw.SOM(162, **given).fit(sw.datasets.iris())
    lengths = som.lattice_.distance_table.between(*som.lattice_.edges.T)
    assert som.history_.radius.min() >= lengths.max()


def test_a_big_map_stays_ordered():
    _, topographic_error = quality.mean_errors(quality.mixture(200_000), 1, shape=(50, 50))
    assert topographic_error <= 0.10


def test_a_ring_learns_a_circle_without_a_twist():
    turns = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
    X = np.column_stack([np.cos(turns), np.sin(turns)])
    som = sw.SOM((1, 30), topology="cylinder", random_state=0).fit(X)
    steps = np.diff(np.unwrap(np.arctan2(*som.prototypes_.T)))
    assert abs(np.sign(steps).sum()) == 29


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("gaussian", lambda d, r: np.exp(-(d**2) / (2 * r**2))),
        ("triangle", lambda d, r: np.maximum(0, 1 - d / r)),
    ],
)
def test_a_callable_gets_the_radii_of_the_neighborhood_that_it_is_like(name, function):
    X = sw.datasets.iris()
    own, named = (sw.SOM((5, 5), neighborhood=n, random_state=0).fit(X) for n in (function, name))
    assert own.history_.radius.tolist() == named.history_.radius.tolist()


@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_nodes_between_clusters_have_no_hits_yet_have_moved(algorithm):
    X = np.random.default_rng(0).normal(0, 0.01, (100, 2)) + np.repeat([[0], [10]], 50, axis=0)
    run = sw.Run(sw.SOM((10, 10), algorithm=algorithm, random_state=0), X)
    start, som = run.snapshot(), run.finish()
    between = np.abs(som.prototypes_[:, 0] - 5) < 4
    assert between.any()
    assert not som.hits(X)[between].any()
    assert (som.prototypes_ != start.prototypes_)[between].all()
