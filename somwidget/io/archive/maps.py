"""A trained map as the manifest's ``map`` and its arrays, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from somwidget.arrays import Array, Floats, read_only
from somwidget.codebook import Codebook
from somwidget.data.columns import Column, Columns
from somwidget.data.encoding import Encoding
from somwidget.estimators.fitted import Fitted
from somwidget.io.archive import schema
from somwidget.io.archive.values import Unpacker, described, phase_keyword
from somwidget.lattice import make_lattice
from somwidget.metrics import Metric
from somwidget.training.history import Record
from somwidget.training.phases import check_course
from somwidget.training.plan import Course, Plan, Stage
from somwidget.training.steering import check_log

_HISTORY = ("step", "learning_rate", "radius", "quantization_error", "topographic_error")
# Each level's feature name repeats its column's name, which multiplies what the file holds.
_MOST_NAME_CHARACTERS = 1 << 28
# A decay divides one end by the other, which must not overflow.
_LEAST_RATE = 1e-200


def pack_map(fitted: Fitted, phases: Any) -> tuple[schema.Map, dict[str, Array]]:
    """Describe a map. ``phases`` is its parameter, which tells where a callable came from."""
    codebook, plan = fitted.codebook, fitted.plan
    lattice, encoding, metric = codebook.lattice, codebook.encoding, codebook.metric
    trained = [schema.Column(c.name, int(c.position), c.levels) for c in encoding.columns.items]
    stages = [
        schema.Stage(
            stage.steps,
            _pack_course(rate, "learning_rate", at, phases)
            if (rate := stage.learning_rate)
            else None,
            _pack_course(stage.radius, "radius", at, phases),
        )
        for at, stage in enumerate(plan.stages)
    ]
    sides = np.ravel(lattice.shape).tolist()
    saved = schema.Map(
        schema.Lattice(sides, lattice.grid, lattice.topology, lattice.neighbors),
        described("metric", metric.function) if metric.function else metric.name,
        schema.Inputs(encoding.columns.n_inputs, fitted.input_names, trained),
        float(encoding.unit),
        schema.Training(fitted.seed, fitted.step, fitted.n_empty_rows, stages, list(plan.log)),
    )
    arrays: dict[str, Array] = {
        "vectors": codebook.vectors,
        "log_scale": encoding.log_scale,
        "offset": encoding.offset,
        "factor": encoding.factor,
        "standard_factor": encoding.standard_factor,
        "muted": np.isin(np.arange(len(encoding.factor)), encoding.muted),
    }
    if fitted.history:
        arrays["history"] = np.array([[getattr(r, f) for f in _HISTORY] for r in fitted.history])
    if fitted.hits is not None:
        arrays["hits"] = fitted.hits.astype(np.float64)
    return saved, arrays


def unpack_map(saved: schema.Map, source: Unpacker) -> Fitted:
    """Make a map again, raising ValueError for parts that do not fit together."""
    place, training, arrays = saved.lattice, saved.training, source.arrays
    shape = place.shape if len(place.shape) == 2 else place.shape[0]
    lattice = make_lattice(shape, place.grid, place.topology, place.neighbors)
    metric, columns = Metric.of(source.function(saved.metric)), _columns(saved.inputs)
    n_features = sum(len(column.levels or [None]) for column in columns.items)
    vectors = floats(arrays, "vectors", (lattice.n_nodes, n_features))
    longest = np.sqrt(np.finfo(vectors.dtype).max / n_features) / 4
    _require(np.abs(vectors).max() <= longest, "a prototype is too large to square")
    muted = arrays.get("muted", np.zeros(0))
    _require(muted.dtype == bool and muted.shape == (n_features,), "muted has the wrong form")
    _require(not muted.all(), "every feature is muted")
    encoding = Encoding(
        columns=columns,
        log_scale=floats(arrays, "log_scale", (n_features,), low=0),
        offset=floats(arrays, "offset", (n_features,)),
        factor=floats(arrays, "factor", (n_features,), low=5e-324),
        unit=saved.unit,
        muted=np.flatnonzero(muted),
        standard_factor=floats(arrays, "standard_factor", (n_features,), low=5e-324),
        unit_length=metric.unit_length,
        dtype=vectors.dtype.name,
    )
    plan = _plan(training, source)
    return Fitted(
        codebook=Codebook(lattice, encoding, metric, vectors),
        plan=plan,
        step=training.step,
        history=_history(arrays.get("history"), training.step),
        seed=training.seed,
        n_empty_rows=training.empty_rows,
        input_names=saved.inputs.names,
        hits=read_only(floats(arrays, "hits", (len(vectors),), 0)) if "hits" in arrays else None,
    )


def floats(
    arrays: dict[str, Array], name: str, shape: tuple[int, ...], low: float = -np.inf
) -> Floats:
    """Give an array that must have a shape, and finite values of at least ``low``."""
    _require(name in arrays, f"{name} is missing")
    array = arrays[name]
    _require(array.shape == shape, f"{name} has shape {array.shape}, not {shape}")
    sound = array.dtype.kind == "f" and np.isfinite(array).all() and float(array.min()) >= low
    _require(sound, f"{name} has a value that it cannot have")
    return array


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _pack_course(course: Course, quantity: str, place: int, phases: Any) -> schema.Course:
    if isinstance(course.decay, str):
        return schema.Course(course.start, course.end, course.decay)
    keyword = f"{quantity}_decay"
    phase = phases[place] if isinstance(phases, Sequence) and place < len(phases) else None
    if callable(getattr(phase, keyword, None)):
        keyword = phase_keyword(place, keyword)
    return schema.Course(course.start, course.end, described(keyword, course.decay))


def _columns(inputs: schema.Inputs) -> Columns:
    items, names = tuple(Column(c.name, c.position, c.levels) for c in inputs.trained), inputs.names
    positions = {column.position for column in items}
    sound = len(positions) == len(items) and max(positions) < inputs.count
    if sound and names is not None:
        sound = len(names) == inputs.count and all(names[c.position] == c.name for c in items)
    _require(sound, "the trained columns are not among the inputs")
    characters = sum(len(column.name) * len(column.levels or ()) for column in items)
    _require(characters <= _MOST_NAME_CHARACTERS, "the columns' names are too long")
    return Columns(items, inputs.count, names is not None)


def _plan(training: schema.Training, source: Unpacker) -> Plan:
    def course(quantity: str, saved: schema.Course) -> Course:
        return check_course(quantity, (saved.start, saved.end), source.function(saved.decay))

    stages = [
        Stage(
            stage.steps,
            course("learning_rate", stage.learning_rate) if stage.learning_rate else None,
            course("radius", stage.radius),
        )
        for stage in training.stages
    ]
    _require(len({s.learning_rate is None for s in stages}) == 1, "only some stages are batch")
    _require(len(stages) == 1 or all(s.steps for s in stages), "a stage has no steps")
    bare = Plan.of(stages)
    counts = (entry.get(key, 0) for entry in training.steering for key in ("step", "extend"))
    _require(all(isinstance(n, int) and n <= schema.MOST_STEPS for n in counts), "a step is wrong")
    plan = Plan.of(stages, check_log(training.steering, max(1, bare.planned), batch=bare.batch))
    curves = (curve for schedule in plan.schedules.values() for curve in schedule.curves)
    ends = (value for curve in curves for value in (curve.start, curve.end, curve.target))
    _require(all(v == 0 or v >= _LEAST_RATE for v in ends), "a rate or a radius is too small")
    _require(training.step <= plan.n_steps <= schema.MOST_STEPS, "the step is beyond the plan")
    return plan


def _history(rows: Array | None, step: int) -> tuple[Record, ...]:
    if rows is None:
        return ()
    _require(rows.ndim == 2 and rows.shape[1] == len(_HISTORY), "history has the wrong shape")
    _require(((rows[:, 0] >= 0) & (rows[:, 0] <= step)).all(), "history has a wrong step")
    return tuple(Record(int(at), *rest) for at, *rest in rows.tolist())
