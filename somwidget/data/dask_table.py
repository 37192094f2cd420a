"""Dask arrays and frames as tables. Only this module imports Dask."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import dask
import numpy as np
import pandas as pd
from scipy import sparse

from somwidget.arrays import Array, Ints
from somwidget.data.parts import PartedTable, Shares, as_part
from somwidget.data.table import Table, as_table

_OLDEST_DASK = (2027, 1)
_JOINED_AT_ONCE = 8


class DaskTable(PartedTable):
    """The work runs on the scheduler that Dask would use: the present client, or else threads."""

    def __init__(self, data: Any) -> None:
        if tuple(map(int, dask.__version__.split(".")[:2])) < _OLDEST_DASK:
            raise ImportError(
                f"Dask {dask.__version__} is too old for somwidget. "
                'In the clone of somwidget, run: pip install ".[dask]"'
            )
        if data.ndim != 2:
            raise ValueError(
                f"The data must have rows and columns, but it has {data.ndim} dimension(s). "
                "Reshape it, as with .reshape(-1, 1) or .to_frame()."
            )
        # Dask has no public way to tell what its chunks are.
        if sparse.issparse(data._meta):
            raise TypeError(
                "The Dask array has sparse chunks. Make them dense as they are read, with "
                "X.map_blocks(lambda chunk: chunk.toarray(), meta=np.empty((0, 0), X.dtype))."
            )
        self.has_names = hasattr(data, "columns")
        lengths: Any
        if self.has_names:
            names, parts, lengths = map(str, data.columns), data.to_delayed(), [np.nan]
        else:
            data = data.compute_chunk_sizes() if np.isnan(data.shape[1]) else data
            data = data.rechunk({1: -1})
            names = map("x{}".format, range(data.shape[1]))
            parts, lengths = data.to_delayed().ravel(), data.chunks[0]
        if np.isnan(lengths).any():
            lengths = dask.compute(*map(dask.delayed(len), parts))
        self._data = data
        self._parts = [part for part, length in zip(parts, lengths, strict=True) if length]
        super().__init__(names, filter(None, lengths))
        self._refuse_empty()

    def map[T](self, work: Callable[[Table, Any], T], shares: Shares) -> Iterable[T]:
        """Give ``work(part, share)`` for each of the shares, in their order."""
        return list(dask.compute(*self._tasks(work, shares)))

    def fold[T](
        self, work: Callable[[Table, Any], T], shares: Shares, join: Callable[[T, T], T]
    ) -> T:
        """Join on the workers, along a tree that is the same whichever of them finishes first."""
        tasks = self._tasks(work, shares)
        while len(tasks) > 1:
            firsts = range(0, len(tasks), _JOINED_AT_ONCE)
            tasks = [dask.delayed(reduce)(join, tasks[i : i + _JOINED_AT_ONCE]) for i in firsts]
        found: T = tasks[0].compute()
        return found

    def take(self, rows: Ints) -> Any:
        """Load some rows, given in rising order, as an array or a pandas frame."""
        shares = self._shares_of_rows(rows).items()
        pieces = dask.compute(*(self._parts[part].take(share, axis=0) for part, share in shares))
        if not self.has_names:
            join: Any = np.ma.concatenate if np.ma.isMaskedArray(pieces[0]) else np.concatenate
            return join(pieces)
        # Partitions that know different categories would join as plain values.
        return pd.concat(pieces).astype(
            dict.fromkeys(pieces[0].select_dtypes("category"), "category")
        )

    def where(self, test: Callable[[Table], Array]) -> Any:
        """Give the rows that pass a test of each part, as a lazy Dask collection."""

        def passing(part: Any) -> Any:
            return part[test(as_table(part))] if len(part) else part

        data = self._data
        if self.has_names:
            return data.map_partitions(passing, meta=data)
        chunks = (np.nan,) * data.numblocks[0], data.chunks[1]
        return data.map_blocks(passing, chunks=chunks, meta=np.empty((0, 0), data.dtype))

    def _load(self, part: int) -> Any:
        return self._parts[part].compute()

    def _tasks(self, work: Callable[[Table, Any], Any], shares: Shares) -> list[Any]:
        # As a node of its own, the work is sent once, and Dask does not look inside it.
        shared = dask.delayed(work, traverse=False)
        return [
            dask.delayed(_work_on)(shared, self._parts[part], self.spans[part], share)
            for part, share in shares.items()
        ]


def _work_on[T](work: Callable[[Table, Any], T], data: Any, span: range, share: Any) -> T:
    return work(as_part(data, span), share)
