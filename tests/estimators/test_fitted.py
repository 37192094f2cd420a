import numpy as np

import somwidget as sw
from somwidget.estimators.fitted import Fitted


def test_hits_weigh_every_training_row():
    generator = np.random.default_rng(0)
    X, weights = generator.normal(size=(3000, 2)), generator.integers(0, 3, 3000)
    X[:5] = np.nan
    som = sw.SOM((5, 5), random_state=0).fit(X, sample_weight=weights)
    expected = np.bincount(som.predict(X[5:]), weights[5:], minlength=25)
    np.testing.assert_array_equal(som.state().hits, expected)


def test_a_map_from_prototypes_has_no_hits():
    assert sw.SOM.from_prototypes([[0.0], [1.0]], (1, 2)).state().hits is None


def test_earlier_hits_are_added():
    run = sw.Run(sw.SOM((2, 2), random_state=0), np.arange(10.0)[:, None])
    own = Fitted.of(run.loop, None).hits
    np.testing.assert_array_equal(Fitted.of(run.loop, None, np.arange(4.0)).hits - own, range(4))
