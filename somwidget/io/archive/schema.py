"""Version 1 of ``manifest.json``, as docs/files.md describes it.

Files of this version must load for good. A change in what a field means needs a new version.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from somwidget.data.columns import MOST_LEVELS

FORMAT = "somwidget"
VERSION = 1

MOST_STAGES = 10_000
# Laying a log over the stages takes time that grows with the square of its length.
MOST_LOG_ENTRIES = 20_000
MOST_STEPS = 1 << 48

type Count = Annotated[int, Meta(ge=0, le=MOST_STEPS)]


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """A JSON object with just the fields that are listed."""


class Function(Part, frozen=True):
    """A callable, which the file does not hold: the keyword that `load` takes it by."""

    keyword: str
    name: str


class Lattice(Part, frozen=True):
    """The nodes. The shape is their rows and columns, or on a sphere just their number."""

    # Not a union of a pair and a Count, on which msgspec 0.23 corrupts memory.
    shape: Annotated[list[Count], Meta(min_length=1, max_length=2)]
    grid: str
    topology: str
    neighbors: int


class Column(Part, frozen=True):
    """A trained column, with its position in the training data."""

    name: str
    position: Count
    levels: Annotated[tuple[str, ...], Meta(min_length=1, max_length=MOST_LEVELS)] | None


class Inputs(Part, frozen=True):
    """The training data's columns, and those of them that the map was trained on."""

    count: Count
    names: tuple[str, ...] | None
    trained: Annotated[list[Column], Meta(min_length=1)]


class Course(Part, frozen=True):
    """The learning rate or the radius through one stage."""

    start: float
    end: float
    decay: str | Function


class Stage(Part, frozen=True):
    """A phase with every default filled in. Batch training has no learning rate."""

    steps: Count
    learning_rate: Course | None
    radius: Course


class Training(Part, frozen=True):
    """What was planned, and how far it has come."""

    seed: Annotated[int, Meta(ge=0)]
    step: Count
    empty_rows: Count
    stages: Annotated[list[Stage], Meta(min_length=1, max_length=MOST_STAGES)]
    steering: Annotated[list[dict[str, int | float | str]], Meta(max_length=MOST_LOG_ENTRIES)]


class Map(Part, frozen=True):
    """All of a trained map but its arrays."""

    lattice: Lattice
    metric: str | Function
    inputs: Inputs
    unit: Annotated[float, Meta(gt=0, le=1e300)]
    training: Training


class Data(Part, frozen=True):
    """What tells whether a run has been given the same data again."""

    rows: Count
    rows_sha256: str
    weights_sha256: str | None


class Classes(Part, frozen=True):
    """A classifier's labels, and the NumPy type that holds them."""

    dtype: Annotated[str, Meta(pattern=r"\A(str|object|bool|u?int(8|16|32|64)|float(16|32|64))\Z")]
    labels: list[str | bool | int | float]


class Manifest(Part, frozen=True):
    """The whole document. Only a run has ``data``, and only a classifier has ``classes``."""

    format: str
    version: int
    written_by: str
    kind: Literal["map", "run", "classifier", "regressor"]
    parameters: dict[str, Any]
    map: Map
    data: Data | None
    classes: Classes | None
    #: Listed, because the ZIP directory has no checksum and some arrays are optional.
    arrays: list[str]
