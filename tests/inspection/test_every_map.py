import numpy as np
import polars as pl
import pytest

import somwidget as sw
from somwidget.analysis import clusters, projection


def own_metric(row, prototypes):
    return np.abs(prototypes - row).sum(axis=1)


@pytest.mark.parametrize(
    "parameters",
    [
        {"shape": (1, 20), "metric": "manhattan"},
        {"shape": (1, 20), "topology": "cylinder", "metric": "chebyshev", "neighborhood": "bubble"},
        {"shape": (6, 6), "topology": "torus", "metric": "cosine", "scale": "standard"},
        {"shape": 42, "topology": "sphere", "metric": "dot", "scale": "standard"},
        {"shape": (5, 6), "grid": "rect", "metric": own_metric, "algorithm": "batch", "epochs": 5},
        {"shape": (5, 6), "column_weights": {"sex": 0}, "log_columns": ["body_mass_g"]},
    ],
)
def test_every_function_takes_gaps_and_categories_on_every_kind_of_map(parameters):
    birds = sw.datasets.penguins().drop(columns="year").iloc[3::4]
    twin = pl.DataFrame(birds.astype(object).where(birds.notna(), None).to_dict("list"))
    som = sw.SOM(**parameters, random_state=0).fit(birds)
    found = sw.quality(som, birds)
    assert found == sw.quality(som, twin)
    assert np.isfinite(list(found.values())).all()
    assert min(found["explained_variance"], found["trustworthiness"], found["continuity"]) > 0.6
    for method in clusters.METHODS:
        named = sw.annotate(som, twin, clusters=sw.cluster(som, 2, method))["cluster"]
        assert set(named) == {"1", "2"}
    for method in projection.METHODS:
        nodes, rows = sw.project(som, method), sw.project(som, method, X=twin)
        assert np.corrcoef(rows[:, 0], nodes[som.predict(birds), 0])[0, 1] > 0.9
    filled, report = sw.impute(som, twin, report=True, refit=False)
    assert filled.null_count().sum_horizontal().item() == 0
    assert report.som_error["flipper_length_mm"] < report.mean_error["flipper_length_mm"]
    refitted = sw.impute(som, twin, report=True)[1]
    assert refitted.som_error["flipper_length_mm"] < refitted.mean_error["flipper_length_mm"]
