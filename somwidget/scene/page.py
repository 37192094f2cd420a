"""A lattice's cells on a flat page, as outlines and as pixels."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from somwidget.arrays import Array, Floats, Ints
from somwidget.lattice import Lattice

# Room for the outline of a cell at the edge.
_MARGIN = 0.12


@dataclass(frozen=True, eq=False)
class Stencil:
    """Cuts every cell into parts, for pies, pictures and the like.

    ``parts`` is a grid of part numbers that reaches ``reach`` from the cell's center in each
    direction. Where it is -1, and beyond it, the cell is empty.
    """

    name: str
    parts: Ints
    reach: float


@dataclass(frozen=True, eq=False)
class Sides:
    """Each side of each cell, with the nodes on its two sides; ``outer`` is -1 at the rim."""

    segments: Floats
    inner: Ints
    outer: Ints


@dataclass(frozen=True, eq=False)
class Page:
    """The cells, from (0, 0) at the top left to ``(width, height)``. Row 0 is at the top.

    Attributes
    ----------
    polygons, nodes, centers
        As in `Outlines`.
    origin
        Where the page's top left corner lies among the lattice's own positions.
    """

    lattice: Lattice
    polygons: Floats
    nodes: Ints
    centers: Floats
    width: float
    height: float
    origin: Floats

    @staticmethod
    @lru_cache(maxsize=8)
    def of(lattice: Lattice) -> Page:
        """Lay out a lattice."""
        cells = lattice.outlines()
        corner = cells.polygons.min(axis=(0, 1)) - _MARGIN
        width, height = (cells.polygons.max(axis=(0, 1)) + _MARGIN - corner).tolist()
        polygons, centers = cells.polygons - corner, cells.centers - corner
        return Page(lattice, polygons, cells.nodes, centers, width, height, corner)

    @cached_property
    def room(self) -> float:
        """Half the side of the largest square that fits into the middlemost cell."""
        centers = self.centers[self.nodes]
        piece = np.abs(centers - [self.width / 2, self.height / 2]).sum(axis=1).argmin()
        corners = self.polygons[piece] - centers[piece]
        border = np.linspace(corners, np.roll(corners, 1, axis=0), 16)
        return float(np.abs(border).max(axis=2).min())

    @cached_property
    def sides(self) -> Sides:
        """The cells' sides."""
        segments = np.stack([self.polygons, np.roll(self.polygons, -1, axis=1)], axis=2)
        segments, inner = segments.reshape(-1, 2, 2), np.repeat(self.nodes, segments.shape[1])
        middles, lengths = segments.mean(axis=1), np.linalg.norm(np.diff(segments, axis=1), axis=2)
        # The side beyond is another cell's, with the same middle or on a sphere nearly so.
        away, near = KDTree(middles).query(middles, k=4)
        beyond = (inner[near] != inner[:, None]) & (away < 0.62 * lengths)
        first = near[np.arange(len(near)), beyond.argmax(axis=1)]
        return Sides(segments, inner, np.where(beyond.any(axis=1), inner[first], -1))

    def borders(self, labels: Array) -> Floats:
        """Give the segments between cells of different labels, shape ``(n, 2, 2)``."""
        sides = self.sides
        differ = labels[sides.inner] != labels[sides.outer]
        segments: Floats = sides.segments[differ & (sides.outer > sides.inner)]
        return segments

    def outline(self, nodes: Ints) -> Floats:
        """Give the segments round a set of cells, shape ``(n, 2, 2)``."""
        sides = self.sides
        return sides.segments[np.isin(sides.inner, nodes) & ~np.isin(sides.outer, nodes)]

    def pixels(self, zoom: float) -> Ints:
        """Give the node under each pixel, or -1, at ``zoom`` pixels a cell."""
        image = Image.new("I", (round(self.width * zoom), round(self.height * zoom)), -1)
        draw = ImageDraw.Draw(image)
        for polygon, node in zip(self.polygons * zoom, self.nodes.tolist(), strict=True):
            draw.polygon(polygon.ravel().tolist(), fill=node)
        return np.asarray(image)

    def places(self, zoom: float, stencil: Stencil | None = None) -> Ints:
        """Give each pixel's place in a panel's flattened codes; -1 is empty, and -2 off the map."""
        nodes = self.pixels(zoom)
        places = nodes
        if stencil is not None:
            points = (np.moveaxis(np.indices(nodes.shape)[::-1], 0, -1) + 0.5) / zoom
            shares = (points - self.centers[nodes]) / (2 * stencil.reach) + 0.5
            within = np.asarray(((shares >= 0) & (shares < 1)).all(axis=2))
            spots = (shares * stencil.parts.shape[::-1]).astype(int) * within[..., None]
            x, y = np.moveaxis(spots, -1, 0)
            parts = np.where(within, stencil.parts[y, x], -1)
            places = np.where(parts < 0, -1, nodes * (int(stencil.parts.max()) + 1) + parts)
        return np.where(nodes < 0, -2, places)
