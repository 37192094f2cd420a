"""SOM_PAK's ``.cod`` and ``.dat`` files, with SOM Toolbox's additions."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from somwidget import checks
from somwidget.arrays import Floats
from somwidget.data.columns import Columns
from somwidget.data.encoding import finite_rows
from somwidget.data.table import as_table
from somwidget.estimators.som import SOM
from somwidget.io import files
from somwidget.training.dataset import check_row_weights

MOST_LABELS = 100

_GRIDS = {"hexa": "hex", "rect": "rect"}
_NEIGHBORHOODS = {
    "gaussian": "gaussian",
    "bubble": "bubble",
    "cutgauss": "cut-gaussian",
    "ep": "epanechnikov",
}
_COUNT = re.compile(r"0*[1-9][0-9]{0,8}")
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_COD_HEADER = "'dim hexa|rect xdim ydim bubble|gaussian'"


@dataclass(frozen=True, eq=False)
class Dat:
    """The contents of a SOM_PAK file, apart, so that labels and weights are never trained on.

    Attributes
    ----------
    data : data frame of shape (n_rows, dim)
        Under the names of the ``#n`` line, or else x0, x1, …
    labels : data frame of text
        The columns label, label_2, …, as many as the rows need.
    weights : array of shape (n_rows,) or None
        For ``sample_weight``. A row without ``weight=`` has 1.
    """

    data: pd.DataFrame
    labels: pd.DataFrame
    weights: Floats | None


def read_dat(path: files.FilePath, *, encoding: str | None = None) -> Dat:
    """Read a SOM_PAK data file. Of a ``.cod`` file, this gives the prototypes and their labels."""
    with files.naming(path):
        return _read(path, encoding)[0]


def read_cod(path: files.FilePath, *, encoding: str | None = None, **parameters: Any) -> SOM:
    """Read a SOM_PAK codebook as a trained map with no scaling.

    ``parameters`` are those of `SOM` that the file cannot hold, such as ``neighbors=4``.
    """
    with files.naming(path):
        contents, header, named = _read(path, encoding)
        words = [word.lower() for word in header]
        sized = len(words) >= 4 and all(map(_COUNT.fullmatch, words[2:4]))
        if not sized or words[1] not in _GRIDS:
            raise ValueError(
                f"A codebook's header is {_COD_HEADER}; got {' '.join(header)[:60]!r}. "
                "Read a data file with read_dat."
            )
        rows, columns = int(words[3]), int(words[2])
        if rows * columns != len(contents.data):
            raise ValueError(
                f"The header promises {columns} × {rows} nodes, but {len(contents.data)} vectors "
                "follow. Correct the header, or restore the file from a copy."
            )
        kernel = checks.choice("The header's neighborhood", [*words, "gaussian"][4], _NEIGHBORHOODS)
        settings = {"grid": _GRIDS[words[1]], "neighborhood": _NEIGHBORHOODS[kernel]}
        prototypes = contents.data if named else contents.data.to_numpy()
        return SOM.from_prototypes(prototypes, (rows, columns), **settings | parameters)


def write_cod(
    som: SOM, path: files.FilePath, *, units: str | None = None, labels: Any = None
) -> None:
    """Write a flat, Euclidean map as a SOM_PAK codebook.

    Parameters
    ----------
    som : SOM
    path : str or path
    units : {"scaled", "data"}, optional
        The format holds no scaling, so a map that has one needs this. With "scaled", other tools
        find the same winners for the rows of ``write_dat(X, path, scaled_as=som)``. With "data",
        the prototypes are in the data's own units, and are for reading only.
    labels : array of shape (n_nodes,) or (n_nodes, n_labels), optional
    """
    codebook, lattice = som.codebook_, som.lattice_
    if lattice.topology != "plane" or codebook.metric.name != "euclidean":
        raise ValueError(
            f"A .cod file holds only flat, Euclidean maps, and this is a {lattice.topology} with "
            f"the {codebook.metric.name} metric: its neighbors or winners would change. Use "
            "sw.save, or write_dat(som.prototypes_, path) for the bare prototypes."
        )
    encoding = codebook.encoding
    plain = not (np.ptp(encoding.factor) or encoding.log_scale.any() or len(encoding.muted))
    if checks.choice("units", units, [None, "scaled", "data"]) is None and not plain:
        raise ValueError(
            "The map scales its columns, and a .cod file cannot say so. Pass units='scaled' to "
            "keep the winners, and write the rows with write_dat(X, path, scaled_as=som); or "
            "pass units='data' for prototypes in the data's units, which have other winners."
        )
    values = _scaled(som, codebook.vectors, 0.0) if units == "scaled" else som.prototypes_
    (rows, columns), grid = lattice.shape, "hexa" if lattice.grid == "hex" else "rect"
    kernel = "bubble" if som.neighborhood == "bubble" else "gaussian"
    header = f"{values.shape[1]} {grid} {columns} {rows} {kernel}"
    _write(path, header, encoding.columns, [values], _labels(labels, len(values)))


def write_dat(
    X: Any,
    path: files.FilePath,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    scaled_as: SOM | None = None,
) -> None:
    """Write rows as a SOM_PAK data file. A category becomes a column of 0 and 1 for each level.

    Parameters
    ----------
    X : array, list, sparse matrix or data frame of shape (n_rows, n_columns)
    path : str or path
    labels : array of shape (n_rows,) or (n_rows, n_labels), optional
    sample_weight : array of shape (n_rows,), optional
    scaled_as : SOM, optional
        Write the columns that this map trains on, as it scales them.
    """
    table = as_table(X)
    if scaled_as is None:
        columns = Columns.choose(table)
        rows = finite_rows(columns, table)
    else:
        columns = scaled_as.codebook_.encoding.columns
        rows = scaled_as.codebook_.encoding.read(table)
    blocks = (rows.read(block) for block in rows.blocks())
    if scaled_as is not None:
        blocks = (_scaled(scaled_as, block, np.nan) for block in blocks)
    tails = _labels(labels, len(rows))
    if (weights := check_row_weights(sample_weight, table)) is not None:
        marks = (f"weight={repr(weight).removesuffix('.0')}" for weight in weights.tolist())
        tails = ([*tail, mark] for tail, mark in zip(tails, marks, strict=True))
    _write(path, str(rows.n_features), columns, blocks, tails)


def _read(path: files.FilePath, encoding: str | None) -> tuple[Dat, list[str], bool]:
    """Give the contents, the header's words, and whether the columns have names."""
    header: list[str] = []
    names: list[str] | None = None
    vectors, labels, weights = [], [], []
    text, _ = files.read_text(files.readable(path), encoding)
    for line, words in enumerate(map(str.split, text.split("\n")), 1):
        if words[:1] == ["#n"] and names is None:
            names = words[1:]
        if not words or words[0].startswith("#"):
            continue
        if not header:
            header = _header(words, line)
            continue
        dim = int(header[0])
        if len(words) < dim:
            raise ValueError(
                f"Line {line} has {len(words)} values, but the header says {dim}. "
                "Separate values by spaces, and write x for one that is missing."
            )
        vectors.append([_value(word, line) for word in words[:dim]])
        own, weight = _tail(words[dim:], line)
        labels.append(own)
        weights.append(weight)
    if not vectors:
        raise ValueError("It has no vectors. A SOM_PAK file has a header, then one vector a line.")
    dim = len(vectors[0])
    if names is not None and not len(names) == len(set(names)) == dim:
        raise ValueError(
            f"The #n line has {len(set(names))} different names among {len(names)} for {dim} "
            "columns. Give each column one name, without spaces."
        )
    data = pd.DataFrame(vectors, columns=names or [f"x{column}" for column in range(dim)])
    by_place = enumerate(zip_longest(*labels), 1)
    label_frame = pd.DataFrame(
        {f"label_{n}" if n > 1 else "label": column for n, column in by_place}, data.index
    )
    given = np.array(weights)
    found = None if np.isnan(given).all() else np.nan_to_num(given, nan=1.0)
    return Dat(data, label_frame, found), header, names is not None


def _header(words: list[str], line: int) -> list[str]:
    # A number in second place means a row of values, which must not be lost as a header.
    if not _COUNT.fullmatch(words[0]) or any(map(_NUMBER.fullmatch, words[1:2])):
        raise ValueError(
            f"Line {line} is {' '.join(words)[:60]!r}, but a SOM_PAK file begins with the number "
            "of columns. Add that line, or read a plain table with read_table(path, separator=' ')."
        )
    return words


def _value(word: str, line: int) -> float:
    if word.lower() in ("x", "nan"):
        return math.nan
    if not _NUMBER.fullmatch(word) or math.isinf(value := float(word)):
        raise ValueError(
            f"Line {line} has {word[:40]!r} where a finite number belongs. "
            "Correct it, or write x for a missing value."
        )
    return value


def _tail(words: list[str], line: int) -> tuple[list[str], float]:
    """Split what follows a vector into labels and a weight, which is NaN if there is none."""
    labels, weight = [], math.nan
    for word in words:
        if not word.startswith("weight="):
            labels.append(word)
        elif not (weight := _value(word.removeprefix("weight="), line)) >= 0:
            raise ValueError(f"Line {line} has {word[:40]!r}. A weight must be 0 or more.")
    if len(labels) > MOST_LABELS:
        raise ValueError(
            f"Line {line} has {len(labels):,} labels, and the limit is {MOST_LABELS}. "
            "Check the number of columns in the header."
        )
    return labels, weight


def _scaled(som: SOM, vectors: Floats, muted: float) -> Floats:
    """Give vectors in the scaled space, with ``muted`` for features that have no say."""
    encoding = som.codebook_.encoding
    values = vectors.astype(np.float64) * encoding.unit
    values[:, encoding.muted] = muted
    return values


def _word(text: object) -> str:
    return "_".join(str(text).split())


def _labels(labels: Any, n_rows: int) -> Iterable[Sequence[str]]:
    if labels is None:
        return repeat((), n_rows)
    cells = np.atleast_1d(np.asarray(labels, dtype=object))
    if len(cells) != n_rows:
        raise ValueError(f"labels has {len(cells)} rows, but there are {n_rows} vectors.")
    words = [[_word(c) for c in row if not pd.isna(c)] for row in cells.reshape(n_rows, -1)]
    for row, own in enumerate(words):
        if len(own) > MOST_LABELS or any(word.startswith("weight=") for word in own):
            raise ValueError(
                f"The labels of row {row} would not read back: a row has at most {MOST_LABELS}, "
                "and none may begin with 'weight='."
            )
    return words


def _write(
    path: files.FilePath,
    header: str,
    columns: Columns,
    blocks: Iterable[Floats],
    tails: Iterable[Sequence[str]],
) -> None:
    names = [_word(name) or "_" for name in columns.feature_names]
    if len(set(names)) < len(names):
        raise ValueError("Two columns have the same name once spaces become '_'. Rename one.")
    with files.naming(path), files.replacing(path) as file:
        file.write(f"{header}\n".encode())
        if columns.by_name:
            file.write(f"#n {' '.join(names)}\n".encode())
        vectors = chain.from_iterable(block.tolist() for block in blocks)
        for vector, tail in zip(vectors, tails, strict=True):
            values = ("x" if math.isnan(value) else repr(value) for value in vector)
            file.write(f"{' '.join([*values, *tail])}\n".encode())
