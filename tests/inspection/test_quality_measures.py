import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness

import somwidget as sw
from somwidget.analysis.neighbors import topographic_product, trustworthiness_and_continuity
from somwidget.analysis.space import between_rows
from somwidget.data.table import as_table

RNG = np.random.default_rng


def line(*values, **parameters):
    return sw.SOM.from_prototypes(np.c_[list(values)], (1, len(values)), **parameters)


def rows_of(som, X):
    return som.codebook_.encoding.read(as_table(X))


def test_a_case_worked_by_hand():
    som = line(0.0, 1.0, 4.0, neighborhood="bubble")
    found = sw.quality(som, [[0.25], [3.0], [np.nan], [5.0]], radius=1)
    assert found == pytest.approx(
        {
            "quantization_error": 2.25 / 3,
            "topographic_error": 0,
            "explained_variance": 1 - 2.0625 / (3 * np.var([0.25, 3, 5])),
            "kaski_lagus_error": (1.25 + 4 + 4) / 3,
            "distortion": (0.0625 + 0.5625 + 1 + 4 + 1 + 16) / 3,
            # The first row's two neighbors tie on the map, so half the time the wrong one wins.
            "trustworthiness": 1 - 0.5 / 3,
            "continuity": 1 - 0.5 / 3,
            "topographic_product": 0,
            "empty_node_share": 1 / 3,
            "missing_share": 1 / 4,
            "n_sampled_rows": 3,
        }
    )


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_distortion_is_the_full_sum_at_the_last_radius(metric):
    X = RNG(0).normal(size=(80, 3))
    X[::7, 1] = np.nan
    som = sw.SOM((6, 9), metric=metric, radius=(3, 0.6), random_state=0).fit(X)
    apart = cdist(som.transform(X), som.lattice_.positions)
    expected = (np.exp(-(apart**2) / (2 * 0.6**2)) * som.distances(X) ** 2).sum(axis=1).mean()
    assert sw.quality(som, X)["distortion"] == pytest.approx(expected, rel=1e-2)
    assert sw.quality(som, X, radius=0.6)["distortion"] == pytest.approx(expected)


def test_without_ties_the_rank_measures_are_scikit_learns():
    # On a Golomb ruler no two distances are equal.
    nodes = np.array([0, 2, 6, 24, 29, 40, 43, 55, 68, 75, 76, 85])
    X = RNG(1).normal(size=(12, 3))
    som = sw.SOM.from_prototypes(np.zeros((86, 3)), (1, 86))
    found = trustworthiness_and_continuity(som.codebook_, rows_of(som, X), nodes, 3)
    expected = [
        trustworthiness(*pair, n_neighbors=3) for pair in [(X, np.c_[nodes]), (np.c_[nodes], X)]
    ]
    assert found == pytest.approx(expected)


def test_ties_make_the_order_of_rows_irrelevant():
    X = RNG(2).normal(size=(120, 3))
    som = sw.SOM((3, 3), random_state=0).fit(X)
    assert sw.quality(som, X[np.argsort(X[:, 0])]) == pytest.approx(sw.quality(som, X))


def test_rows_are_compared_on_the_columns_that_both_have():
    som = sw.SOM.from_prototypes([[0.0, 0.0], [9.0, 9.0]], (1, 2))
    found = between_rows(som.codebook_, rows_of(som, [[0, 0], [3, np.nan], [np.nan, 4]]))
    np.testing.assert_allclose(found, np.sqrt([[0, 18, 32], [18, 0, np.nan], [32, np.nan, 0]]))


def test_the_topographic_product_by_hand_and_its_sign():
    # Only an end node's first neighbor differs: node 0 sees 3 before 1, and node 2 sees 2 before 1.
    expected = (np.log(3 / 1 * 1 / 2) + np.log(2 / 1 * 1 / 2)) / 2 / 6
    assert topographic_product(line(0.0, 3.0, 1.0).codebook_) == pytest.approx(expected)
    square, segment = RNG(0).uniform(size=(600, 2)), RNG(0).uniform(size=(600, 1))
    too_few, right, too_many = (
        topographic_product(sw.SOM(shape, random_state=0).fit(X).codebook_)
        for shape, X in [((1, 64), square), ((8, 8), square), ((8, 8), segment)]
    )
    assert too_few < -0.02 < right < 0.02 < too_many


def test_a_scrambled_map_keeps_its_fit_and_loses_its_order():
    X = RNG(3).uniform(size=(300, 2))
    prototypes = sw.SOM((6, 6), random_state=0).fit(X).prototypes_
    good, bad = (
        sw.quality(sw.SOM.from_prototypes(p, (6, 6)), X)
        for p in (prototypes, RNG(0).permutation(prototypes))
    )
    assert bad["explained_variance"] == pytest.approx(good["explained_variance"])
    assert bad["continuity"] < 0.9 < good["continuity"]
    assert bad["distortion"] > 2 * good["distortion"]


def test_weights_count_as_repeated_rows():
    X, weights = RNG(4).normal(size=(40, 2)), RNG(4).integers(0, 3, 40)
    X[::9, 0] = np.nan
    som = sw.SOM((4, 4), random_state=0).fit(X)
    weighted, repeated = sw.quality(som, X, weights), sw.quality(som, X.repeat(weights, axis=0))
    for key in weighted.keys() - {"trustworthiness", "continuity", "n_sampled_rows"}:
        assert weighted[key] == pytest.approx(repeated[key]), key


def test_the_sample_is_seeded_and_reported():
    X = RNG(5).normal(size=(400, 4))
    som = sw.SOM((5, 5), random_state=0).fit(X)
    first, again, other = (sw.quality(som, X, sample_size=50, random_state=s) for s in (0, 0, 1))
    assert first == again
    assert first["n_sampled_rows"] == 50
    assert {key for key in first if first[key] != other[key]} == {"trustworthiness", "continuity"}


def test_sparse_rows_measure_as_dense_ones():
    X = sparse.csr_array(sparse.random(60, 12, 0.3, random_state=0))
    som = sw.SOM((3, 4), metric="cosine", random_state=0).fit(X)
    assert sw.quality(som, X) == sw.quality(som, X.toarray())


def test_one_row_on_one_node():
    found = sw.quality(line(1.0), [[3.0]])
    assert found["distortion"] == 4
    assert np.isnan([found["trustworthiness"], found["explained_variance"]]).all()


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="No row has a value"):
        sw.quality(line(0.0, 1.0), [[np.nan]])
    with pytest.raises(ValueError, match="n_neighbors"):
        sw.quality(line(0.0, 1.0), [[1.0]], n_neighbors=0)
    with pytest.raises(TypeError, match="fitted SOM; got list"):
        sw.quality([[1.0]], line(0.0, 1.0))
