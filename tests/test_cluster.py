"""Training and sweeps on a local cluster of two worker processes."""

import os
from pathlib import Path

import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import somwidget as sw

PARAMETERS = {"shape": (6, 8), "epochs": 5, "random_state": 0}


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Even with no dashboard the scheduler serves its health over HTTP, by default on port 8787.
    hidden = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, scheduler_kwargs=hidden, **local) as c, Client(c) as client:
        yield client


@pytest.fixture(scope="module")
def df():
    generator = np.random.default_rng(0)
    groups = np.sort(generator.integers(4, size=24_000))
    values = generator.normal(size=(4, 5))[groups] * 3 + generator.normal(size=(24_000, 5))
    values[::11, 2] = np.nan
    return pd.DataFrame(values, columns=list("abcde")).assign(group=np.array([*"wxyz"])[groups])


@pytest.fixture(scope="module")
def parquet(client, df, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parquet")
    dd.from_pandas(df, npartitions=10).to_parquet(folder)
    return dd.read_parquet(folder)


@pytest.fixture(scope="module")
def som(parquet):
    return sw.SOM(**PARAMETERS).fit(parquet)


def test_the_result_agrees_with_the_one_from_memory(som, parquet, df):
    local = sw.SOM(algorithm="batch", **PARAMETERS).fit(df)
    assert_allclose(som.prototypes_, local.prototypes_, rtol=0, atol=1e-4)
    assert som.quantization_error(parquet) == pytest.approx(local.quantization_error(df), rel=1e-5)
    assert_array_equal(som.predict(parquet), som.predict(df))


def test_a_sweep_runs_on_the_workers(client):
    def tally(dask_worker):
        return dask_worker.state.executed_count

    iris, choices = sw.datasets.iris(), {"shape": [(3, 3), (4, 5)], "seeds": 2}
    before = sum(client.run(tally).values())
    with joblib.parallel_config(backend="dask"):
        found = sw.sweep(iris, **choices)
    assert sum(client.run(tally).values()) >= before + 4
    pd.testing.assert_frame_equal(found.results, sw.sweep(iris, **choices).results)


def test_a_worker_killed_in_an_epoch_costs_only_time(client, som, parquet, tmp_path):
    workers, order = set(client.run(os.getpid).values()), str(tmp_path / "die")

    def deadly(part):
        # Only one task can take the order away, and it ends its own worker.
        if os.getpid() in workers:
            try:
                Path(order).unlink()
            except FileNotFoundError:
                return part
            psutil.Process().kill()
        return part

    run = sw.Run(sw.SOM(**PARAMETERS), parquet.map_partitions(deadly, meta=parquet))
    run.advance(2)
    Path(order).touch()
    assert_array_equal(run.finish().prototypes_, som.prototypes_)
    assert len(workers - set(client.run(os.getpid).values())) == 1
