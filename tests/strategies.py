"""Random combinations of a map's options and of kinds of data, for the property tests."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from scipy import sparse

from somwidget.metrics import METRICS
from somwidget.neighborhoods import NEIGHBORHOODS
from somwidget.schedules import DECAYS


def seeded(examples):
    """The same examples on every run, with no time limit and nothing kept on disk."""
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def cauchy(distance, radius):
    return 1 / (1 + (distance / radius) ** 2)


def cubic(row, prototypes):
    return (np.abs(prototypes - row) ** 3).sum(axis=1) ** (1 / 3)


def squared(progress):
    return progress**2


@dataclass
class Case:
    """A map's parameters and its data ``X``, of which ``values`` are the features."""

    parameters: dict
    X: Any
    values: np.ndarray
    owners: np.ndarray
    weights: np.ndarray | None


def flat_lattice(generator):
    grid = pick(generator, "hex", "rect")
    topology = pick(generator, "plane", "cylinder", "torus")
    # Up to 120 nodes, so that maps fill one of the kernels' tiles, or several, or part of one.
    rows, columns = int(generator.integers(1, 11)), int(generator.integers(1, 13))
    if grid == "hex" and topology == "torus":
        rows += rows % 2
    neighbors = pick(generator, 4, 8) if grid == "rect" else None
    return {"shape": (rows, columns), "grid": grid, "topology": topology, "neighbors": neighbors}


def pick(generator, *options):
    return options[generator.integers(len(options))]


def case(generator):
    sphere = {"shape": pick(generator, 12, 42, 92), "topology": "sphere"}
    n_rows, n_numbers = int(generator.integers(6, 20)), int(generator.integers(2, 6))
    kind = pick(generator, "array", "float32", "frame", "sparse")
    values = generator.normal(1, 2, (n_rows, n_numbers))
    if kind == "float32":
        values = values.astype(np.float32).astype(float)
    if kind == "sparse":
        values[:, 1:] *= generator.random((n_rows, n_numbers - 1)) < 0.6
    # The first rows and the first column stay whole and weighted, so that none is left empty.
    gaps = pick(generator, 0, 0.3)
    values[3:, 1:][generator.random((n_rows - 3, n_numbers - 1)) < gaps] = np.nan
    weights = pick(generator, None, np.r_[1, 1, 1, generator.choice([0, 0.5, 3], n_rows - 3)])
    X, owners = values, np.arange(n_numbers)
    if kind == "frame":
        codes = np.r_[0, 1, 2, generator.integers(-1 if gaps else 0, 3, n_rows - 3)]
        X = pd.DataFrame(values).assign(kind=pd.Categorical.from_codes(codes, list("abc")))
        levels = np.where(codes[:, None] < 0, np.nan, np.eye(3)[codes])
        values, owners = np.hstack([values, levels]), np.r_[owners, [n_numbers] * 3]
    elif kind != "array":
        X = sparse.csr_array(values) if kind == "sparse" else values.astype(np.float32)
    parameters = {
        **pick(generator, sphere, *[flat_lattice(generator)] * 5),
        "algorithm": pick(generator, "online", "online", "batch"),
        "epochs": int(generator.integers(2, 4)),
        "radius": (generator.uniform(1, 4), generator.uniform(0.3, 1.5)),
        "radius_decay": pick(generator, *DECAYS, squared),
        "neighborhood": pick(generator, *NEIGHBORHOODS, cauchy),
        "metric": pick(generator, *METRICS, cubic),
        "init": pick(generator, "pca", "sample", "random"),
        "scale": pick(generator, "standard", "minmax", None),
        "column_weights": pick(generator, None, generator.uniform(0.5, 2, owners[-1] + 1)),
        "shuffle": pick(generator, True, False),
        "random_state": int(generator.integers(1000)),
    }
    if parameters["algorithm"] == "online":
        parameters["learning_rate"] = (generator.uniform(0.3, 0.9), generator.uniform(0.01, 0.3))
        parameters["learning_rate_decay"] = pick(generator, *DECAYS, squared)
    return Case(parameters, X, values, owners, weights)


# Drawn from a seed, options are mixed evenly; hypothesis's own draws stay close to one another.
generators = st.integers(0, 2**32).map(np.random.default_rng)
flat_lattices = generators.map(flat_lattice)
cases = generators.map(case)
