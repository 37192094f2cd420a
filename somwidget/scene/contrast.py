"""What sets some rows apart from the rest."""

import re
from dataclasses import dataclass

import numpy as np

from somwidget.arrays import Array, Floats, Ints
from somwidget.data.labels import Kind
from somwidget.data.rows import sample_of
from somwidget.scene import text
from somwidget.scene.frame import Frame
from somwidget.scene.subject import Variable

_BINS = 24
_SAMPLE_ROWS, _SAMPLE_CELLS = 4000, 1 << 19
_MOST_COLUMNS = 1000
_UNIT = re.compile(r"(.+?)(?:[_ ](mm|cm|km|mg|g|kg|ml|ms|kwh|usd|eur)| ?[(\[](\S{1,6})[)\]])")


@dataclass(frozen=True, eq=False)
class Distributions:
    """The shares of the selection and of the rest between ``edges``, which may be ``levels``."""

    edges: Floats
    selected: Floats
    rest: Floats
    levels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Difference:
    """One column, in the selected rows and in the rest.

    Attributes
    ----------
    gap
        From 0 for the same distribution to 1 for no overlap: the largest difference between the
        two sides' shares of rows below one value, or in one set of levels.
    """

    variable: Variable
    gap: float
    selected: Ints
    rest: Ints

    def describe(self) -> tuple[str, str]:
        """Give the column's name, and its mean or its most telling level on both sides."""
        variable = self.variable
        if variable.kind != Kind.NUMBER:
            ours, theirs = (_level_shares(variable, rows) for rows in (self.selected, self.rest))
            level = int((ours - theirs).argmax())
            shares = text.percent(ours[level]), text.percent(theirs[level])
            return (
                variable.name,
                f"{shares[0]} are {variable.labels.levels[level]}, against {shares[1]}",
            )
        name, unit = variable.name, ""
        if match := _UNIT.fullmatch(name):
            name, unit = match[1].replace("_", " "), f" {match[2] or match[3]}"
        ours, theirs = (_present(variable.numbers(rows)) for rows in (self.selected, self.rest))
        means = [variable.write(float(side.mean()), digits=2) + unit for side in (ours, theirs)]
        return name, " against ".join(means)

    def distributions(self) -> Distributions:
        """Give both sides' histograms. Values beyond the ordinary range count in the end bins."""
        variable, sides = self.variable, (_few(self.selected, 20_000), _few(self.rest, 20_000))
        if variable.is_grouping:
            groups = variable.groups
            ours, theirs = (_shares(groups.codes[rows], len(groups.levels)) for rows in sides)
            return Distributions(np.arange(len(ours) + 1) - 0.5, ours, theirs, groups.levels)
        values = [_present(variable.numbers(rows)) for rows in sides]
        # The selection may be the very rows that lie outside the ordinary range.
        middle = np.median(values[0]) if len(values[0]) else variable.scale.low
        low, high = min(variable.scale.low, middle), max(variable.scale.high, middle)
        edges = np.linspace(low, high if high > low else low + 1, _BINS + 1)
        if high - low < 2 * _BINS and (variable.sample == variable.sample.round()).all():
            # Bins that are out of step with whole numbers would look like a comb.
            edges = np.arange(np.floor(low), np.ceil(high) + 2) - 0.5
        ours, theirs = (_shares(np.digitize(side, edges[1:-1]), len(edges) - 1) for side in values)
        return Distributions(edges, ours, theirs)


def differences(frame: Frame, nodes: list[int]) -> list[Difference]:
    """Rank the columns by how far the rows on these nodes stand from the rest.

    The ranking takes a fixed sample of a few thousand rows a side.
    """
    on = frame.on(nodes)
    selected, rest = frame.rows[on], frame.rows[~on]
    if not (len(selected) and len(rest)):
        return []
    variables = _candidates(frame, nodes)
    size = min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(variables)))
    ours, theirs = _few(selected, size), _few(rest, size)
    found = [Difference(v, _gap(v, ours, theirs), selected, rest) for v in variables]
    return sorted((d for d in found if d.gap > 0), key=lambda difference: -difference.gap)


def _candidates(frame: Frame, nodes: list[int]) -> list[Variable]:
    subject, codebook = frame.table_subject, frame.codebook
    if len(subject.measures) <= _MOST_COLUMNS:
        return subject.measures
    # Of thousands of columns, the prototypes tell which are worth a look at the rows.
    columns = codebook.encoding.columns
    apart = np.abs(codebook.vectors[nodes].mean(axis=0) - codebook.vectors.mean(axis=0))
    places = np.unique(columns.owners[np.argsort(-apart)[: _MOST_COLUMNS // 5]])
    positions = columns.positions_in(subject.table)
    return [subject.variables[subject.table.names[positions[place]]] for place in places]


def _gap(variable: Variable, selected: Ints, rest: Ints) -> float:
    if variable.kind != Kind.NUMBER:
        ours, theirs = _level_shares(variable, selected), _level_shares(variable, rest)
        return float(np.abs(ours - theirs).sum() / 2) if ours.any() and theirs.any() else 0.0
    sides = [np.sort(_present(variable.numbers(rows))) for rows in (selected, rest)]
    if not all(map(len, sides)):
        return 0.0
    ours, theirs = (side.searchsorted(np.concatenate(sides), "right") / len(side) for side in sides)
    return float(np.abs(ours - theirs).max())


def _level_shares(variable: Variable, rows: Ints) -> Floats:
    return _shares(variable.labels.codes[rows], len(variable.labels.levels))


def _shares(codes: Array, n_levels: int) -> Floats:
    counts = np.bincount(codes + 1, minlength=n_levels + 1)[1:]
    shares: Floats = counts / max(1, int(counts.sum()))
    return shares


def _few(rows: Ints, size: int) -> Ints:
    return rows[sample_of(len(rows), size, seed=0)]


def _present(values: Floats) -> Floats:
    return values[~np.isnan(values)]
