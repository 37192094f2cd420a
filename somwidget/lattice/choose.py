"""From the user's parameters to a lattice."""

import math
from collections.abc import Sequence

import numpy as np

from somwidget import checks
from somwidget.lattice.base import Lattice
from somwidget.lattice.grid import HEX_ROW_HEIGHT, Grid
from somwidget.lattice.sphere import Sphere, sphere_frequency, sphere_size

type Shape = Sequence[int] | int

_MOST_NODES = 1_000_000
_MOST_SUGGESTED_NODES = 2500
_MOST_SUGGESTED_ASPECT = 2.5
# A sphere has no regular offsets, so it needs a distance for every pair of nodes.
_MOST_SPHERE_NODES = sphere_size(20)


def make_lattice(
    shape: Shape, grid: str = "hex", topology: str = "plane", neighbors: int | None = None
) -> Lattice:
    """Make a lattice, refusing one that cannot exist."""
    grid = checks.choice("grid", grid, ["hex", "rect"])
    topology = checks.choice("topology", topology, ["plane", "cylinder", "torus", "sphere"])
    counts = [6] if grid == "hex" else [8, 4]
    neighbors = checks.choice(f"neighbors on a {grid} grid", neighbors, [None, *counts])
    if topology == "sphere":
        return _sphere(shape, grid)
    if not isinstance(shape, tuple | list | np.ndarray) or len(shape) != 2:
        raise ValueError(
            f"shape must be (rows, columns), such as (10, 15), or (1, n) for a line; got {shape!r}."
        )
    rows, columns = (checks.integer("Each side of shape", side, 1) for side in shape)
    if rows * columns > _MOST_NODES:
        raise ValueError(
            f"A map has at most {_MOST_NODES:,} nodes, and shape {(rows, columns)} makes "
            f"{rows * columns:,}. About 5·√n nodes suit n rows."
        )
    if grid == "hex" and topology == "torus" and rows % 2:
        nearest = " or ".join(str((r, columns)) for r in (rows - 1, rows + 1) if r)
        raise ValueError(
            f"A hex torus cannot close with an odd number of rows; got shape {(rows, columns)}. "
            f"Use {nearest}" + (", or topology='cylinder' for a ring." if rows == 1 else ".")
        )
    return Grid((rows, columns), grid, topology, neighbors or counts[0])


def suggest_shape(n_rows: int, aspect: float, grid: str, topology: str) -> Shape:
    """Choose about 5·√n nodes. ``aspect`` is the ratio of the data's two main axes."""
    n_nodes = min(5 * math.sqrt(n_rows), _MOST_SUGGESTED_NODES)
    if topology == "sphere":
        frequency = max(1, round(sphere_frequency(n_nodes)))
        return sphere_size(frequency - (sphere_size(frequency) > _MOST_SUGGESTED_NODES))
    columns_per_row = min(aspect, _MOST_SUGGESTED_ASPECT) * (HEX_ROW_HEIGHT if grid == "hex" else 1)
    multiple = 2 if topology == "torus" else 1
    rows = max(2, multiple * round(math.sqrt(n_nodes / columns_per_row) / multiple))
    return rows, max(2, min(round(n_nodes / rows), _MOST_SUGGESTED_NODES // rows))


def _sphere(shape: Shape, grid: str) -> Sphere:
    if grid != "hex":
        raise ValueError("A sphere cannot be tiled with equal squares. Use grid='hex'.")
    n_nodes = checks.integer("On a sphere, shape is the number of nodes. It", shape, 1)
    if n_nodes > _MOST_SPHERE_NODES:
        raise ValueError(f"A sphere has at most {_MOST_SPHERE_NODES} nodes; got {n_nodes}.")
    frequency = sphere_frequency(n_nodes)
    nearest = sorted({sphere_size(max(1, near(frequency))) for near in (math.floor, math.ceil)})
    if n_nodes not in nearest:
        raise ValueError(
            f"A geodesic sphere has 10·k² + 2 nodes, so it cannot have {n_nodes}. "
            f"Use shape={' or shape='.join(map(str, nearest))}."
        )
    return Sphere(n_nodes, grid, "sphere", 6)
