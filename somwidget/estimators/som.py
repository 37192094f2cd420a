"""The self-organizing map as a scikit-learn estimator."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin, clone
from sklearn.exceptions import NotFittedError

from somwidget.analysis import errors
from somwidget.analysis.umatrix import umatrix
from somwidget.arrays import Array, Floats, Ints
from somwidget.codebook import Codebook, Matches
from somwidget.data.rows import Rows
from somwidget.data.table import Table, as_table, for_memory
from somwidget.estimators import assembly, matching
from somwidget.estimators.fitted import Fitted
from somwidget.estimators.parameters import Parameters
from somwidget.estimators.progress import train_to_end
from somwidget.lattice import Lattice, Shape
from somwidget.metrics import Metric
from somwidget.training.dataset import check_row_weights
from somwidget.training.history import Record
from somwidget.training.loop import Loop
from somwidget.training.phases import count_steps
from somwidget.training.steering import Entry


class SOM(TransformerMixin, Parameters):  # type: ignore[misc]
    """A self-organizing map.

    Parameters
    ----------
    shape : (rows, columns) or int, optional
        ``(1, n)`` is a line; a sphere takes a node count, 10·k² + 2. By default about 5·√n
        nodes, at most 2,500, with sides that follow the data's two main axes.
    grid : {"hex", "rect"}, default "hex"
    topology : {"plane", "cylinder", "torus", "sphere"}, default "plane"
        On a cylinder the columns wrap, so one row makes a ring.
    neighbors : {8, 4}, optional
        How many neighbors a cell of a rect grid has; 8 by default.
    algorithm : {"auto", "online", "batch"}, default "auto"
        Auto is online, but batch for a memory-mapped array or Dask data.
    epochs : float, optional
        Passes over the data. By default enough for the map.
    learning_rate, radius : float or (start, end), optional
        One number is held constant. By default what suits the grid, the algorithm and the
        neighborhood. The radius is in cells. Batch training has no learning rate.
    learning_rate_decay, radius_decay : str or callable, default "exponential"
        Or "linear", "inverse", or a callable from progress in [0, 1] to the share of the way
        from start to end.
    phases : "two-phase" or list of Phase, optional
        The preset is a short coarse pass, then a gentle one ten times as long.
    neighborhood : str or callable, default "gaussian"
        Or "bubble", "cut-gaussian", "epanechnikov", "triangle", or a callable
        ``(grid_distances, radius)`` that gives weights from 0 to 1.
    metric : str or callable, default "euclidean"
        Or "manhattan", "chebyshev", "cosine", "dot", or a callable ``(row, prototypes)`` that
        gives a distance for each prototype, in the scaled space.
    init : {"pca", "sample", "random"} or array of shape (n_nodes, n_features), default "pca"
        An array is in the data's units.
    scale : {"auto", "standard", "minmax", None}, default "auto"
        Auto is standard, but None for sparse data, cosine and dot.
    log_columns : list, optional
        Columns that get a log-like transform (asinh) before scaling.
    columns : list, optional
        The columns to train on, by name or position. By default all.
    column_weights : dict by name, or one number for each trained column, optional
        Multiplies a column after scaling. With 0 it is learned, but does not shape the map.
    shuffle : bool, default True
        Whether each epoch shows the rows in a new order.
    steering : list of dict, optional
        A run's steering log, to apply again.
    early_stopping : bool, default False
        Stop once the radius is narrow and QE has not fallen by the share ``tol`` for
        ``n_iter_no_change`` rows of the history.
    tol : float, default 0.001
    n_iter_no_change : int, default 3
    progress : bool, default True
        Show a progress bar when a fit takes more than two seconds.
    random_state : int, optional
        By default a seed is drawn, and recorded in ``random_state_``.

    Examples
    --------
    >>> import somwidget as sw
    >>> X = sw.datasets.iris().drop(columns="species")
    >>> som = sw.SOM(shape=(6, 8), random_state=0).fit(X)
    >>> som.prototypes_.shape, int(som.hits(X).sum())
    ((48, 4), 150)
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train from the start. After Ctrl-C, `resume` completes the fit.

        Parameters
        ----------
        X : array, list, sparse matrix or data frame of shape (n_rows, n_columns)
            NaN and null mark missing values. A memory-mapped array, a Dask array or a Dask
            DataFrame is read part by part.
        y : ignored
        sample_weight : array of shape (n_rows,), optional
            A row of weight 3 counts as three rows.
        """
        self.__dict__.pop("_interrupted", None)
        table = as_table(X, copy_sparse=True)
        loop = assembly.new_loop(self, table, sample_weight)
        return self._train(loop, assembly.input_names(table))

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the next piece of a stream.

        The first piece is fitted in full, and fixes the shape, the scaling and the levels. Each
        later one is shown once, at the learning rate and the radius that the run ended on.
        """
        self.__dict__.pop("_interrupted", None)
        is_fitted = self.__sklearn_is_fitted__()
        if assembly.is_batch(self) or (is_fitted and self.fitted_.plan.batch):
            raise ValueError(
                "partial_fit needs online training: a batch step would replace the map with the "
                "means of the newest piece, and forget the others. Fit with algorithm='online'."
            )
        X = for_memory(X, "partial_fit", "Give it one computed partition at a time, or use fit.")
        if not is_fitted:
            return self.fit(X, sample_weight=sample_weight)
        table = as_table(X, copy_sparse=True)
        loop = assembly.resumed_loop(self, self.fitted_, table, sample_weight)
        loop.extend(count_steps(1, loop.steps_per_epoch), {})
        return self._train(loop, self.fitted_.input_names, self.fitted_.hits)

    def resume(self) -> Self:
        """Complete a fit that Ctrl-C stopped, with the result that it would have had."""
        if "_interrupted" not in vars(self):
            raise ValueError("There is no interrupted fit to resume. Call fit.")
        return self._train(*self._interrupted)

    @classmethod
    def from_prototypes(cls, prototypes: Any, shape: Shape, **parameters: Any) -> Self:
        """Make a trained map from any tool's codebook, with no scaling.

        Parameters
        ----------
        prototypes : array or data frame of shape (n_nodes, n_features)
            Row by row of the map. An array may also be ``(rows, columns, n_features)``.
        shape, **parameters
            As for `SOM`.
        """
        if parameters.pop("scale", None) or parameters.keys() & {"log_columns", "columns"}:
            raise ValueError(
                "from_prototypes takes the prototypes as they are, so scale, log_columns and "
                "columns do not apply. Prepare the data as the other tool saw it."
            )
        som = cls(shape, scale=None, **parameters)
        som.fitted_ = assembly.adopted(som, prototypes)
        return som

    def predict(self, X: Any) -> Ints:
        """Give each row's node, ``row * columns + column``, or -1 for a row with no value."""
        return matching.best(self.codebook_, as_table(X))

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Ints:
        """Train, and give each row's node."""
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def transform(self, X: Any) -> Floats:
        """Give each row's position on the map: x and y, and z on a sphere. NaN if it has none."""
        matches = self.match(X)
        return np.where(matches.placed[:, None], self.lattice_.positions[matches.best], np.nan)

    def distances(self, X: Any) -> Floats:
        """Give each row's distance from each node in the scaled space: ``(n_rows, n_nodes)``."""
        return self.codebook_.distances(self._rows(X))

    def match(self, X: Any) -> Matches:
        """Give each row's ``best`` and ``second`` node, and its ``distance`` from the best."""
        return matching.match(self.codebook_, as_table(X))

    def quantization_error(self, X: Any, sample_weight: Any = None) -> float:
        """Give QE: the mean distance from a row to its node, in the scaled space."""
        error = errors.quantization_error
        return matching.mean_error(error, self.codebook_, *_weighted(X, sample_weight), ranks=1)

    def topographic_error(self, X: Any, sample_weight: Any = None) -> float:
        """Give TE: the share of rows whose two best nodes are not neighbors."""
        error = partial(errors.topographic_error, self.lattice_)
        return matching.mean_error(error, self.codebook_, *_weighted(X, sample_weight))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Give minus the Kaski-Lagus error, Euclidean and in standardized units.

        It compares across ``scale`` and ``metric``. QE alone would reward twisted maps and
        small units.
        """
        prototypes = self.prototypes_
        encoding = self.codebook_.encoding.standardized(prototypes.mean(axis=0))
        vectors, metric = encoding.encode(prototypes), Metric.of("euclidean")
        codebook = replace(self.codebook_, encoding=encoding, metric=metric, vectors=vectors)
        error = partial(errors.kaski_lagus_error, codebook)
        return -matching.mean_error(error, codebook, *_weighted(X, sample_weight))

    def umatrix(self) -> Floats:
        """Give each node's mean distance from its neighbors' prototypes, in the scaled space."""
        return umatrix(self.codebook_)

    def hits(self, X: Any) -> Ints:
        """Count the rows that each node wins."""
        return matching.hits(self.codebook_, as_table(X))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns that `transform` gives."""
        if input_features is not None:
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    f"input_features should have length equal to {self.n_features_in_}, "
                    f"the number of features; got {len(input_features)}."
                )
            if self.state().input_names not in (None, tuple(input_features)):
                raise ValueError("input_features is not equal to feature_names_in_.")
        axes = "xyz"[: self.lattice_.positions.shape[1]]
        return np.array([f"som_{axis}" for axis in axes], dtype=object)

    def state(self) -> Fitted:
        """Give all that training left, as one record."""
        if not self.__sklearn_is_fitted__():
            todo = "resume()" if "_interrupted" in vars(self) else "fit(X)"
            raise NotFittedError(f"This SOM is not fitted yet. Call {todo} first.")
        return self.fitted_

    def with_state(self, fitted: Fitted) -> Self:
        """Give a copy of this estimator that holds a trained map."""
        som: Self = clone(self)
        som.fitted_ = fitted
        return som

    @property
    def codebook_(self) -> Codebook:
        """The lattice, the prototypes, the metric and the scaling together."""
        return self.state().codebook

    @property
    def prototypes_(self) -> Floats:
        """The prototypes in the data's units: ``(n_nodes, n_features)``. Levels read as shares."""
        return self.codebook_.prototypes

    @property
    def prototype_names_(self) -> list[str]:
        """A name for each column of `prototypes_`; a level reads ``column=level``."""
        return list(self.codebook_.encoding.columns.feature_names)

    @property
    def lattice_(self) -> Lattice:
        """The nodes: ``.shape``, ``.n_nodes``, ``.positions`` and ``.edges``."""
        return self.codebook_.lattice

    @property
    def history_(self) -> pd.DataFrame:
        """The schedules and errors at about 25 steps, on a fixed sample of at most 2,000 rows."""
        return pd.DataFrame(list(self.state().history), columns=list(Record._fields))

    @property
    def steering_(self) -> list[Entry]:
        """The steering log, as JSON data that ``steering=`` takes."""
        return deepcopy(list(self.state().plan.log))

    @property
    def random_state_(self) -> int:
        """The seed that was used."""
        return self.state().seed

    @property
    def n_steps_(self) -> int:
        """The number of steps done: rows online, epochs in batch."""
        return self.state().step

    @property
    def n_empty_rows_(self) -> int:
        """How many rows training left out for having no value."""
        return self.state().n_empty_rows

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the training data."""
        return self.codebook_.encoding.columns.n_inputs

    @property
    def feature_names_in_(self) -> Array:
        """The training data's column names, if it was a frame."""
        if self.state().input_names is None:
            raise AttributeError("The map was trained on data without column names.")
        return np.array(self.state().input_names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return "fitted_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        # An interrupted fit holds the user's rows, which a pickle must not carry off.
        return {
            key: value for key, value in super().__getstate__().items() if key != "_interrupted"
        }

    def _rows(self, X: Any) -> Rows:
        return self.codebook_.encoding.read(as_table(X))

    def _train(
        self, loop: Loop, input_names: tuple[str, ...] | None, earlier_hits: Floats | None = None
    ) -> Self:
        try:
            train_to_end(loop, progress=self.progress)
            self.fitted_: Fitted = Fitted.of(loop, input_names, earlier_hits)
        except KeyboardInterrupt as interrupt:
            self._interrupted: tuple[Any, ...] = loop, input_names, earlier_hits
            kept = " Until then it holds the map that it had before." * self.__sklearn_is_fitted__()
            interrupt.add_note(
                f"The fit stopped at step {loop.step:,} of {loop.n_steps:,}. "
                f"The estimator's resume() completes it.{kept}"
            )
            raise
        self.__dict__.pop("_interrupted", None)
        return self


def _weighted(X: Any, sample_weight: Any) -> tuple[Table, Floats | None]:
    table = as_table(X)
    return table, check_row_weights(sample_weight, table)
