"""Matching a table to a map. Data that is not in memory is matched part by part, where it is."""

from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from operator import add
from typing import Any

import numpy as np

from somwidget.analysis import errors
from somwidget.arrays import Array, Floats, Ints
from somwidget.codebook import Codebook, Matches
from somwidget.data.parts import PartedTable, over_parts
from somwidget.data.table import Table


def match(codebook: Codebook, table: Table, ranks: int = 2) -> Matches:
    """Give each row's nearest nodes."""
    if isinstance(table, PartedTable):
        pieces = table.map(lambda part, _: astuple(match(codebook, part, ranks)), table.shares())
        return Matches(*map(np.concatenate, zip(*pieces, strict=True)))
    return codebook.match(codebook.encoding.read(table), ranks)


def best(codebook: Codebook, table: Table) -> Ints:
    """Give each row's node."""
    if isinstance(table, PartedTable):
        return table.gather(lambda part, _: best(codebook, part), slice(None))
    return codebook.winners(codebook.encoding.read(table))


def rows_on(nodes: list[int], codebook: Codebook, table: PartedTable) -> Any:
    """Give the rows that some nodes win."""
    return table.where(lambda part: np.isin(best(codebook, part), nodes))


def hits(codebook: Codebook, table: Table) -> Ints:
    """Count the rows that each node wins."""
    return over_parts(table, _hits, codebook, None, add)


def mean_error(
    error: Callable[[Matches, Floats | None], float],
    codebook: Codebook,
    table: Table,
    weights: Floats | None,
    ranks: int = 2,
) -> float:
    """Give an error that is a mean over the rows, and needs so many of their nearest nodes."""
    if not isinstance(table, PartedTable):
        return error(match(codebook, table, ranks), weights)
    total, mass = table.fold(partial(_total, error, codebook, ranks), table.shares(weights), add)
    # With no row to measure, the error itself says so.
    return float(total / mass) if mass else error(match(codebook, table), weights)


def _hits(codebook: Codebook, table: Table, _: object) -> Ints:
    return errors.hits(codebook.lattice, match(codebook, table, ranks=1))


def _total(
    error: Callable[[Matches, Floats | None], float],
    codebook: Codebook,
    ranks: int,
    table: Table,
    weights: Floats | None,
) -> Array:
    matches = match(codebook, table, ranks)
    mass = matches.placed.sum() if weights is None else weights[matches.placed].sum()
    return np.array([error(matches, weights) * mass if mass else 0.0, mass])
