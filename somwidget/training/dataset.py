"""The rows that a run trains on."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import add
from typing import Any

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.data.encoding import Encoding
from somwidget.data.parts import PartedTable, Shares
from somwidget.data.rows import Rows, sample_of
from somwidget.data.table import Table


@dataclass(frozen=True, eq=False)
class Parts:
    """Where the rows of a data set are, if not in memory.

    Attributes
    ----------
    weights
        The weights, or None, of each part that has rows to train on.
    samples
        By size and seed. Each takes a pass over the data, and a rewound run needs it again.
    """

    table: PartedTable
    encoding: Encoding
    weights: Shares
    samples: dict[tuple[int, int], Dataset] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Encoded rows, apart from the user's data, less those with no value or no weight.

    Attributes
    ----------
    sources
        Each row's position in the user's table.
    n_empty
        How many rows were left out for having no value.
    whole_shares
        For a part, each feature's share of the rows' length in the whole data.
    """

    rows: Rows
    weights: Floats | None
    sources: Ints
    n_empty: int
    is_sparse: bool
    parts: Parts | None = None
    whole_shares: Floats | None = None
    may_have_gaps: bool = True

    @classmethod
    def of(cls, table: Table, encoding: Encoding, weights: Floats | None) -> Dataset:
        """Encode a table. Rows that are sparse or not in memory are encoded as they are read."""
        rows, parts, gaps = encoding.read(table), None, True
        if isinstance(table, PartedTable):
            filled = table.gather(
                lambda p, _: _present(encoding, encoding.read(p)) > 0, slice(None)
            )
        else:
            rows = rows if table.is_sparse else rows.in_memory()
            present = _present(encoding, rows)
            filled, gaps = present > 0, bool(len(encoding.muted) or present.min() < 1)
        wanted = filled if weights is None else filled & (weights > 0)
        kept = np.flatnonzero(wanted)
        if not len(kept):
            raise ValueError("No row has a value in the map's columns. There is nothing to learn.")
        if isinstance(table, PartedTable):
            used = table.shares(wanted)
            shares = {part: own for part, own in table.shares(weights).items() if used[part].any()}
            parts = Parts(table, encoding, shares)
        return cls(
            rows if len(kept) == len(rows) else rows.subset(kept),
            None if weights is None else weights[kept],
            kept,
            int((~filled).sum()),
            table.is_sparse,
            parts,
            may_have_gaps=gaps,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def add_up[T, Sum](self, total: Callable[[Dataset, T], Sum], argument: T) -> Sum:
        """Work out a sum over the rows: part by part, if they are not in memory."""
        if self.parts is None:
            return total(self, argument)
        encoding = self.parts.encoding
        needs_shares = encoding.unit_length and total is not _squares_of_complete_rows
        shares = self._shares_of_length if needs_shares else None
        work = partial(_total_of_part, total, argument, encoding, shares)
        found: Sum = self.parts.table.fold(work, self.parts.weights, add)
        return found

    def shortened(self, vectors: Floats) -> Floats:
        """Give unit rows with gaps the length that their features have in the complete rows.

        At length 1 they would be inflated, and would tilt the prototypes toward those features.
        """
        if not self.may_have_gaps or not (gaps := np.isnan(vectors)).any():
            return vectors
        # A row must keep a direction, even if it has only features that the others lack.
        squares = np.einsum("ij,j->i", ~gaps, self._shares_of_length).clip(1e-6)
        lengths = np.where(gaps.any(axis=1), np.sqrt(squares), 1).astype(vectors.dtype)
        shortened: Floats = vectors * lengths[:, None]
        return shortened

    @cached_property
    def _shares_of_length(self) -> Floats:
        if self.whole_shares is not None:
            return self.whole_shares
        squares = self.add_up(_squares_of_complete_rows, None)
        shares: Floats = squares if squares.any() else np.ones_like(squares)
        return shares / float(shares.sum())

    def sample(self, size: int, seed: int) -> Dataset:
        """Give a fixed sample, or all the rows if they are no more than ``size``."""
        if self.parts is None:
            return self if len(self) <= size else self._sample(size, seed)
        if (size, seed) not in self.parts.samples:
            self.parts.samples[size, seed] = self._sample(size, seed)
        return self.parts.samples[size, seed]

    def _sample(self, size: int, seed: int) -> Dataset:
        chosen = sample_of(len(self), size, seed)
        rows = self.rows.subset(chosen)
        return Dataset(
            rows if self.is_sparse else rows.in_memory(),
            None if self.weights is None else self.weights[chosen],
            self.sources[chosen],
            0,
            self.is_sparse,
        )


def _present(encoding: Encoding, rows: Rows) -> Floats:
    return np.concatenate([encoding.share_present(rows.read(block)) for block in rows.blocks()])


def _total_of_part[T, Sum](
    total: Callable[[Dataset, T], Sum],
    argument: T,
    encoding: Encoding,
    shares: Floats | None,
    part: Table,
    weights: Floats | None,
) -> Sum:
    return total(replace(Dataset.of(part, encoding, weights), whole_shares=shares), argument)


def _squares_of_complete_rows(data: Dataset, _: object) -> Floats:
    squares = np.zeros(data.rows.n_features)
    for block in data.rows.blocks():
        vectors = data.rows.read(block)
        whole = ~np.isnan(vectors).any(axis=1)
        weights = np.ones(len(vectors)) if data.weights is None else data.weights[block]
        squares += np.einsum("i,ij->j", weights[whole], vectors[whole] ** 2)
    return squares


def check_row_weights(given: Any, table: Table) -> Floats | None:
    """Return the user's ``sample_weight`` as a new array."""
    if given is None:
        return None
    weights = np.array(given, dtype=np.float64)
    if weights.shape != (table.n_rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but the data has {table.n_rows} rows. "
            "Give one weight for each row."
        )
    for row in np.flatnonzero(~np.isfinite(weights) | (weights < 0))[:1]:
        raise ValueError(
            f"sample_weight is {weights[row]:g} for {table.row_name(int(row))}. "
            "A weight must be finite, and 0 or more."
        )
    if not weights.any():
        raise ValueError("Every sample weight is zero. There is nothing to learn.")
    return weights
