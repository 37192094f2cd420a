"""Taking in a map that MiniSom trained. MiniSom itself is not imported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from somwidget.arrays import Floats, Ints
from somwidget.estimators.som import SOM

# MiniSom's "chebyshev" is not among these: it takes the largest signed difference.
_METRICS = {f"_{name}_distance": name for name in ("euclidean", "manhattan", "cosine")}
_NEIGHBORHOODS = {"_bubble": "bubble", "_triangle": "triangle"}


def from_minisom(minisom: Any, names: Sequence[str] | None = None, **parameters: Any) -> SOM:
    """Make a `SOM` with a trained MiniSom's prototypes, neighbors and winners.

    Give it data as MiniSom saw it, scaled in the same way. `minisom_nodes` tells which node
    each neuron became.

    Parameters
    ----------
    minisom : minisom.MiniSom
    names : list of str, optional
        The columns' names. With them, later frames are matched by name.
    **parameters
        Other parameters of `SOM`.
    """
    nodes = minisom_nodes(minisom)
    weights = np.asarray(minisom.get_weights())
    prototypes = np.empty((nodes.size, weights.shape[2]))
    prototypes[nodes] = weights
    if names is not None and len(names) != weights.shape[2]:
        raise ValueError(f"names has {len(names)} names for {weights.shape[2]} columns.")
    # MiniSom has no public way to tell its distance.
    distance = minisom._activation_distance
    own = getattr(distance, "__self__", None) is minisom
    is_hex = minisom.topology == "hexagonal"
    settings = {
        "grid": "hex" if is_hex else "rect",
        "metric": (own and _METRICS.get(distance.__name__)) or MiniSomDistance(distance),
        "neighborhood": _NEIGHBORHOODS.get(minisom.neighborhood.__name__, "gaussian"),
    }
    return SOM.from_prototypes(
        prototypes if names is None else pd.DataFrame(prototypes, columns=list(names)),
        nodes.T.shape if is_hex else nodes.shape,
        **settings | parameters,
    )


def minisom_nodes(minisom: Any) -> Ints:
    """Give the node of each neuron, so that ``minisom_nodes(m)[m.winner(x)]`` is the node of x.

    On a rectangular map, neuron (i, j) is in row i and column j. On a hexagonal one it is in
    column i, and j counts rows from the last, as in MiniSom's pictures.
    """
    if not all(hasattr(minisom, name) for name in ("get_weights", "topology")):
        raise TypeError(f"Expected a MiniSom; got {type(minisom).__name__}.")
    x, y = minisom.get_weights().shape[:2]
    if minisom.topology != "hexagonal":
        return np.arange(x * y).reshape(x, y)
    # MiniSom shifts every other line of equal j to the left, beginning with the last. Counted
    # from there, the odd lines lie to the right, as ours do, whether y is odd or even.
    return np.arange(x * y).reshape(y, x)[::-1].T


@dataclass(frozen=True)
class MiniSomDistance:
    """A metric that calls a MiniSom's distance, which expects prototypes as a grid."""

    distance: Callable[[Floats, Floats], Floats]

    def __call__(self, row: Floats, prototypes: Floats) -> Floats:
        """Give the row's distance from each prototype."""
        return np.ravel(self.distance(row, prototypes[None]))
