"""A geodesic sphere: a subdivided icosahedron, drawn in Hammer's equal-area projection."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.spatial import SphericalVoronoi

from somwidget.arrays import Floats, Ints, blocks
from somwidget.lattice.base import DistanceTable, Lattice, Outlines

_OUTLINE_POINTS = 60


def sphere_size(frequency: int) -> int:
    """Give the node count when each of the icosahedron's edges is cut into so many parts."""
    return 10 * frequency**2 + 2


def sphere_frequency(n_nodes: float) -> float:
    """Invert `sphere_size`."""
    return math.sqrt(max(n_nodes - 2, 0) / 10)


def _icosahedron() -> tuple[Floats, list[tuple[int, int, int]]]:
    turns = np.arange(10) * np.pi / 5
    belt = np.column_stack([2 * np.cos(turns), 2 * np.sin(turns), (-1.0) ** np.arange(10)])
    corners = np.vstack([[0, 0, 1], belt / math.sqrt(5), [0, 0, -1]])
    faces = [(1 + k, 1 + (k + 1) % 10, 1 + (k + 2) % 10) for k in range(10)]
    faces += [(11 if k % 2 else 0, 1 + k, 1 + (k + 2) % 10) for k in range(10)]
    return corners, faces


@dataclass(frozen=True)
class Sphere(Lattice):
    """Nodes on a sphere, numbered from north to south. Twelve have five neighbors, the rest six.

    The sphere is as large as makes neighbors lie 1 apart on average.
    """

    shape: int

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return self.shape

    @property
    def span(self) -> float:
        """The length of a great circle."""
        return 2 * math.pi * self._size

    def locate(self, nodes: Ints) -> None:
        """Give None: a sphere has no rows and columns."""

    def embedding(self) -> Floats:
        """Give the nodes' own three coordinates."""
        return self.positions

    def outlines(self) -> Outlines:
        """Give each node's Voronoi cell; one that crosses the seam comes in two pieces."""
        points = self._mesh[0]
        cells = SphericalVoronoi(points)
        cells.sort_vertices_of_regions()
        polygons, nodes = [], []
        for node, region in enumerate(cells.regions):
            for longitude, latitude in _pieces(points[node], cells.vertices[region]):
                polygons.append(self._project(longitude, latitude))
                nodes.append(node)
        return Outlines(np.array(polygons), np.array(nodes), self._project(*_angles(points)))

    @cached_property
    def _mesh(self) -> tuple[Floats, Ints]:
        """Give points on the unit sphere, and the triangles between them."""
        parts = round(sphere_frequency(self.shape))
        corners, faces = _icosahedron()
        steps = [(i, j) for i in range(parts) for j in range(parts - i)]
        small = [[(i, j), (i + 1, j), (i, j + 1)] for i, j in steps]
        small += [[(i + 1, j), (i, j + 1), (i + 1, j + 1)] for i, j in steps if i + j < parts - 1]
        i, j = np.array(small).reshape(-1, 2).T
        # A point is a whole-number blend of corners, so faces agree exactly on those they share.
        shares = np.column_stack([i, j, parts - i - j])
        blends = np.concatenate([shares @ np.eye(12, dtype=int)[list(face)] for face in faces])
        blends, triangles = np.unique(blends, axis=0, return_inverse=True)
        points = blends @ corners
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        longitude, latitude = np.round(_angles(points), 6)
        order = np.lexsort([longitude, -latitude])
        return points[order], np.argsort(order)[triangles.reshape(-1, 3)]

    @cached_property
    def _size(self) -> float:
        a, b = self._mesh[0][self.edges.T]
        return float(1 / np.arccos((a * b).sum(axis=1)).mean())

    def _positions(self) -> Floats:
        return self._mesh[0] * self._size

    def _pairs(self) -> Ints:
        return np.concatenate([self._mesh[1][:, side] for side in combinations(range(3), 2)])

    def _distance_table(self) -> DistanceTable:
        points, n = self._mesh[0], self.shape
        arcs = np.empty((n, n), dtype=np.float32)
        for block in blocks(n, n):
            cosines = np.einsum("ik,jk->ij", points[block], points).clip(-1, 1)
            # To a thousandth of a cell, which leaves few distinct distances to weigh.
            arcs[block] = np.round(np.arccos(cosines) * self._size, 3)
        return DistanceTable.of(arcs.astype(np.float64), np.arange(n) * n, run=n, stride=n)

    def _project(self, longitude: Floats, latitude: Floats) -> Floats:
        scale = self._size * math.sqrt(2) / np.sqrt(1 + np.cos(latitude) * np.cos(longitude / 2))
        x, y = 2 * np.cos(latitude) * np.sin(longitude / 2), -np.sin(latitude)
        return np.column_stack([x * scale, y * scale])


def _angles(points: Floats) -> tuple[Floats, Floats]:
    # Rounding puts a point on the seam on the same side of it on every machine.
    x, y, z = points.round(12).T + 0.0
    return np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))


def _pieces(center: Floats, corners: Floats) -> list[tuple[Floats, Floats]]:
    """Give a cell's border as longitudes and latitudes, cut at the seam."""
    polar = abs(center[2]) > 1 - 1e-9
    n_points = _OUTLINE_POINTS // 2 if polar else _OUTLINE_POINTS
    blend = np.linspace(0, 1, n_points // len(corners), endpoint=False)[None, :, None]
    border = corners[:, None] * (1 - blend) + np.roll(corners, -1, axis=0)[:, None] * blend
    longitude, latitude = _angles(border.reshape(-1, 3))
    if polar:
        # The cap is closed along the edge of the map, up to the pole and down again.
        around = np.linspace(-np.pi, np.pi, n_points + 1)
        rim = np.interp(around, longitude, latitude, period=2 * np.pi)
        up = np.linspace(rim[0], math.copysign(np.pi / 2, center[2]), n_points // 2 + 1)[1:]
        edge = np.concatenate([np.full(len(up), np.pi), np.full(len(up) - 1, -np.pi)])
        return [(np.concatenate([around, edge]), np.concatenate([rim, up, up[-2::-1]]))]
    longitude = np.unwrap(longitude)
    turned = [longitude + turn for turn in (-2 * np.pi, 0, 2 * np.pi)]
    return [(t.clip(-np.pi, np.pi), latitude) for t in turned if np.abs(t).min() < np.pi - 1e-9]
