"""From parameters and data to a loop that is ready for its next step."""

import secrets
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from somwidget import checks
from somwidget.codebook import Codebook
from somwidget.data.columns import Columns
from somwidget.data.parts import PartedTable
from somwidget.data.scaling import fit_encoding
from somwidget.data.table import Table, as_table
from somwidget.estimators.fitted import Fitted
from somwidget.estimators.parameters import Parameters
from somwidget.lattice import Lattice, Shape, make_lattice, suggest_shape
from somwidget.metrics import Metric
from somwidget.neighborhoods import check_neighborhood
from somwidget.training import defaults
from somwidget.training.config import Config, Patience
from somwidget.training.dataset import Dataset, check_row_weights
from somwidget.training.initialization import Start, check_prototypes
from somwidget.training.loop import Loop
from somwidget.training.phases import check_course, count_steps, make_stages
from somwidget.training.plan import Course, Plan, Stage
from somwidget.training.steering import NO_RATE_IN_BATCH, check_log


def new_loop(given: Parameters, table: Table, sample_weight: Any) -> Loop:
    """Check everything, scale the data and lay out the starting prototypes."""
    given = with_algorithm_for(given, table)
    config, metric = _config(given, _seed(given.random_state)), Metric.of(given.metric)
    lattice = None if given.shape is None else _lattice(given, given.shape)
    if lattice is None and not isinstance(given.init, str):
        raise ValueError("With an array as init, give shape too: the array does not tell it.")
    weights = check_row_weights(sample_weight, table)
    encoding, summary = fit_encoding(
        table,
        Columns.choose(table, given.columns),
        metric,
        scale=given.scale,
        log_columns=given.log_columns,
        column_weights=given.column_weights,
        row_weights=weights,
    )
    data = Dataset.of(table, encoding, weights)
    start = Start(data, encoding, summary, config.seed)
    if lattice is None:
        lattice = _lattice(
            given, suggest_shape(len(data), start.aspect, given.grid, given.topology)
        )
    plan = _plan(given, lattice, len(data))
    _try_callables(config, plan, lattice)
    codebook = Codebook(lattice, encoding, metric, start.vectors(given.init, lattice))
    return Loop(config, plan, data, codebook)


def resumed_loop(given: Parameters, fitted: Fitted, table: Table, sample_weight: Any) -> Loop:
    """Go on from a trained map, which keeps its scaling whatever the data."""
    if not fitted.plan.batch and fitted.step < fitted.plan.n_steps:
        check_online(table)
    data = Dataset.of(table, fitted.codebook.encoding, check_row_weights(sample_weight, table))
    config = _config(given, fitted.seed)
    return Loop(config, fitted.plan, data, fitted.codebook, fitted.step, fitted.history)


def adopted(given: Parameters, prototypes: Any) -> Fitted:
    """Make a trained map of prototypes from elsewhere, which may be a frame for their names."""
    if given.shape is None:
        raise ValueError("Give the map's shape: the prototypes do not tell it.")
    lattice, metric = _lattice(given, given.shape), Metric.of(given.metric)
    values = check_prototypes("prototypes", prototypes, lattice, None)
    table = as_table(prototypes if np.ndim(prototypes) == 2 else values)
    columns = Columns.choose(table)
    encoding, _ = fit_encoding(
        table, columns, metric, scale=None, column_weights=given.column_weights
    )
    # The rows are unknown, so nothing is assumed of their precision or their spread.
    encoding = replace(encoding, dtype="float64", standard_factor=np.ones(values.shape[1]))
    codebook = Codebook(lattice, encoding, metric, encoding.encode(values))
    # A run of no steps that rests at the schedules' ends, where further training takes over.
    ends = {q: Course(c.end, c.end, c.decay) for q, c in _courses(given, lattice, 0).items()}
    plan = Plan.of([Stage(0, ends.get("learning_rate"), ends["radius"])])
    seed = _config(given, _seed(given.random_state)).seed
    return Fitted(codebook, plan, 0, (), seed, 0, input_names(table))


def input_names(table: Table) -> tuple[str, ...] | None:
    """Give the data's own column names, if it has any."""
    return table.names if table.has_names else None


def is_batch(given: Parameters) -> bool:
    """Tell which algorithm the parameters ask for."""
    return checks.choice("algorithm", given.algorithm, ["auto", "online", "batch"]) == "batch"


def with_algorithm_for[P: Parameters](given: P, table: Table) -> P:
    """Settle ``algorithm="auto"`` for data that is not in memory, on a copy of the parameters."""
    if not isinstance(table, PartedTable) or is_batch(given):
        return given
    if given.algorithm == "online":
        check_online(table)
        return given
    if given.learning_rate is not None:
        raise ValueError(
            f"Data that is not in memory is trained in batch. {NO_RATE_IN_BATCH} Leave it out."
        )
    given = copy(given)
    given.algorithm = "batch"
    return given


def check_online(table: Table) -> None:
    """Refuse data whose rows cannot be read one by one."""
    if isinstance(table, PartedTable) and table.loads_whole_parts:
        raise ValueError(
            "Online training draws rows at random, and Dask would load a whole partition for "
            "each. Train a map with algorithm='batch', or give partial_fit one computed "
            "partition at a time."
        )


def _seed(random_state: Any) -> int:
    if random_state is None:
        return secrets.randbits(32)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4), "little")
    return checks.integer("random_state", random_state)


def _lattice(given: Parameters, shape: Shape) -> Lattice:
    return make_lattice(shape, given.grid, given.topology, given.neighbors)


def _config(given: Parameters, seed: int) -> Config:
    patience = Patience(
        checks.number("tol", given.tol, high=1),
        checks.integer("n_iter_no_change", given.n_iter_no_change, 1),
    )
    checks.flag("progress", given.progress)
    return Config(
        check_neighborhood(given.neighborhood),
        checks.flag("shuffle", given.shuffle),
        seed,
        patience if checks.flag("early_stopping", given.early_stopping) else None,
    )


def _courses(given: Parameters, lattice: Lattice, n_rows: int) -> dict[str, Course]:
    batch, rate, radius = is_batch(given), given.learning_rate, given.radius
    if radius is None:
        neighborhood = check_neighborhood(given.neighborhood)
        radius = defaults.radius(lattice, neighborhood, n_rows, batch=batch)
    courses = {"radius": check_course("radius", radius, given.radius_decay)}
    if not batch:
        rate = defaults.learning_rate(lattice, n_rows) if rate is None else rate
        courses["learning_rate"] = check_course("learning_rate", rate, given.learning_rate_decay)
    elif rate is not None or given.learning_rate_decay != Parameters.learning_rate_decay:
        raise ValueError(f"{NO_RATE_IN_BATCH} Leave it and its decay out, or train online.")
    return courses


def _plan(given: Parameters, lattice: Lattice, n_rows: int) -> Plan:
    batch, epochs = is_batch(given), given.epochs
    if epochs is None:
        epochs = defaults.epochs(lattice, n_rows, batch=batch)
    elif not isinstance(given.phases, str | None):
        raise ValueError("Each Phase has its own epochs. Leave the map's epochs out.")
    steps_per_epoch = 1 if batch else n_rows
    courses, n_steps = _courses(given, lattice, n_rows), count_steps(epochs, steps_per_epoch)
    stages = make_stages(given.phases, courses, n_steps, steps_per_epoch)
    own = [] if isinstance(given.phases, str | None) else [phase.epochs for phase in given.phases]
    if batch and (parts := [count for count in (epochs, *own) if count % 1]):
        raise ValueError(
            f"A batch step is a whole epoch, so epochs cannot be {parts[0]!r}. Round it."
        )
    return Plan.of(stages, check_log(given.steering, Plan.of(stages).planned, batch=batch))


def _try_callables(config: Config, plan: Plan, lattice: Lattice) -> None:
    """Call the user's functions across the run, so that a bad one is refused before it starts."""
    steps = np.linspace(0, plan.n_steps - 1, 9).astype(int)
    values = {quantity: schedule.at(steps) for quantity, schedule in plan.schedules.items()}
    config.weights(lattice, values["radius"])
