import numpy as np
import pytest

import somwidget as sw
from somwidget.neighborhoods import NEIGHBORHOODS, weights
from tests.strategies import cauchy


@pytest.mark.parametrize("neighborhood", [*NEIGHBORHOODS, cauchy])
def test_any_radius_gives_the_winner_one_and_no_node_less_than_zero(neighborhood):
    h = weights(neighborhood, np.array([0, 1, 3**0.5, 70]), np.array([0, 0.01, 1, 50]))
    assert (h[:, 0] == 1).all()
    assert ((h >= 0) & (h <= 1)).all()
    assert not h[0, 1:].any()


def test_a_bubble_includes_its_edge_despite_rounding():
    assert weights("bubble", np.array([0.1 + 0.2]), np.array([0.3])) == 1


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda d, r: (1 - (d / r) ** 2) * np.exp(-((d / r) ** 2)), "push prototypes away"),
        (lambda d, r: np.where((r < 2) & (d > 4), -0.1, 1.0), "push prototypes away"),
        (lambda d, r: 2 + 0 * d, "between 0 and 1"),
        (lambda d, r: np.nan * d, "the weight nan"),
        (lambda d, r: 1.0, "one weight for each"),
    ],
)
def test_a_bad_callable_is_refused_before_the_first_step(function, message):
    with pytest.raises(ValueError, match=message):
        sw.Run(sw.SOM((8, 8), neighborhood=function), np.eye(3))
