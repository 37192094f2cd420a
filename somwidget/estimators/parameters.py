"""The parameters that every map takes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from sklearn.base import BaseEstimator

from somwidget.lattice import Shape
from somwidget.metrics import MetricFunction
from somwidget.neighborhoods import Neighborhood
from somwidget.schedules import Decay
from somwidget.training.phases import Phase, Span


# A dataclass writes the plain `__init__` that scikit-learn asks for, and subclasses can add to it.
@dataclass(eq=False, repr=False)
class Parameters(BaseEstimator):  # type: ignore[misc]
    """Unchecked parameters, as the user gave them. `SOM` describes each."""

    shape: Shape | None = None
    _: KW_ONLY
    grid: str = "hex"
    topology: str = "plane"
    neighbors: int | None = None
    algorithm: str = "auto"
    epochs: float | None = None
    learning_rate: Span | None = None
    radius: Span | None = None
    learning_rate_decay: Decay = "exponential"
    radius_decay: Decay = "exponential"
    phases: str | Sequence[Phase] | None = None
    neighborhood: Neighborhood = "gaussian"
    metric: str | MetricFunction = "euclidean"
    init: Any = "pca"
    scale: str | None = "auto"
    log_columns: Any = None
    columns: Any = None
    column_weights: Any = None
    shuffle: bool = True
    steering: Sequence[Mapping[str, Any]] | None = None
    early_stopping: bool = False
    tol: float = 1e-3
    n_iter_no_change: int = 3
    progress: bool = True
    random_state: Any = None
