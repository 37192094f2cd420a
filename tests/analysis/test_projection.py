import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

import somwidget as sw
from somwidget.analysis.projection import METHODS, pca, project, sammon

RNG = np.random.default_rng


def cloud(n_nodes=40, width=5):
    values = RNG(0).normal(size=(n_nodes, width)) * np.arange(width, 0, -1)
    return sw.SOM.from_prototypes(values, (1, n_nodes))


def stress(som, positions):
    wanted = pdist(som.prototypes_)
    return ((wanted - pdist(positions)) ** 2 / wanted).sum() / wanted.sum()


def test_pca_is_scikit_learns():
    som, X = cloud(), RNG(1).normal(size=(7, 5))
    expected = PCA(2).fit(som.prototypes_)
    np.testing.assert_allclose(sw.project(som), expected.transform(som.prototypes_), atol=1e-9)
    np.testing.assert_allclose(sw.project(som, X=X), expected.transform(X), atol=1e-9)
    assert pca(som.codebook_).explained == pytest.approx(expected.explained_variance_ratio_.sum())


def test_sammon_lowers_its_stress_at_every_iteration():
    som = cloud()
    found = [sammon(som.codebook_, iterations=n) for n in (1, 2, 5, 20, None)]
    stresses = [stress(som, sw.project(som)), *(stress(som, f.positions) for f in found)]
    assert (np.diff(stresses) < 0).all()
    assert [f.stress for f in found] == pytest.approx(stresses[1:])


def test_sammon_goes_on_from_its_start():
    codebook = cloud().codebook_
    resumed = sammon(codebook, sammon(codebook, iterations=3).positions, 4)
    np.testing.assert_allclose(resumed.positions, sammon(codebook, iterations=7).positions)


def test_a_start_that_is_one_point_is_left_behind():
    som = cloud()
    assert sammon(som.codebook_, np.zeros((40, 2))).stress < stress(som, sw.project(som))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_nodes", [30, 600])
def test_flat_data_keeps_its_distances_between_nodes_and_rows(method, n_nodes):
    flat = RNG(2).uniform(size=(n_nodes + 9, 2)) @ RNG(3).normal(size=(2, 4))
    som = sw.SOM.from_prototypes(flat[:n_nodes], (1, n_nodes))
    found = np.r_[sw.project(som, method), sw.project(som, method, X=flat[n_nodes:])]
    np.testing.assert_allclose(pdist(found), pdist(flat), atol=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_frames_stay_steady_though_the_main_axes_trade_places(method):
    sheet, last = np.indices((5, 5)).reshape(2, -1).T.astype(float), None
    for stretch in np.linspace(0.95, 1.05, 6):
        codebook = sw.SOM.from_prototypes(sheet * [stretch, 1], (5, 5)).codebook_
        positions = project(codebook, method, last, 3).positions
        assert last is None or np.abs(positions - last).max() < 0.05
        last = positions


@pytest.mark.parametrize("method", METHODS)
def test_rows_with_gaps_are_placed_and_empty_ones_are_not(method):
    som = sw.SOM.from_prototypes([[0.0, 0.0], [10.0, 10.0]], (1, 2))
    found = sw.project(som, method, X=[[10, np.nan], [np.nan, np.nan]])
    np.testing.assert_allclose(found, [sw.project(som, method)[1], [np.nan] * 2], atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("values", [[1.0], [1.0, 1.0, 1.0], [1.0, 1.0, 4.0]])
def test_equal_prototypes(method, values):
    som = sw.SOM.from_prototypes(np.c_[values], (1, len(values)))
    np.testing.assert_allclose(pdist(sw.project(som, method)), pdist(np.c_[values]), atol=1e-4)
    assert np.isfinite(sw.project(som, method, X=[[1.0], [2.0]])).all()


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="'pca', 'sammon'"):
        sw.project(cloud(), "umap")
    with pytest.raises(ValueError, match=r"shape \(40, 2\)"):
        sammon(cloud().codebook_, np.zeros((3, 2)))
