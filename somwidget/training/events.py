"""What a run tells its listeners."""

from dataclasses import dataclass, field
from functools import cached_property

from somwidget.analysis import errors
from somwidget.arrays import Floats
from somwidget.codebook import Codebook, Matches
from somwidget.training.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Measured:
    """A codebook and some rows, with their errors worked out when first read."""

    codebook: Codebook
    data: Dataset

    @cached_property
    def matches(self) -> Matches:
        """The rows' best nodes."""
        return self.codebook.match(self.data.rows)

    @cached_property
    def quantization_error(self) -> float:
        """The mean distance from a row to its best node."""
        return errors.quantization_error(self.matches, self.data.weights)

    @cached_property
    def topographic_error(self) -> float:
        """The share of rows whose two best nodes are not neighbors."""
        return errors.topographic_error(self.codebook.lattice, self.matches, self.data.weights)


@dataclass(frozen=True, eq=False)
class Event:
    """A read-only record of one iteration. It stays true however far the run goes on.

    Attributes
    ----------
    step : int
        Iterations done: rows online, epochs in batch.
    epoch : int
        The pass over the data that the iteration belongs to, from 0.
    learning_rate, radius : float
        The values that it used. The learning rate is NaN in batch.
    row, bmu : int or None
        The position of the row that it showed, and the node that won. None in batch.
    """

    step: int
    epoch: int
    learning_rate: float
    radius: float
    row: int | None
    bmu: int | None
    _measured: Measured = field(repr=False)

    @property
    def prototypes(self) -> Floats:
        """The prototypes after the iteration, in the data's units: ``(n_nodes, n_features)``."""
        return self._measured.codebook.prototypes

    @property
    def quantization_error(self) -> float:
        """QE after the iteration. Of large data it takes the run's fixed sample."""
        return self._measured.quantization_error

    @property
    def topographic_error(self) -> float:
        """TE after the iteration. Of large data it takes the run's fixed sample."""
        return self._measured.topographic_error
