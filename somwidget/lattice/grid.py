"""Hexagonal and rectangular grids: flat, rolled into a cylinder, or closed into a torus."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.lattice.base import DistanceTable, Lattice, Outlines

HEX_ROW_HEIGHT = math.sqrt(3) / 2

_TURNS = np.radians(np.arange(30, 390, 60))
_CORNERS = {
    "hex": np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]) / math.sqrt(3),
    "rect": np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) / 2,
}


@dataclass(frozen=True)
class Grid(Lattice):
    """Rows and columns of cells. Node ``row * columns + column``; odd hex rows shift right."""

    shape: tuple[int, int]

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return self.shape[0] * self.shape[1]

    @property
    def span(self) -> float:
        """The longer side."""
        return float(max(self.shape))

    @cached_property
    def bubble_table(self) -> DistanceTable:
        """On a rect grid a bubble is a square, so the larger of the two offsets counts."""
        if self.grid == "hex":
            return self.distance_table
        return self._table(np.maximum(*self._offsets()))

    @cached_property
    def sides(self) -> tuple[Floats, Floats] | None:
        """Distances down and across, unless a long, thin map would make them nodes × nodes."""
        rows, columns = self.shape
        if max(self.shape) > 8 * min(self.shape):
            return None
        places = np.arange(columns) + self._shift(np.arange(1 + (self.grid == "hex")))[:, None]
        across, along = self._short_way(
            places[:, None, :, None] - places[:, None], np.arange(rows)[:, None] - np.arange(rows)
        )
        return along * self._row_height, across

    def locate(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Give the row and the column of each node."""
        return nodes // self.shape[1], nodes % self.shape[1]

    def outlines(self) -> Outlines:
        """Give a hexagon or a square round each node."""
        polygons = self.positions[:, None, :] + _CORNERS[self.grid]
        return Outlines(polygons, np.arange(self.n_nodes), self.positions)

    def embedding(self) -> Floats:
        """Give one coordinate for a side with ends, and a circle's two for a side that wraps."""
        rows, columns = self.shape
        sides = [
            (columns, self.positions[:, 0], self.topology != "plane"),
            (rows, self.positions[:, 1] / self._row_height, self.topology == "torus"),
        ]
        leading, trailing = [], []
        for length, place, wraps in sorted(sides, key=lambda side: -side[0]):
            if wraps and length > 2:
                leading.append(np.cos(2 * np.pi * place / length))
                trailing.append(np.sin(2 * np.pi * place / length))
            elif length > 1:
                leading.append(place)
        return np.array(leading + trailing).reshape(-1, self.n_nodes).T

    @property
    def _row_height(self) -> float:
        return HEX_ROW_HEIGHT if self.grid == "hex" else 1.0

    def _shift(self, rows: Ints) -> Floats:
        return rows % 2 * (0.5 if self.grid == "hex" else 0.0)

    def _positions(self) -> Floats:
        row, column = self.locate(np.arange(self.n_nodes))
        return np.column_stack([column + self._shift(row), row * self._row_height])

    def _pairs(self) -> Ints:
        rows, columns = self.shape
        nodes = np.arange(self.n_nodes)
        row, column = self.locate(nodes)
        below: dict[int, list[int | Ints]] = {4: [0], 8: [-1, 0, 1], 6: [row % 2 - 1, row % 2]}
        steps = [(row, column + 1), *((row + 1, column + by) for by in below[self.neighbors])]
        pairs = []
        for to_row, to_column in steps:
            r = to_row % rows if self.topology == "torus" else to_row
            c = to_column if self.topology == "plane" else to_column % columns
            inside = (r < rows) & (c >= 0) & (c < columns)
            pairs.append(np.column_stack([nodes, r * columns + c])[inside])
        return np.concatenate(pairs)

    def _offsets(self) -> tuple[Floats, Floats]:
        """Give columns and rows apart, by the winner's row parity, row offset and column offset."""
        rows, columns = self.shape
        parity, down, right = np.ogrid[0:2, 1 - rows : rows, 1 - columns : columns]
        return self._short_way(right + self._shift(parity + down) - self._shift(parity), down)

    def _short_way(self, right: Floats, down: Ints) -> tuple[Floats, Floats]:
        (rows, columns), across, along = self.shape, np.abs(right), np.abs(down).astype(np.float64)
        if self.topology != "plane":
            across = np.minimum(across, columns - across)
        if self.topology == "torus":
            along = np.minimum(along, rows - along)
        return across, along

    def _distance_table(self) -> DistanceTable:
        across, along = self._offsets()
        # These squares are exact, so equal distances come out as equal floats.
        return self._table(np.sqrt(across**2 + along**2 * (0.75 if self.grid == "hex" else 1.0)))

    def _table(self, distances: Floats) -> DistanceTable:
        rows, columns = self.shape
        row, column = self.locate(np.arange(self.n_nodes))
        to_node_zero = (row % 2, rows - 1 - row, columns - 1 - column)
        starts = np.asarray(np.ravel_multi_index(to_node_zero, distances.shape))
        return DistanceTable.of(distances, starts, run=columns, stride=2 * columns - 1)
