"""Where the nodes lie and which are neighbors. Only this package knows of hexagons or wrapping."""

from somwidget.lattice.base import DistanceTable, Lattice, Outlines
from somwidget.lattice.choose import Shape, make_lattice, suggest_shape

__all__ = ["DistanceTable", "Lattice", "Outlines", "Shape", "make_lattice", "suggest_shape"]
