"""Files of format version 1 must load for good. Never write these fixtures again.

expected.json holds what the objects gave for ROWS before they were saved.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import somwidget as sw

FIXTURES = Path(__file__).parent / "fixtures"
ROWS = pd.DataFrame(
    {
        "length": [1.0, 2.5, np.nan, 4.0, 7.5, 8.0, 9.5, 6.0],
        "mass": [10, 30, 20, 400, 900, 15000, 7000, 250],
        "kind": list("aabbccab"),
    }
)


def expected(name):
    return json.loads((FIXTURES / "expected.json").read_text())[name]


def squared(progress):
    return progress**2


def assert_as_saved(som, name):
    saved = expected(name)
    np.testing.assert_allclose(som.prototypes_, saved["prototypes"], rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(som.history_, saved["history"])
    assert som.predict(ROWS[["kind", "mass", "length"]]).tolist() == saved["nodes"]
    assert som.quantization_error(ROWS) == pytest.approx(saved["quantization_error"], rel=1e-5)
    assert som.state().hits.tolist() == saved["hits"]
    assert som.prototype_names_ == ["length", "mass", "kind=a", "kind=b", "kind=c"]


def test_map():
    som = sw.load(FIXTURES / "v1_map.som")
    assert_as_saved(som, "map")
    assert (som.lattice_.shape, som.lattice_.topology) == ((2, 3), "cylinder")
    assert (som.log_columns, som.column_weights) == (["mass"], {"length": 2, "kind": 0})
    assert som.phases == [sw.Phase(2, radius=(2, 1)), sw.Phase(3, 0.1)]


def test_run():
    run = sw.load(FIXTURES / "v1_run.som", ROWS, np.arange(1, 9), radius_decay=squared)
    assert_as_saved(run.snapshot(), "run")
    assert run.steering == [{"step": 40, "of": 80, "learning_rate": 0.25}]
    assert (run.step, run.learning_rate, run.finish().n_steps_) == (40, 0.25, 80)


@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_supervised(name):
    model = sw.load(FIXTURES / f"v1_{name}.som")
    assert_as_saved(model.som_, name)
    assert model.predict(ROWS).tolist() == expected(name)["predictions"]
