"""Maps whose nodes predict a class or a number."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from somwidget import checks
from somwidget.arrays import Array, Bools, Floats, Ints, blocks
from somwidget.codebook import Codebook
from somwidget.data.rows import Rows
from somwidget.data.table import Table, as_table
from somwidget.estimators.fusion import train_fused
from somwidget.estimators.parameters import Parameters
from somwidget.estimators.run import Run
from somwidget.estimators.som import SOM


@dataclass(eq=False, repr=False, kw_only=True)
class Supervised(Parameters):
    """What the classifier and the regressor share: a map, and the mean target of each node."""

    target_weight: float = 0.0

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the training data."""
        return self._map().n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        """The training data's column names, if it was a frame."""
        return self._map().feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _map(self) -> SOM:
        check_is_fitted(self)
        som: SOM = self.som_
        return som

    def _check_target(self, y: Any, table: Table) -> None:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        # As objects, a NaN among strings does not turn into the text "nan".
        cells = np.atleast_1d(np.asarray(y, dtype=object))
        if len(cells) != table.n_rows:
            raise ValueError(
                f"y has {len(cells)} rows, but X has {table.n_rows}. Give one target for each row."
            )
        for row, *_ in np.argwhere(pd.isna(cells))[:1]:
            raise ValueError(
                f"y is missing (NaN) in {table.row_name(int(row))}. "
                "Leave out the rows that have no target."
            )

    def _train(self, table: Table, targets: Rows, sample_weight: Any) -> Run:
        parameters = self.get_params(deep=False)
        weight = checks.number("target_weight", parameters.pop("target_weight"), high=1000)
        run = Run(SOM(**parameters), table, sample_weight)
        if weight:
            run.loop = train_fused(run.loop, targets, weight, progress=self.progress)
        return run

    def _look_up(self, X: Any, by_node: Floats, overall: Floats) -> Floats:
        nodes = self._map().predict(X)
        found = by_node[nodes]
        found[nodes < 0] = overall
        return found


class SOMClassifier(ClassifierMixin, Supervised):  # type: ignore[misc]
    """A map whose nodes are labeled by the training rows that they win.

    Parameters
    ----------
    target_weight : float, default 0
        How much the classes shape the map: with 0 not at all, and with 1 as much as all the
        columns of ``X`` together. Prediction uses ``X`` alone.
    shape, **parameters
        Every parameter of `SOM`.

    Attributes
    ----------
    som_ : SOM
        The trained map, over the columns of ``X``.
    classes_ : array of shape (n_classes,)
    node_probabilities_ : array of shape (n_nodes, n_classes)
        Each class's share of a node's rows. A node with no rows has the shares of the nearest
        prototype that has some.
    class_prior_ : array of shape (n_classes,)
        Each class's share of all rows, which is what a row with no value gets.

    Examples
    --------
    >>> import somwidget as sw
    >>> X = sw.datasets.iris()
    >>> y = X.pop("species")
    >>> sw.SOMClassifier(random_state=0).fit(X, y).predict(X[:2]).tolist()
    ['setosa', 'setosa']
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train the map and label its nodes. ``X`` and ``sample_weight`` are as in `SOM.fit`."""
        table = as_table(X)
        self._check_target(y, table)
        y = column_or_1d(y, warn=True)
        if y.dtype.kind == "f":
            check_array(y, ensure_2d=False, input_name="y")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        each = np.arange(len(classes))
        targets = Rows(lambda index: 1.0 * (codes[index, None] == each), len(y), len(classes))
        run = self._train(table, targets, sample_weight)
        self.som_, self.node_probabilities_, self.class_prior_ = _labeled(run, targets)
        self.classes_: Array = classes
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Give the class shares of each row's node: ``(n_rows, n_classes)``."""
        check_is_fitted(self)
        return self._look_up(X, self.node_probabilities_, self.class_prior_)

    def predict(self, X: Any) -> Array:
        """Give the label of each row's node. A tie goes to the first of the classes."""
        winners = self.predict_proba(X).argmax(axis=1)
        labels: Array = self.classes_[winners]
        return labels

    @property
    def node_labels_(self) -> Array:
        """Each node's commonest class."""
        check_is_fitted(self)
        labels: Array = self.classes_[self.node_probabilities_.argmax(axis=1)]
        return labels


class SOMRegressor(RegressorMixin, Supervised):  # type: ignore[misc]
    """A map whose nodes predict the mean target of the training rows that they win.

    It takes the parameters of `SOMClassifier`: those of `SOM`, and ``target_weight``, to which
    the target's units make no difference. The trained map is ``som_``.

    Attributes
    ----------
    node_values_ : array of shape (n_nodes,) or (n_nodes, n_targets)
        A node with no rows has the value of the nearest prototype that has some.
    target_mean_ : array of shape () or (n_targets,)
        The mean of all rows, which is what a row with no value gets.

    Examples
    --------
    >>> import somwidget as sw
    >>> X = sw.datasets.iris().drop(columns="species")
    >>> y = X.pop(X.columns[-1])
    >>> sw.SOMRegressor(random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train the map and give its nodes their values. ``y`` may have several columns."""
        table = as_table(X)
        self._check_target(y, table)
        y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        values = np.ascontiguousarray(y.reshape(len(y), -1))
        # Each of several targets is to have the same say, whatever its units.
        spread = values.std(axis=0)
        standardized = Rows.of(values / np.where(spread > 0, spread, 1))
        run = self._train(table, standardized, sample_weight)
        self.som_, by_node, overall = _labeled(run, Rows.of(values))
        self.node_values_: Floats = by_node.reshape(-1, *y.shape[1:])
        self.target_mean_: Floats = overall.reshape(y.shape[1:])
        return self

    def predict(self, X: Any) -> Floats:
        """Give the value of each row's node."""
        check_is_fitted(self)
        return self._look_up(X, self.node_values_, self.target_mean_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _labeled(run: Run, targets: Rows) -> tuple[SOM, Floats, Floats]:
    """Finish a run. Give its map, each node's mean target, and the mean target of all rows."""
    som, data = run.finish(), run.loop.data
    nodes, n_nodes = som.codebook_.match(data.rows).best, som.lattice_.n_nodes
    weights = np.ones(len(data)) if data.weights is None else data.weights
    targets, sums = targets.subset(data.sources), np.zeros((n_nodes, targets.n_features))
    for block in targets.blocks():
        np.add.at(sums, nodes[block], targets.read(block) * weights[block, None])
    mass = np.bincount(nodes, weights, n_nodes)
    donors = _nearest(som.codebook_, mass > 0)
    return som, sums[donors] / mass[donors, None], sums.sum(axis=0) / mass.sum()


def _nearest(codebook: Codebook, labeled: Bools) -> Ints:
    """Give each labeled node itself, and each other one the labeled node nearest in data space."""
    donors, empty = np.arange(len(labeled)), np.flatnonzero(~labeled)
    for block in blocks(len(empty), len(labeled)):
        distances = codebook.distances(Rows.of(codebook.vectors[empty[block]]))
        donors[empty[block]] = np.where(labeled, distances, np.inf).argmin(axis=1)
    return donors
