import numpy as np
import pytest
from numpy.testing import assert_allclose

import somwidget as sw
from somwidget.analysis.umatrix import edge_lengths

adopt = sw.SOM.from_prototypes


def test_umatrix_of_a_line():
    som = adopt([[0], [1], [4]], (1, 3))
    assert_allclose(edge_lengths(som.codebook_), [1, 3])
    assert_allclose(som.umatrix(), [1, 2, 3])


def test_umatrix_of_a_ring_wraps():
    assert_allclose(
        adopt([[0], [1], [2], [7]], (1, 4), topology="cylinder").umatrix(), [4, 1, 3, 6]
    )


@pytest.mark.parametrize(("zero", "one", "error"), [((0, 1), (1, 0), 0), ((0, 0), (1, 1), 1)])
def test_topographic_error_knows_which_way_hex_rows_shift(zero, one, error):
    planes = np.full((2, 5, 1), 100.0)
    planes[zero], planes[one] = 0, 1
    assert adopt(planes, (2, 5)).topographic_error([[0.4]]) == error


def test_quantization_error_is_a_mean_of_plain_distances():
    som = adopt([[0, 0], [90, 90]], (1, 2))
    assert som.quantization_error([[3, 4], [0, 0]]) == 2.5
    assert som.quantization_error([[3, 4], [0, 0]], sample_weight=[4, 1]) == 4


def test_the_score_follows_the_lattice_from_the_best_node_to_the_second():
    assert adopt([[0], [5], [1]], (1, 3)).score([[0.25]]) == pytest.approx(-(0.25 + 5 + 4))
    assert adopt([[0], [0], [0]], (1, 3)).score([[2]]) == pytest.approx(-2)


def test_the_score_ignores_the_datas_units():
    X = sw.datasets.iris().drop(columns="species")
    scores = [sw.SOM((4, 4), scale=None, random_state=0).fit(x).score(x) for x in (X, X / 1024)]
    assert scores[0] == pytest.approx(scores[1])
