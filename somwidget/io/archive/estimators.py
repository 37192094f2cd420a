"""Saving and loading maps, supervised estimators and runs."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from somwidget.arrays import Array
from somwidget.estimators.run import Run
from somwidget.estimators.som import SOM
from somwidget.estimators.supervised import SOMClassifier, SOMRegressor
from somwidget.io import files
from somwidget.io.archive import container, runs, schema
from somwidget.io.archive.maps import floats, pack_map, unpack_map
from somwidget.io.archive.values import Packer, Unpacker


def save(som_or_run: SOM | SOMClassifier | SOMRegressor | Run, path: files.FilePath) -> None:
    """Write a trained map, or a run in progress, to one file.

    The file holds arrays and JSON: no code, and no copy of the data. If writing fails, any
    earlier file of that name is left as it was.

    Parameters
    ----------
    som_or_run : SOM, SOMClassifier, SOMRegressor or Run
    path : str or path
        Used as it is; ``.som`` is the usual ending.
    """
    given = som_or_run
    if not isinstance(given, SOM | SOMClassifier | SOMRegressor | Run):
        raise TypeError(
            "save takes a SOM, a SOMClassifier, a SOMRegressor or a Run, and then the path; "
            f"got {type(given).__name__} first."
        )
    estimator = given.snapshot() if isinstance(given, Run) else given
    check_is_fitted(estimator)
    som = estimator if isinstance(estimator, SOM) else estimator.som_
    saved_map, arrays = pack_map(som.state(), estimator.phases)
    kind: Any = "map"
    data = classes = None
    if isinstance(given, Run):
        kind, data = "run", runs.fingerprint(given.loop.data)
    elif isinstance(given, SOMClassifier):
        kind, classes = "classifier", _pack_classes(given.classes_)
        arrays |= {"node_targets": given.node_probabilities_, "mean_target": given.class_prior_}
    elif isinstance(given, SOMRegressor):
        kind = "regressor"
        arrays |= {"node_targets": given.node_values_, "mean_target": given.target_mean_}
    packer = Packer(som.random_state_)
    parameters = {name: packer.pack(v, name) for name, v in estimator.get_params(False).items()}
    arrays |= packer.arrays
    manifest = schema.Manifest(
        format=schema.FORMAT,
        version=schema.VERSION,
        written_by=version("somwidget"),
        kind=kind,
        parameters=parameters,
        map=saved_map,
        data=data,
        classes=classes,
        arrays=list(arrays),
    )
    with files.naming(path), files.replacing(path) as file:
        container.write(file, manifest, arrays)


def load(
    path: files.FilePath,
    X: Any = None,
    sample_weight: Any = None,
    **callables: Callable[..., Any],
) -> Any:
    """Read what `save` wrote. No code from the file is ever run.

    Parameters
    ----------
    path : str or path
    X, sample_weight : optional
        For a run only: the data that it had. Other data is refused.
    **callables
        The map's own functions again, each by its parameter's name, as in ``metric=mine``.
        The error for a missing one gives its keyword.

    Returns
    -------
    SOM, SOMClassifier, SOMRegressor or Run
        Whichever was saved.
    """
    for keyword, function in callables.items():
        if not callable(function):
            raise TypeError(f"load takes only callables by keyword; got {keyword}={function!r}.")
    with files.naming(path):
        manifest, arrays = container.read(files.readable(path))
        source = Unpacker(arrays, callables)
        try:
            estimator = _estimator(manifest, source)
        except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
            raise container.DamagedError(error) from error
        source.check_functions()
        if manifest.data is not None:
            return runs.resumed(estimator, manifest.data, X, sample_weight)
        if X is not None or sample_weight is not None:
            raise ValueError(
                f"It holds a {manifest.kind}, which needs no data. Use sw.load(path) alone."
            )
    return estimator


def _estimator(manifest: schema.Manifest, source: Unpacker) -> Any:
    kind, classes = manifest.kind, manifest.classes
    if (kind == "run", kind == "classifier") != (manifest.data is not None, classes is not None):
        raise ValueError(f"its parts are not those of a {kind}")
    parameters = {name: source.unpack(value) for name, value in manifest.parameters.items()}
    som = SOM(**{name: value for name, value in parameters.items() if name != "target_weight"})
    som.fitted_ = unpack_map(manifest.map, source)
    if kind in ("map", "run"):
        return som
    arrays = source.arrays
    shape = np.shape(arrays.get("mean_target", 0))[:1] if not classes else (len(classes.labels),)
    by_node = floats(arrays, "node_targets", (som.lattice_.n_nodes, *shape))
    overall = floats(arrays, "mean_target", shape)
    if classes:
        classifier = SOMClassifier(**parameters)
        classifier.som_, classifier.classes_ = som, _unpack_classes(classes)
        classifier.node_probabilities_, classifier.class_prior_ = by_node, overall
        return classifier
    regressor = SOMRegressor(**parameters)
    regressor.som_, regressor.node_values_, regressor.target_mean_ = som, by_node, overall
    return regressor


def _pack_classes(classes: Array) -> schema.Classes:
    if classes.dtype.kind not in "UObiuf":
        raise TypeError(f"A file keeps classes that are text or numbers, not {classes.dtype}.")
    labels = [label.item() if isinstance(label, np.generic) else label for label in classes]
    return schema.Classes("str" if classes.dtype.kind == "U" else classes.dtype.name, labels)


def _unpack_classes(classes: schema.Classes) -> Array:
    # An array of text pads every label to the longest.
    longest = max(len(str(label)) for label in classes.labels)
    if classes.dtype == "str" and longest * len(classes.labels) > container.MOST_MANIFEST_BYTES:
        raise ValueError("the classes' names are too long")
    return np.array(classes.labels, dtype=classes.dtype)
