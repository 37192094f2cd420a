"""Between the data's own units and the space that the kernels work in."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from somwidget.arrays import Floats, Ints, as_floats
from somwidget.data.columns import Columns
from somwidget.data.rows import Rows
from somwidget.data.table import Index, Table
from somwidget.kernels.features import rescale

#: Larger values cannot be squared and summed.
LARGEST = 1e150


@dataclass(frozen=True, eq=False)
class Encoding:
    """The map ``vector = (asinh(value / log_scale) − offset) · factor``, feature by feature.

    The *scaled space*, in which distances are reported, is ``unit`` times this working space.

    Attributes
    ----------
    log_scale
        0 where a feature is not logged.
    unit
        A power of two by which unscaled data is divided, to keep its squares in range.
    muted
        The features of weight 0. They are learned, but have no say in which node wins.
    standard_factor
        What brings each of the training data's columns to a variance of 1.
    unit_length
        Whether rows and prototypes are brought to length 1, as the dot product needs.
    """

    columns: Columns
    log_scale: Floats
    offset: Floats
    factor: Floats
    unit: float
    muted: Ints
    standard_factor: Floats
    unit_length: bool
    dtype: str

    @cached_property
    def limit(self) -> float:
        """The largest value in a vector whose squared distances cannot overflow."""
        return float(np.sqrt(np.finfo(self.dtype).max / len(self.factor))) / 4

    def encode(self, values: Floats) -> Floats:
        """Turn rows or prototypes in the data's units into vectors."""
        return self._encoded(values)[0]

    def _encoded(self, values: Floats) -> tuple[Floats, bool]:
        """Give vectors, and whether any lies beyond the limit."""
        vectors = np.empty(values.shape, np.float64 if self.unit_length else self.dtype)
        values = as_floats(logged(values, self.log_scale))
        beyond = rescale(values, *self._affine, self.limit, vectors)
        if self.unit_length:
            return to_unit_length(vectors).astype(self.dtype, copy=False), False
        return vectors, beyond

    @cached_property
    def _affine(self) -> tuple[Floats, Floats]:
        # Of one type, so that one compiled version serves every encoding.
        return as_floats(self.offset), as_floats(self.factor)

    def decode(self, vectors: Floats) -> Floats:
        """Turn vectors into float64 values in the data's units."""
        values = vectors.astype(np.float64) / self.factor + self.offset
        features = np.flatnonzero(self.log_scale)
        values[:, features] = np.sinh(values[:, features]) * self.log_scale[features]
        return values

    def read(self, table: Table) -> Rows:
        """Give a table's rows as vectors, made as they are read."""
        # Length 1 would hide a value that is too large.
        columns, hides = self.columns, self.unit_length
        values = finite_rows(columns, table) if hides else columns.read(table, views=True)

        def read(index: Index) -> Floats:
            vectors, beyond = self._encoded(values.read(index))
            if beyond:
                problem = "a value too far from the training data to measure"
                _refuse_beyond(self.limit, vectors, index, columns, table, problem)
            return vectors

        return replace(values, read=read)

    def searched(self, vectors: Floats) -> Floats:
        """Hide the muted features as gaps."""
        if len(self.muted):
            vectors = vectors.copy()
            vectors[:, self.muted] = np.nan
        return vectors

    def share_present(self, vectors: Floats) -> Floats:
        """Give the share of the searched columns that each row has. A category counts once."""
        gaps = np.isnan(vectors)
        if not gaps.any():
            return np.ones(len(vectors))
        present: Floats = 1 - gaps[:, self._counted].mean(axis=1)
        return present

    def standardized(self, center: Floats) -> Encoding:
        """Give the plain standardization of the same columns, with no logs and no weights."""
        return replace(
            self,
            log_scale=np.zeros_like(self.log_scale),
            offset=center,
            factor=self.standard_factor,
            unit=1.0,
            muted=self.muted[:0],
            unit_length=False,
            dtype="float64",
        )

    @cached_property
    def _counted(self) -> Ints:
        return np.setdiff1d(self.columns.firsts, self.muted)


def logged(values: Floats, log_scale: Floats) -> Floats:
    """Take asinh, which is like a logarithm beyond ``log_scale`` but also takes 0 and below."""
    features = np.flatnonzero(log_scale)
    if len(features):
        values = values.astype(np.float64)
        values[:, features] = np.arcsinh(values[:, features] / log_scale[features])
    return values


def to_unit_length(vectors: Floats) -> Floats:
    """Bring each row to length 1, leaving a row of zeros as it is."""
    squares = np.einsum("ij,ij->i", vectors, vectors)
    partial = np.flatnonzero(np.isnan(squares))
    squares[partial] = np.nansum(vectors[partial] ** 2, axis=1)
    lengths = np.sqrt(squares)[:, None]
    scaled: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def finite_rows(columns: Columns, table: Table) -> Rows:
    """Give features in the data's units, refusing infinite values as they are read."""
    values = columns.read(table)

    def read(index: Index) -> Floats:
        block = values.read(index)
        _refuse_beyond(LARGEST, block, index, columns, table, "a value too large to square")
        return block

    return replace(values, read=read)


def _refuse_beyond(
    limit: float, block: Floats, index: Index, columns: Columns, table: Table, problem: str
) -> None:
    # fmax and fmin pass over gaps.
    if np.fmax.reduce(block, axis=None) > limit or np.fmin.reduce(block, axis=None) < -limit:
        place, feature = np.argwhere(np.abs(block) > limit)[0]
        row = int(np.arange(table.n_rows)[index][place])
        if np.isinf(columns.read(table).read(slice(row, row + 1))[0, feature]):
            problem = "an infinite value"
        raise ValueError(
            f"Column {columns.feature_names[feature]!r} has {problem} in {table.row_name(row)}. "
            "Replace it, or use NaN to mark it as missing."
        )
