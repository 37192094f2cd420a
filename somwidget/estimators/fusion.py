"""Training in which a target shapes the map, and is then taken off it again."""

from dataclasses import replace

import numpy as np

from somwidget.arrays import Floats
from somwidget.codebook import Codebook
from somwidget.data.columns import Column
from somwidget.data.encoding import to_unit_length
from somwidget.data.rows import Rows
from somwidget.data.summary import Summary
from somwidget.data.table import Index
from somwidget.estimators.progress import train_to_end
from somwidget.training.dataset import Dataset
from somwidget.training.loop import Loop


def train_fused(loop: Loop, targets: Rows, weight: float, *, progress: bool) -> Loop:
    """Do a new loop's steps with the targets as further features.

    The targets together get ``weight`` times the spread of the rows' own features together.
    The loop that is returned is finished, and knows only those features.
    """
    start, data = loop.codebook(), loop.data
    rows = _fused_rows(start, data, targets.subset(data.sources), weight)
    rows = rows if data.is_sparse or data.parts else rows.in_memory()
    wide_data = replace(data, rows=rows, parts=None)
    fused = Loop(loop.config, loop.plan, wide_data, _widened(start, targets.n_features))
    train_to_end(fused, progress=progress)
    vectors = np.ascontiguousarray(fused.codebook().vectors[:, : data.rows.n_features])
    if start.metric.unit_length:
        vectors = to_unit_length(vectors)
    trained = start.with_vectors(vectors)
    return Loop(loop.config, fused.plan, data, trained, fused.step, fused.history)


def _fused_rows(start: Codebook, data: Dataset, targets: Rows, weight: float) -> Rows:
    encoding, angular = start.encoding, start.metric.angular

    def compared(index: Index) -> Floats:
        vectors = encoding.searched(data.rows.read(index)).astype(np.float64)
        return to_unit_length(vectors) if angular else vectors

    # Where the rows do not vary at all, the target alone has to spread the map.
    variance = Summary.of(replace(data.rows, read=compared), data.weights).variance.sum() or 1.0
    summary = Summary.of(targets, data.weights)
    factor = weight * np.sqrt(variance / (summary.variance.sum() or 1.0))

    def read(index: Index) -> Floats:
        vectors, added = data.rows.read(index), (targets.read(index) - summary.mean) * factor
        if angular:
            # Only directions count, so a long row needs a long target to be turned as far.
            added *= np.sqrt(np.nansum(encoding.searched(vectors) ** 2, axis=1, keepdims=True))
        both = np.hstack([vectors, added.astype(vectors.dtype)])
        return to_unit_length(both) if encoding.unit_length else both

    return Rows(read, len(data), data.rows.n_features + targets.n_features)


def _widened(start: Codebook, n_targets: int) -> Codebook:
    """Add one column of so many features. Every node starts at their mean, which is 0."""
    encoding, columns, after = start.encoding, start.encoding.columns, (0, n_targets)
    target = Column("target", columns.n_inputs, tuple(map(str, range(n_targets))))
    wide = replace(
        encoding,
        columns=replace(columns, items=(*columns.items, target)),
        log_scale=np.pad(encoding.log_scale, after),
        offset=np.pad(encoding.offset, after),
        factor=np.pad(encoding.factor, after, constant_values=1),
        standard_factor=np.pad(encoding.standard_factor, after, constant_values=1),
    )
    return replace(start, encoding=wide, vectors=np.pad(start.vectors, ((0, 0), after)))
