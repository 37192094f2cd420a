import numpy as np
import pandas as pd
import pytest
from minisom import MiniSom
from scipy.spatial.distance import pdist, squareform

from somwidget.io import from_minisom, minisom_nodes

X = np.random.default_rng(0).normal(size=(120, 3))


def trained(x, y, **options):
    minisom = MiniSom(x, y, 3, sigma=1, random_seed=0, **options)
    minisom.train(X, 200)
    return minisom


def assert_same_winners(som, minisom):
    assert som.predict(X).tolist() == [minisom_nodes(minisom)[minisom.winner(row)] for row in X]


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
@pytest.mark.parametrize("size", [(3, 3), (3, 4), (4, 3), (4, 4), (2, 7), (1, 5), (1, 4), (6, 1)])
def test_same_places_neighbors_and_winners(size, topology):
    minisom = trained(*size, topology=topology)
    som, nodes = from_minisom(minisom), minisom_nodes(minisom).ravel()
    theirs = pdist(np.column_stack([axis.ravel() for axis in minisom.get_euclidean_coordinates()]))
    np.testing.assert_allclose(pdist(som.lattice_.positions[nodes]), theirs, atol=1e-6)
    near = squareform(theirs < 1.5)
    np.testing.assert_array_equal(som.lattice_.adjacent(nodes[:, None], nodes[None]), near)
    assert_same_winners(som, minisom)
    assert som.quantization_error(X) == pytest.approx(minisom.quantization_error(X))
    assert som.topographic_error(X) == pytest.approx(minisom.topographic_error(X))


@pytest.mark.parametrize(
    "distance", ["manhattan", "cosine", "chebyshev", lambda x, w: np.abs(x - w)[:, :, 0]]
)
def test_same_winners_by_every_distance(distance):
    minisom = trained(3, 4, topology="hexagonal", activation_distance=distance)
    assert_same_winners(from_minisom(minisom), minisom)


def test_names_match_columns_in_any_order():
    minisom = trained(3, 4)
    frame = pd.DataFrame(X, columns=list("abc"))[list("cab")]
    named = from_minisom(minisom, names=list("abc"))
    np.testing.assert_array_equal(named.predict(frame), from_minisom(minisom).predict(X))
    with pytest.raises(ValueError, match="2 names for 3 columns"):
        from_minisom(minisom, names=list("ab"))
    with pytest.raises(TypeError, match="Expected a MiniSom"):
        from_minisom(X)
