"""A map at one moment, with rows placed on it."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from somwidget.analysis import errors
from somwidget.arrays import Array, Bools, Floats, Ints, blocks
from somwidget.codebook import Codebook, Matches
from somwidget.data.rows import sample_of
from somwidget.lattice import make_lattice
from somwidget.scene.page import Page
from somwidget.scene.subject import Subject, Variable
from somwidget.training.dataset import Dataset
from somwidget.training.events import Measured
from somwidget.training.loop import Loop

# Some tens of milliseconds of search.
_WORK_OF_A_PIECE = 1 << 29
_CELLS_OF_A_CLOSER_LOOK, _ENOUGH_ROWS, _RIVALS = 1 << 21, 50, 100


@dataclass(frozen=True, eq=False)
class Frame:
    """A codebook, and the best matches of some or all of the subject's rows.

    A map may be drawn without data; it then has no subject, data or matches.

    Attributes
    ----------
    sampled
        Whether ``data`` is only a sample of the rows.
    """

    codebook: Codebook
    subject: Subject | None = None
    data: Dataset | None = None
    given_matches: Matches | None = None
    sampled: bool = False

    @classmethod
    def of(cls, codebook: Codebook, subject: Subject) -> Frame:
        """Place all of a table's rows."""
        return cls(codebook, subject, Dataset.of(subject.table, codebook.encoding, None))

    @classmethod
    def of_loop(cls, loop: Loop, subject: Subject) -> Frame:
        """Place a run's fixed sample, which of a small table is all of it."""
        if subject.whole is not None:
            return cls(loop.codebook(), subject, _sample(loop, subject), None, sampled=True)
        return cls(loop.codebook(), subject, loop.sample, None, len(loop.sample) < len(loop.data))

    @cached_property
    def page(self) -> Page:
        """The cells."""
        return Page.of(self.codebook.lattice)

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return self.codebook.lattice.n_nodes

    @property
    def rows(self) -> Ints:
        """The placed rows' positions in the subject."""
        return self._measured.data.sources

    @cached_property
    def matches(self) -> Matches:
        """The placed rows' best nodes."""
        return self.given_matches or self._measured.matches

    @cached_property
    def hits(self) -> Ints:
        """The number of placed rows on each node."""
        return errors.hits(self.codebook.lattice, self.matches)

    @cached_property
    def torn(self) -> Bools:
        """Which placed rows make up the topographic error."""
        return errors.torn(self.codebook.lattice, self.matches)

    @cached_property
    def errors(self) -> tuple[float, float]:
        """QE and TE of the placed rows."""
        weights = self._measured.data.weights
        quantization = errors.quantization_error(self.matches, weights)
        return quantization, errors.mean_over_rows(self.torn, self.matches, weights)

    def variable(self, name: str) -> Variable:
        """Give a column of the subject."""
        return self.table_subject.variables[name]

    @property
    def table_subject(self) -> Subject:
        """The subject, for what cannot be drawn without one."""
        if self.subject is None:
            raise ValueError("This layer shows rows of data. Pass the data as X.")
        return self.subject

    def mean_by_node(self, values: Array) -> Floats:
        """Average a value of the placed rows on each node; NaN where there is none."""
        present = ~np.isnan(values)
        nodes = self.matches.best[present]
        sizes = np.bincount(nodes, minlength=self.n_nodes)
        means: Floats = np.bincount(nodes, values[present], self.n_nodes) / np.maximum(sizes, 1)
        return np.where(sizes > 0, means, np.nan)

    def counts_by_node(self, codes: Ints, n_levels: int) -> Ints:
        """Count the placed rows of each level on each node, shape ``(n_nodes, n_levels)``."""
        cells = (self.matches.best * n_levels + codes)[codes >= 0]
        return np.bincount(cells, minlength=self.n_nodes * n_levels).reshape(self.n_nodes, -1)

    def on(self, nodes: list[int]) -> Bools:
        """Tell which placed rows lie on these nodes."""
        chosen = np.zeros(self.n_nodes, dtype=bool)
        chosen[nodes] = True
        return chosen[self.matches.best]

    def nodes_of(self, rows: Ints) -> Ints:
        """Give the nodes of any of the subject's rows, placed or not; -1 for an empty row."""
        vectors = self.codebook.encoding.read(self.table_subject.table).subset(rows)
        return self.codebook.match(vectors).best

    def closer(self, nodes: list[int], data: Dataset) -> Frame:
        """Add more of ``data``'s rows on some nodes, if the sample has too few to tell of them.

        They are those of a far larger sample. Only the few rows of it that choose one of these
        nodes over some rivals are placed on the whole map.
        """
        codebook, size = self.codebook, _CELLS_OF_A_CLOSER_LOOK // (data.rows.n_features + 8)
        cheap = not (data.parts or codebook.metric.function) and 0 < len(nodes) <= _RIVALS
        if not (cheap and self.sampled and self.hits[nodes].sum() < _ENOUGH_ROWS):
            return self
        edges = codebook.lattice.edges
        neighbors = edges[np.isin(edges, nodes).any(axis=1)].ravel()
        rivals = np.unique(np.r_[nodes, neighbors, sample_of(self.n_nodes, _RIVALS, seed=0)])
        line = make_lattice((1, len(rivals)), "rect", "plane", None)
        few = replace(codebook, lattice=line, vectors=codebook.vectors[rivals])
        places = sample_of(len(data), size, seed=0)
        places = places[np.isin(rivals[few.winners(data.rows.subset(places))], nodes)]
        places = places[np.isin(codebook.winners(data.rows.subset(places)), nodes)]
        places = np.union1d(places, data.sources.searchsorted(self.rows))
        rows = Dataset(data.rows.subset(places), None, data.sources[places], 0, data.is_sparse)
        return Frame(codebook, self.subject, rows, None, sampled=True)

    def completing(self, data: Dataset) -> Generator[None, None, Frame]:
        """Place all of ``data``, with a pause after every few tens of milliseconds.

        Data that is not in memory stays with its sample.
        """
        if self.table_subject.whole is not None:
            return self
        pieces = []
        for block in blocks(len(data), self.codebook.vectors.size, _WORK_OF_A_PIECE):
            pieces.append(self.codebook.match(data.rows.subset(np.arange(block.start, block.stop))))
            yield
        fields = zip(*((piece.best, piece.second, piece.distance) for piece in pieces), strict=True)
        return Frame(self.codebook, self.subject, data, Matches(*map(np.concatenate, fields)))

    @cached_property
    def _measured(self) -> Measured:
        assert self.table_subject
        assert self.data is not None
        return Measured(self.codebook, self.data)


def _sample(loop: Loop, subject: Subject) -> Dataset:
    """Encode the sample that a subject is, with the weights that the run gives its rows."""
    data, weights = loop.data, None
    if data.weights is not None:
        rows = np.asarray(subject.table.positions)
        places = data.sources.searchsorted(rows).clip(max=len(data) - 1)
        weights = np.where(data.sources[places] == rows, data.weights[places], 0.0)
    return Dataset.of(subject.table, loop.codebook().encoding, weights)
