"""The dashboard while it waits: for an epoch, for the compiler, and for the data."""

import threading

import dask.array as da
import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somwidget as sw
from somwidget.training.dataset import Dataset
from tests.browser.lab import PATIENCE, until
from tests.widgets.looking import slider, take_failure

X = np.random.default_rng(0).normal(size=(3000, 3))
BATCH = {"algorithm": "batch", "shape": (4, 5), "epochs": 4}


class Passes:
    """Counts the passes over the data, and holds each up until it is let through."""

    def __init__(self, monkeypatch):
        self.begun, self.gate, self.error, add_up = 0, threading.Event(), None, Dataset.add_up

        def held(*arguments):
            self.begun += 1
            assert self.gate.wait(PATIENCE)
            if self.error:
                raise self.error
            return add_up(*arguments)

        monkeypatch.setattr(Dataset, "add_up", held)


@pytest.mark.parametrize("data", [X, da.from_array(X, (1000, -1))], ids=["memory", "Dask"])
def test_controls_answer_in_the_midst_of_an_epoch(explore, monkeypatch, data):
    ex, passes = explore(data, **BATCH), Passes(monkeypatch)
    ex.play()
    until(lambda: passes.begun)
    ex.radius = 3.0
    ex.pause()
    assert (ex.step, slider(ex, "radius").value) == (0, 3.0)
    passes.gate.set()
    ex.advance(2)
    # The pass that was under way served the steered epoch.
    assert passes.begun == 2
    som = ex.result()
    assert som.steering_ == [{"step": 0, "of": 4, "radius": 3.0}]
    again = sw.SOM(**BATCH, steering=som.steering_, random_state=0).fit(data)
    assert_array_equal(som.prototypes_, again.prototypes_)


def test_an_epoch_that_fails_says_why_and_can_be_tried_again(explore, monkeypatch):
    ex, passes = explore(X, **BATCH), Passes(monkeypatch)
    passes.error = OSError("The disk is gone")
    passes.gate.set()
    ex.play()
    until(lambda: ex.failure and not ex.playing)
    assert take_failure(ex) == "OSError: The disk is gone"
    passes.error = None
    assert_array_equal(ex.result().prototypes_, sw.SOM(**BATCH, random_state=0).fit(X).prototypes_)


def test_an_epoch_of_a_run_that_was_left_does_not_reach_the_next(explore, monkeypatch):
    ex, passes = explore(X, **BATCH), Passes(monkeypatch)
    ex.play()
    until(lambda: passes.begun)
    ex.set_params(shape=(3, 3))
    passes.gate.set()
    alone = sw.SOM(**BATCH | {"shape": (3, 3)}, random_state=0).fit(X)
    assert_array_equal(ex.result().prototypes_, alone.prototypes_)


@pytest.mark.parametrize(("module", "n_notices"), [("somwidget.kernels.new", 1), ("theirs", 0)])
def test_a_kernels_compilation_is_told(explore, module, n_notices):
    def function():
        return 1

    ex, told = explore(), []
    ex.refresh()
    ex.shell.observe(lambda change: told.append(change.new[:9]), "_compiling")
    function.__module__ = module
    numba.njit(function)()
    assert told == ["Compiling", ""] * n_notices


def test_the_samples_of_dask_data_share_one_pass(explore):
    reads = []
    data = da.from_array(np.tile(X, (9, 1)), (9000, -1))
    explore(data.map_blocks(lambda part: reads.append(1) or part, meta=X[:0]), **BATCH).refresh()
    # One for the samples, one for the scaling, and one to find the empty rows.
    assert len(reads) <= 3 * data.numblocks[0]
