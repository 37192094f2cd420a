import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import somwidget as sw

ADDED = ["node", "row", "column", "distance"]
SIZES = [0.25, 9.0, None, 4.0, 1.0]


@pytest.fixture
def som():
    return sw.SOM.from_prototypes(pd.DataFrame({"size": [0.0, 1.0, 4.0, 9.0]}), (2, 2))


@pytest.mark.parametrize("index", [list("abcde"), [3, 3, 1, 1, 0]])
def test_rows_come_back_under_their_index_and_an_empty_one_is_null(som, index):
    frame = pd.DataFrame({7: list("vwxyz"), "size": SIZES}, index=index)
    before, found = frame.copy(), sw.annotate(som, frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(found.drop(columns=ADDED), before)
    assert found[ADDED].iloc[2].isna().all()
    expected = [[0, 0, 0, 0.25], [3, 1, 1, 0], [2, 1, 0, 0], [1, 0, 1, 0]]
    np.testing.assert_allclose(found[ADDED].dropna().to_numpy(float), expected)


def test_polars_stays_polars(som):
    clusters = sw.cluster(som, 2).named("small", "=big")
    found = sw.annotate(som, pl.DataFrame({"size": SIZES}), clusters=clusters)
    assert found["node"].to_list() == [0, 3, None, 2, 1]
    assert found["cluster"].to_list() == ["small", "=big", None, "small", "small"]
    assert found.row(2) == (None,) * 6


def test_clusters_by_flag_by_number_and_with_shared_names(som):
    frame = pd.DataFrame({"size": SIZES})
    assert "cluster" not in sw.annotate(som, frame, clusters=False)
    assert sw.annotate(som, frame, clusters=True).cluster.nunique() > 1
    assert sw.annotate(som, frame, clusters=1).cluster.nunique() == 1
    assert sw.annotate(som, frame, clusters=3).cluster.dropna().tolist() == list("1321")
    merged = sw.cluster(som, 3).named("a", "b", "a")
    assert sw.annotate(som, frame, clusters=merged).cluster.dropna().tolist() == list("aaba")


@pytest.mark.parametrize("name", [*ADDED, "cluster"])
@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_a_column_of_the_users_is_never_overwritten(som, kind, name):
    frame = kind({"size": [0.0, 9.0], name: ["my", "own"]})
    with pytest.raises(ValueError, match=f"'{name}'.*prefix='som_'"):
        sw.annotate(som, frame, clusters=2)
    found = sw.annotate(som, frame, clusters=2, prefix="som_")
    assert (list(found[name]), list(found["som_node"])) == (["my", "own"], [0, 3])


def test_arrays_and_sparse_matrices(som):
    X = np.array([[9.0], [0.0]])
    assert list(sw.annotate(som, X)) == ["x0", *ADDED]
    assert sw.annotate(som, sparse.csr_array(X)).equals(sw.annotate(som, X)[ADDED])


def test_a_sphere_has_no_rows_or_columns():
    sphere = sw.SOM.from_prototypes(np.c_[np.arange(12.0)], 12, topology="sphere")
    found = sw.annotate(sphere, [[5.0]])
    assert found.node[0] == 5
    assert found[["row", "column"]].isna().all(axis=None)


def test_clusters_of_another_map_are_refused(som):
    other = sw.cluster(sw.SOM.from_prototypes([[0.0], [1.0]], (1, 2)), 2)
    with pytest.raises(ValueError, match="2 nodes"):
        sw.annotate(som, [[1.0]], clusters=other)
    with pytest.raises(TypeError, match="clusters must be"):
        sw.annotate(som, [[1.0]], clusters="ward")
