"""Prototypes to the kernels' layout and back."""

import math

import numpy as np
from numpy.typing import DTypeLike

from somwidget.arrays import Floats
from somwidget.kernels.lanes import VECTOR_BYTES

_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """Allocate on a cache line: a vector that straddles two costs twice as much to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    skip = -memory.ctypes.data % _CACHE_LINE
    return memory[skip : skip + size].view(dtype).reshape(shape)


def tile_width(vectors: Floats) -> int:
    """Give the number of nodes in a tile, which depends on the precision."""
    return VECTOR_BYTES // vectors.itemsize


def to_tiles(vectors: Floats) -> Floats:
    """Lay out ``(n_nodes, n_features)`` vectors as tiles, padding the last with NaN."""
    (n_nodes, n_features), width = vectors.shape, tile_width(vectors)
    tiles = aligned_zeros((math.ceil(n_nodes / width), n_features, width), vectors.dtype)
    tiles[-1:] = np.nan
    tile, lane = np.divmod(np.arange(n_nodes), width)
    tiles[tile, :, lane] = vectors
    return tiles


def from_tiles(tiles: Floats, n_nodes: int) -> Floats:
    """Give a new ``(n_nodes, n_features)`` array."""
    return tiles.transpose(0, 2, 1).copy().reshape(-1, tiles.shape[1])[:n_nodes]


def by_node(tiles: Floats, n_rows: int = 1) -> Floats:
    """Allocate ``n_rows`` rows with a value for each node, padding included."""
    return aligned_zeros((n_rows, tiles.shape[0] * tiles.shape[2]), tiles.dtype)
