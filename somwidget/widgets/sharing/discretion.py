"""A scene with nothing in it that names a row, for a page that others will read."""

from dataclasses import dataclass, replace
from functools import cached_property

from somwidget.data.labels import Kind
from somwidget.data.screening import unsuitable
from somwidget.scene.look import Layer
from somwidget.scene.scene import Scene
from somwidget.scene.subject import Variable


@dataclass(frozen=True, eq=False)
class _Anonymous(Scene):
    """Tooltips and profiles go by `planes`, so a feature that is not among them shows nowhere."""

    hidden: frozenset[str] = frozenset()

    @cached_property
    def planes(self) -> list[str]:
        return [name for name in super().planes if name not in self.hidden]


class Discretion:
    """Finds what names the rows in one scene, and takes it out of any scene of the same map.

    With ``labels``, the column that was chosen to name them stays.

    Attributes
    ----------
    withheld
        The scene's layers that cannot be shown.
    """

    def __init__(self, scene: Scene, *, labels: bool) -> None:
        self._scene, self._labels = scene, labels
        columns = scene.frame.codebook.encoding.columns
        colored = {layer.name for layer in scene.layers if layer.kind == "color"}
        self._colors = {name for name in colored | {scene.look.color} if self._names_rows(name)}
        # A trained category has a feature named after each of its levels.
        naming = {
            place
            for place, column in enumerate(columns.items)
            if (column.levels is not None or column.name == scene.look.label)
            and self._names_rows(column.name)
        }
        self._features = frozenset(
            name for name, feature in scene.features.items() if columns.owners[feature] in naming
        )
        self.withheld = [layer for layer in scene.layers if self._withholds(layer)]

    def applied(self, scene: Scene) -> Scene:
        """Give a scene whose tooltips, and whose layers but for `withheld`, name no row."""
        color = None if scene.look.color in self._colors else self._scene.look.color
        look = replace(
            scene.look, label=self._scene.look.label if self._labels else None, color=color
        )
        return _Anonymous(scene.frame, look, scene.clusters, scene.extras, self._features)

    def _withholds(self, layer: Layer) -> bool:
        if layer.kind == "profiles":
            return len(self._features) == len(self._scene.features)
        names = {"color": self._colors, "plane": self._features}.get(layer.kind, ())
        return (layer.kind == "labels" and not self._labels) or layer.name in names

    def _names_rows(self, name: str | None) -> bool:
        subject = self._scene.frame.subject
        if name is None or subject is None or name not in subject.variables:
            return False
        if name == self._scene.look.label:
            return not self._labels
        return _is_identifying(subject.variables[name])


def _is_identifying(variable: Variable) -> bool:
    if variable.kind == Kind.NUMBER:
        return not variable.is_grouping and variable.position in unsuitable(variable.table)
    # A column's type may call it a category although most of its levels are one row's each.
    labels = variable.labels
    return variable.kind != Kind.CATEGORY or len(labels.levels) > int((labels.codes >= 0).sum()) / 2
