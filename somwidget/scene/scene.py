"""Everything that decides what the maps look like at one moment."""

import difflib
import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from somwidget.analysis.clusters import Clusters
from somwidget.arrays import Floats, Ints
from somwidget.data.labels import Kind
from somwidget.scene.frame import Frame
from somwidget.scene.look import TITLES, Layer, Look
from somwidget.scene.subject import Variable
from somwidget.training.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Extras:
    """Rows that get a panel of their own.

    Attributes
    ----------
    new
        Rows that the map was not trained on.
    trajectory, unstable
        Rows in the order of a journey, and rows that change clusters from seed to seed.
    linked
        The rows that are selected on another map.
    """

    new: Dataset | None = None
    trajectory: Dataset | None = None
    unstable: Dataset | None = None
    linked: Dataset | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """A frame, as the user wants to see it."""

    frame: Frame
    look: Look = field(default_factory=Look)
    clusters: Clusters | None = None
    extras: Extras = field(default_factory=Extras)

    @cached_property
    def features(self) -> dict[str, int]:
        """Each trained feature's position, by its name."""
        names = self.frame.codebook.encoding.columns.feature_names
        return {name: feature for feature, name in enumerate(names)}

    @cached_property
    def layers(self) -> list[Layer]:
        """The panels of the wall, in order."""
        look = self.look
        extras = [kind for kind, rows in vars(self.extras).items() if rows]
        kinds = dict.fromkeys([*look.layers, *extras])
        layers = [Layer(kind) for kind in kinds if self.obstacle(kind) is None]
        if look.color is not None:
            layers.append(Layer("color", look.color))
        if look.planes:
            wanted = look.search.strip().casefold()
            layers += [Layer("plane", name) for name in self.planes if wanted in name.casefold()]
        if look.only is not None:
            layers = [layer for layer in look.only if self.obstacle(layer.kind) is None]
        return [look.enlarged] if look.enlarged and look.enlarged in layers else layers

    @cached_property
    def planes(self) -> list[str]:
        """The features' names in the order of the planes."""
        names, order = list(self.features), self.look.plane_order
        return [names[place] for place in order] if order and len(order) == len(names) else names

    @property
    def image_shape(self) -> tuple[int, int] | None:
        """The height and width of a prototype as a picture, if it makes one."""
        side = math.isqrt(len(self.features))
        shape = self.look.image_shape or (side, side)
        return shape if math.prod(shape) == len(self.features) else None

    @cached_property
    def borders(self) -> Floats:
        """The segments between clusters."""
        if self.clusters is None:
            return np.empty((0, 2, 2))
        return self.frame.page.borders(self.clusters.labels)

    def obstacle(self, kind: str) -> str | None:
        """Tell why a layer cannot be drawn, if it cannot."""
        if kind == "pictures" and self.image_shape is None:
            return f"needs an image_shape that holds {len(self.features)} values"
        if kind == "clusters" and self.clusters is None:
            return "needs clusters"
        if not vars(self.extras).get(kind, True):
            return "has no rows to show"
        if kind in ("hits", "error", "tears", "labels") and self.frame.subject is None:
            return "needs the data, as X"
        return None

    def layer(self, name: str | tuple[str, str]) -> Layer:
        """Find a layer by its kind, a trained column's name, or any other column's name.

        ``("plane", name)`` and ``("color", name)`` settle which is meant.
        """
        columns = self.frame.subject.variables if self.frame.subject else {}
        known = {
            **{column: Layer("color", column) for column in columns},
            **{feature: Layer("plane", feature) for feature in self.features},
            **{kind: Layer(kind) for kind in TITLES},
        }
        if isinstance(name, tuple):
            layer = Layer(*name)
            names = {"plane": [*self.features], "color": [*columns]}.get(layer.kind, [])
            if layer.name in names or (layer.kind in TITLES and not layer.name):
                return layer
        elif str(name) in known:
            return known[str(name)]
        near = difflib.get_close_matches(str(name), list(known), n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"Name a column, or one of {[*TITLES]}."
        raise ValueError(f"There is no layer {name!r}. {hint}")

    def source(self, feature: int) -> Variable | None:
        """Give the subject's column of numbers that a feature comes from, if there is one."""
        columns, subject = self.frame.codebook.encoding.columns, self.frame.subject
        if subject is None or self.is_share(feature):
            return None
        variable = subject.variables[subject.table.names[self._positions[columns.owners[feature]]]]
        return variable if variable.kind == Kind.NUMBER else None

    def is_share(self, feature: int) -> bool:
        """Tell whether a feature is a level of a category."""
        columns = self.frame.codebook.encoding.columns
        return columns.items[columns.owners[feature]].levels is not None

    def nodes_of(self, rows: Dataset) -> Ints:
        """Give the best nodes of other rows than the frame's."""
        return self.frame.codebook.match(rows.rows).best

    @cached_property
    def _positions(self) -> list[int]:
        return self.frame.codebook.encoding.columns.positions_in(self.frame.table_subject.table)
