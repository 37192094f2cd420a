"""What stays fixed throughout a run."""

from dataclasses import dataclass

from somwidget import neighborhoods
from somwidget.arrays import Floats
from somwidget.lattice import DistanceTable, Lattice
from somwidget.neighborhoods import Neighborhood


@dataclass(frozen=True)
class Patience:
    """Stop when QE has not fallen by the share ``tol`` for ``checks`` rows of the history."""

    tol: float
    checks: int


@dataclass(frozen=True)
class Config:
    """The checked parameters that the loop reads."""

    neighborhood: Neighborhood
    shuffle: bool
    seed: int
    patience: Patience | None

    def distance_table(self, lattice: Lattice) -> DistanceTable:
        """Give the grid distances that the neighborhood goes by."""
        return lattice.bubble_table if self.neighborhood == "bubble" else lattice.distance_table

    def weights(self, lattice: Lattice, radii: Floats) -> Floats:
        """Give h for each radius and each level of `distance_table`."""
        return neighborhoods.weights(self.neighborhood, self.distance_table(lattice).levels, radii)
