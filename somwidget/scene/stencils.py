"""The ways to cut a cell into parts."""

from functools import lru_cache

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.lattice.spokes import spokes
from somwidget.scene.page import Page, Stencil

SECTORS = 36

# Far enough to cover any cell, even a stretched one at the edge of a sphere's map.
_REACH = 1.0
_FINENESS = 128


def _points() -> Floats:
    along = ((np.arange(_FINENESS) + 0.5) / _FINENESS * 2 - 1) * _REACH
    return np.stack(np.meshgrid(along, along), axis=-1)


@lru_cache(maxsize=1)
def pie() -> Stencil:
    """Cut a cell into `SECTORS` slices, clockwise from the top."""
    x, y = np.moveaxis(_points(), -1, 0)
    turns = np.arctan2(x, -y) / (2 * np.pi) % 1
    return Stencil("pie", (turns * SECTORS).astype(int), _REACH)


@lru_cache(maxsize=8)
def raster(page: Page, rows: int, columns: int) -> Stencil:
    """Fit a grid of parts into a cell, numbered row by row."""
    parts = np.arange(rows * columns).reshape(rows, columns)
    return Stencil(f"{rows}x{columns}", parts, page.room * 0.97)


@lru_cache(maxsize=8)
def expanded(page: Page) -> tuple[Stencil, Ints]:
    """Give a part for each edge and a last one for the node, and each node's edges by part."""
    steps, edges = spokes(page.lattice, page.centers)
    middles = np.vstack([steps / 2, [0, 0]])
    parts = np.linalg.norm(_points()[:, :, None] - middles, axis=-1).argmin(axis=-1)
    return Stencil("edges", parts, _REACH), edges
