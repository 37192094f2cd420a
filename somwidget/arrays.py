"""Names for the array types that pass between layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Array = NDArray[Any]


def read_only(array: Array) -> Array:
    """Lock an array that is shared, so that a stray write raises."""
    array.flags.writeable = False
    return array


def as_floats(array: Array) -> Floats:
    """Give a read-only, C-contiguous view in float32 or else float64, copying only if need be."""
    dtype = np.float32 if array.dtype == np.float32 else np.float64
    return read_only(np.require(array, dtype, ["C", "A", "E"]).view())


def blocks(length: int, width: int, cells: int = 1 << 19) -> list[slice]:
    """Cut ``length`` rows of ``width`` cells into slices of about ``cells`` cells."""
    size = max(1, cells // max(1, width))
    return [slice(first, min(first + size, length)) for first in range(0, length, size)]
