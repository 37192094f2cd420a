"""An estimator's parameters as JSON, with their arrays and callables set aside."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from somwidget.arrays import Array
from somwidget.io.archive import schema
from somwidget.training.phases import Phase

# Columns are matched by the text of their names, so text can stand for any object among these.
_NAMING_COLUMNS = ("columns", "log_columns", "column_weights")
_PHASE_FIELDS = ("epochs", "learning_rate", "radius", "learning_rate_decay", "radius_decay")
_MOST_BITS = 1000
_ARRAY_TYPES = {"f": np.float64, "i": np.int64, "u": np.int64, "b": np.bool_}


def phase_keyword(place: int, name: str) -> str:
    """Give the keyword that `load` takes a phase's callable by."""
    return f"phase_{place}_{name}"


def described(keyword: str, function: object) -> schema.Function:
    """Describe a callable. Its ``repr`` is not used, as that may show data that it holds."""
    return schema.Function(keyword, getattr(function, "__name__", type(function).__name__))


@dataclass
class Packer:
    """Turns values into JSON. It gathers in ``arrays`` those that are stored beside it."""

    seed: int
    arrays: dict[str, Array] = field(default_factory=dict)

    def pack(self, value: Any, name: str) -> Any:
        """Give a value of the parameter ``name``, or a part of one, as JSON data."""
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, Integral):
            return int(value)
        if isinstance(value, Real):
            return float(value) if math.isfinite(value) else {"float": str(float(value))}
        if isinstance(value, np.random.Generator | np.random.RandomState):
            # The generator has moved on since. The seed that it gave is what repeats the map.
            return self.seed
        if callable(value):
            return {"function": {"keyword": name, "name": described(name, value).name}}
        if isinstance(value, Mapping | pd.Series):
            tag = "dict" if isinstance(value, Mapping) else "series"
            return {tag: [self._each(pair, name) for pair in value.items()]}
        if hasattr(value, "__array__"):
            return self._array(np.asarray(value), name)
        if isinstance(value, Collection):
            items = self._each(value, name)
            return {"tuple": items} if isinstance(value, tuple) else items
        if name in _NAMING_COLUMNS and not np.iterable(value):
            return str(value)
        raise TypeError(
            f"The parameter {name} holds a {type(value).__name__}, which a file cannot keep. "
            f"Replace it with plain numbers, text or lists by set_params({name}=...)."
        )

    def _each(self, values: Collection[Any], name: str) -> list[Any]:
        return [
            self._phase(place, value) if isinstance(value, Phase) else self.pack(value, name)
            for place, value in enumerate(values)
        ]

    def _phase(self, place: int, phase: Phase) -> Any:
        fields = {f: self.pack(getattr(phase, f), phase_keyword(place, f)) for f in _PHASE_FIELDS}
        return {"phase": fields}

    def _array(self, array: Array, name: str) -> Any:
        if array.dtype.kind not in _ARRAY_TYPES or not array.size:
            return self.pack(array.tolist(), name)
        member = f"parameter_{len(self.arrays)}"
        self.arrays[member] = array.astype(_ARRAY_TYPES[array.dtype.kind])
        return {"array": member}


@dataclass
class Unpacker:
    """Turns JSON back into values. It gathers in ``wanted`` the callables that the file names."""

    arrays: dict[str, Array]
    given: Mapping[str, Callable[..., Any]]
    wanted: dict[str, str] = field(default_factory=dict)

    def function(self, saved: str | schema.Function) -> Any:
        """Give a name as it is, and for a callable the one that the user gave."""
        if isinstance(saved, str):
            return saved
        self.wanted[saved.keyword] = saved.name
        # A stand-in lets reading go on, so that one error can list every callable that is missing.
        return self.given.get(saved.keyword, _stand_in)

    def unpack(self, saved: Any) -> Any:
        """Give the value that `Packer.pack` was given."""
        match saved:
            case list():
                return [self.unpack(item) for item in saved]
            case {"tuple": list(items)}:
                return tuple(self.unpack(items))
            case {"dict": list(pairs)}:
                return dict(self.unpack(pairs))
            case {"series": list(pairs)}:
                pairs = self.unpack(pairs)
                return pd.Series([value for _, value in pairs], [key for key, _ in pairs])
            case {"array": str(member)} if member in self.arrays:
                return self.arrays[member]
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
            case {"phase": dict(fields)}:
                return Phase(**{name: self.unpack(value) for name, value in fields.items()})
            case {"function": {"keyword": str(keyword), "name": str(name)}}:
                return self.function(schema.Function(keyword, name))
            case int() if saved.bit_length() > _MOST_BITS:
                raise ValueError("a parameter is too large a number")
            case dict():
                raise ValueError(f"a parameter has the unknown form {list(saved)}")
        return saved

    def check_functions(self) -> None:
        """Refuse a callable that is missing, and one that the file has no use for."""
        for keyword in sorted(self.given.keys() - self.wanted.keys()):
            uses = ", ".join(self.wanted) or "none"
            raise TypeError(f"The saved map takes no {keyword}=. The callables it uses: {uses}.")
        if missing := [f"{k}={name}" for k, name in self.wanted.items() if k not in self.given]:
            raise ValueError(
                "The map uses callables, and a file holds no code. Give the same ones again: "
                f"sw.load(path, {', '.join(missing)})."
            )


def _stand_in(progress: float) -> float:
    return progress
