"""Telling whether a saved run has been given the same data again."""

import hashlib
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from somwidget.arrays import Array
from somwidget.estimators.run import Run
from somwidget.estimators.som import SOM
from somwidget.io.archive import schema
from somwidget.training.dataset import Dataset

_REMEDY = "To train on other data, save run.snapshot() and use sw.Run(som, X, resume=True)."


def fingerprint(data: Dataset) -> schema.Data:
    """Hash the rows as the run sees them, so that the kind of frame or array does not matter."""
    vectors = (data.rows.read(block) for block in data.rows.blocks())
    weights = None if data.weights is None else _sha256([data.weights])
    return schema.Data(len(data), _sha256(chain([data.sources], vectors)), weights)


def resumed(som: SOM, saved: schema.Data, X: Any, sample_weight: Any) -> Run:
    """Go on with a run, if the data is what it had."""
    weighted = saved.weights_sha256 is not None
    if X is None or (weighted and sample_weight is None):
        raise ValueError(
            "It holds a run, and a saved run has no rows. Give its data again: "
            f"sw.load(path, X{', sample_weight=...' if weighted else ''})."
        )
    if sample_weight is not None and not weighted:
        raise ValueError("The run had no sample_weight. Leave it out.")
    run = Run(som, X, sample_weight, resume=True)
    found = fingerprint(run.loop.data)
    if found.rows != saved.rows:
        fault = f"The run trained on {saved.rows:,} rows, but this data gives {found.rows:,}."
    elif found.weights_sha256 != saved.weights_sha256:
        fault = "sample_weight is not what the run had."
    elif found.rows_sha256 != saved.rows_sha256:
        fault = "X is not the run's data: a value or the order of the rows differs."
    else:
        return run
    raise ValueError(f"{fault} Give the same data. {_REMEDY}")


def _sha256(blocks: Iterable[Array]) -> str:
    digest = hashlib.sha256()
    for block in blocks:
        # NaN has many bit patterns and 0 has two. No vector is infinite, so that can mark a gap.
        digest.update(np.where(np.isnan(block), np.inf, block + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()
