"""Filling gaps from each row's node, and finding out how well that works."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from somwidget import checks
from somwidget.analysis.space import estimates
from somwidget.arrays import Bools, Floats
from somwidget.codebook import Codebook
from somwidget.data.columns import Columns
from somwidget.data.summary import Summary
from somwidget.data.table import Table, as_table, for_memory
from somwidget.estimators.som import SOM
from somwidget.inspection.cells import Fill, filled
from somwidget.inspection.holdout import HeldOut
from somwidget.inspection.maps import state_of


def impute(
    som: SOM, X: Any, *, report: bool = False, refit: bool = True, random_state: int = 0
) -> Any:
    """Fill the gaps in the trained columns from each row's best matching prototype.

    A category gets the level with the largest share. A row with no value stays as it is.

    Parameters
    ----------
    som : SOM
    X : data frame, array, list or sparse matrix of shape (n_rows, n_columns)
    report : bool, default False
        Also hide a tenth of the known cells, fill them, and compare with the column mean.
    refit : bool, default True
        For the report, train a copy of the map without the hidden cells, so that it cannot have
        learned them. Pass False if the map never saw these rows. A map from
        `SOM.from_prototypes` is used as it is.
    random_state : int, default 0
        The seed that chooses the hidden cells.

    Returns
    -------
    filled
        A copy of ``X``, of the same kind. Columns of whole numbers stay whole.
    errors : pandas.DataFrame
        Only with ``report``. By column: ``n_missing``, ``n_held_out``, ``measure`` (``"rmse"``
        in the column's units, or ``"error_rate"`` for a category), ``som_error``, ``mean_error``.

    Examples
    --------
    >>> import somwidget as sw
    >>> som = sw.SOM.from_prototypes([[0.0, 0.0], [10.0, 20.0]], shape=(1, 2))
    >>> sw.impute(som, [[9.0, None]])
    array([[ 9., 20.]])
    """
    X = for_memory(X, "impute", "Use X.map_partitions(lambda part: sw.impute(som, part)).")
    codebook, table = state_of(som).codebook, as_table(X)
    report, refit = checks.flag("report", report), checks.flag("refit", refit)
    result = filled(X, table, _fills(codebook, table))
    if not report:
        return result
    columns = codebook.encoding.columns
    held_out = HeldOut(table, columns, som.state().input_names, random_state)
    if refit and som.n_steps_:
        same = {"shape": codebook.lattice.shape, "random_state": som.random_state_}
        codebook = clone(som).set_params(**same).fit(held_out).codebook_
    return result, _errors(codebook, columns, table, held_out)


def _guesses(codebook: Codebook, table: Table) -> Iterator[tuple[slice, Floats]]:
    """Yield blocks of rows as the map would have them; see `_by_column`."""
    encoding = codebook.encoding
    nodes = codebook.match(encoding.read(table)).best
    # A dot product's rows are cut to length 1, but an estimate needs their own length.
    rows = replace(encoding, unit_length=False).read(table)
    for block in rows.blocks():
        values = encoding.decode(estimates(codebook, rows.read(block), nodes[block]))
        yield block, _by_column(encoding.columns, values)


def _by_column(columns: Columns, features: Floats) -> Floats:
    """Give one number a column: its value, or the place of the level with the largest share."""
    values = features[:, columns.firsts]
    for place, column in enumerate(columns.items):
        if column.levels is not None:
            level = features[:, columns.owners == place].argmax(axis=1)
            values[:, place] = np.where(np.isnan(values[:, place]), np.nan, level)
    return values


def _gaps(columns: Columns, table: Table) -> Iterator[Bools]:
    """Yield the empty cells, block by block. A level that training never saw is not one."""
    rows, positions = columns.read(table), columns.positions_in(table)
    for block in rows.blocks():
        gaps = np.isnan(rows.read(block)[:, columns.firsts])
        for place, column in enumerate(columns.items):
            if column.levels is not None:
                gaps[:, place] = table.labels(positions[place]).codes[block] < 0
        yield gaps


def _fills(codebook: Codebook, table: Table) -> list[Fill]:
    columns, parts = codebook.encoding.columns, []
    for (block, guess), gaps in zip(_guesses(codebook, table), _gaps(columns, table), strict=True):
        rows, places = np.nonzero(gaps & ~np.isnan(guess))
        parts.append((rows + block.start, places, guess[rows, places]))
    rows, places, values = (np.concatenate(part) for part in zip(*parts, strict=True))
    fills, positions = [], columns.positions_in(table)
    for place, cells in pd.Series(places).groupby(places).indices.items():
        levels, found = columns.items[place].levels, values[cells]
        found = found if levels is None else np.array(levels, object)[found.astype(int)]
        fills.append(Fill(positions[place], rows[cells], found))
    return fills


def _errors(codebook: Codebook, columns: Columns, table: Table, held_out: HeldOut) -> pd.DataFrame:
    is_level = np.array([column.levels is not None for column in columns.items])
    truths, shown = columns.read(table), columns.read(held_out)
    mean = _by_column(columns, Summary.of(shown).mean[None])
    counts, losses = np.zeros(len(is_level), np.int64), np.zeros((2, len(is_level)))
    for block, guess in _guesses(codebook, held_out):
        truth = _by_column(columns, truths.read(block))
        tested = held_out.hidden(block) & ~np.isnan(truth) & ~np.isnan(guess)
        counts += tested.sum(axis=0)
        for loss, tried in zip(losses, (guess, mean), strict=True):
            loss += np.where(is_level, tried != truth, (tried - truth) ** 2).sum(0, where=tested)
    losses /= np.where(counts, counts, np.nan)
    som_error, mean_error = np.where(is_level, losses, np.sqrt(losses))
    return pd.DataFrame(
        {
            "n_missing": sum(gaps.sum(axis=0) for gaps in _gaps(columns, table)),
            "n_held_out": counts,
            "measure": np.where(is_level, "error_rate", "rmse"),
            "som_error": som_error,
            "mean_error": mean_error,
        },
        index=pd.Index([column.name for column in columns.items], name="column"),
    )
