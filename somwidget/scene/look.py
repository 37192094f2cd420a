"""The user's choices of what the maps show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from somwidget import checks
from somwidget.scene.colors import Scale

#: The layers that are not a column's, with their titles.
TITLES = {
    "umatrix": "U-matrix",
    "expanded": "Expanded U-matrix",
    "hits": "Hits",
    "error": "Error by node",
    "tears": "Topographic errors",
    "profiles": "Profiles",
    "pictures": "Pictures",
    "labels": "Row labels",
    "clusters": "Clusters",
    "trajectory": "Trajectory",
    "new": "New rows",
    "linked": "Selected elsewhere",
    "unstable": "Rows that change sides",
}

PLANE_SCALES = ("data", "map", "rank")


class Layer(NamedTuple):
    """A kind in `TITLES`; or "plane" with a feature's name; or "color" with a column's."""

    kind: str
    name: str = ""


@dataclass(frozen=True)
class Look:
    """What the maps show.

    Attributes
    ----------
    layers : tuple of str
        The panels before the planes: any of "umatrix", "expanded", "hits", "error", "tears",
        "profiles", "pictures", "labels" and "clusters".
    color : str, optional
        A column to color a panel by, whether it was trained on or not.
    pies : bool
        Whether a node shows the shares of ``color``'s levels, or only the commonest.
    label : str, optional
        The column that names the rows. By default the index does.
    planes : bool
        Whether there is a plane for each trained column.
    plane_scale : {"data", "map", "rank"}
        A plane's colors span the column's ordinary range, which holds still during training, or
        the prototypes' range, or their ranks.
    search : str
        Only planes whose name holds this text are shown.
    plane_order : tuple of int, optional
        The features' positions in the order in which to show them.
    image_shape : (height, width), optional
        How a row makes a picture. By default it is a square.
    enlarged : Layer, optional
        The one panel to show.
    only : tuple of Layer, optional
        The exact panels, in place of those that the other fields make.
    scales : dict
        Color scales by `Layer`, in place of the panels' own, so that several maps can share them.
    """

    layers: tuple[str, ...] = ("umatrix", "hits")
    color: str | None = None
    pies: bool = True
    label: str | None = None
    planes: bool = True
    plane_scale: str = "data"
    search: str = ""
    plane_order: tuple[int, ...] | None = None
    image_shape: tuple[int, int] | None = None
    enlarged: Layer | None = None
    only: tuple[Layer, ...] | None = None
    scales: Mapping[Layer, Scale] = field(default_factory=dict)

    def __post_init__(self) -> None:
        layers: Any = [self.layers] if isinstance(self.layers, str) else self.layers
        checked = tuple(checks.choice("Each of layers", layer, TITLES) for layer in layers)
        object.__setattr__(self, "layers", checked)
        checks.choice("plane_scale", self.plane_scale, PLANE_SCALES)
        checks.flag("pies", self.pies)
        checks.flag("planes", self.planes)
        if not isinstance(self.search, str):
            raise TypeError(f'search must be text, or "" for every plane; got {self.search!r}.')
        if self.image_shape is not None:
            if not isinstance(self.image_shape, Sequence) or len(self.image_shape) != 2:
                raise ValueError(f"image_shape must be (height, width); got {self.image_shape!r}.")
            sides = tuple(
                checks.integer("Each side of image_shape", s, 1) for s in self.image_shape
            )
            object.__setattr__(self, "image_shape", sides)
