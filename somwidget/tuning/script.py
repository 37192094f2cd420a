"""A run as Python source that repeats it."""

import dataclasses
import json
import keyword
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from somwidget.estimators.som import SOM
from somwidget.training.phases import Phase
from somwidget.training.steering import SETTINGS, Entry
from somwidget.tuning.timeline import Timeline

_WIDTH = 72


def changed_parameters(som: SOM) -> dict[str, Any]:
    """Give the parameters that differ from their defaults, in the order of the signature."""
    values = {
        field.name: (getattr(som, field.name), field.default) for field in dataclasses.fields(som)
    }
    return {
        name: value
        for name, (value, default) in values.items()
        if not (type(value) is type(default) and value == default)
    }


def script(timeline: Timeline, *, snapshot: bool = False) -> str:
    """Write source that leaves the present branch's map in ``som``, given the data as ``X``.

    It trains to the end, or with ``snapshot`` to the cursor.
    """
    branch, run = timeline.branch, timeline.run
    needed: list[str] = []
    data = "X"
    if timeline.sample_weight is not None:
        data += ", sample_weight=weights"
        needed.append("the rows' weights, as weights")
    stop = run.step if snapshot and not run.finished else None
    if branch.som.__sklearn_is_fitted__():
        needed.append("the map that was opened, as trained")
        lines = [f"run = sw.Run(trained, {data}, resume=True)"]
        for entry in run.steering[len(branch.given.log) :]:
            lines += _steering_calls(entry) if stop is None or entry["step"] < stop else []
        lines += ["som = run.finish()"] * (stop is None)
    else:
        parameters = changed_parameters(branch.som) | {"random_state": run.loop.config.seed}
        parameters |= {"steering": run.steering} if run.steering else {}
        made = _call("sw.SOM", parameters, needed)
        lines = [f"som = {made}.fit({data})" if stop is None else f"run = sw.Run({made}, {data})"]
    if stop is not None:
        lines += [f"run.advance({stop} - run.step)", "som = run.snapshot()"]
    notes = [f"# Also needs {name}." for name in dict.fromkeys(needed)]
    return "\n".join(["import somwidget as sw", "", *notes, *lines]) + "\n"


def _steering_calls(entry: Entry) -> list[str]:
    changes = {name: value for name, value in entry.items() if name in SETTINGS}
    if "extend" in entry:
        return [_call("run.extend", {"steps": entry["extend"]} | changes, [])]
    return [f"run.advance({entry['step']} - run.step)", _call("run.steer", changes, [])]


def _call(function: str, arguments: Mapping[str, Any], needed: list[str]) -> str:
    items = [f"{name}={_source(value, needed)}" for name, value in arguments.items()]
    return function + _enclosed("(", items, ")")


def _source(value: Any, needed: list[str]) -> str:
    if isinstance(value, pd.Series):
        value = value.to_dict()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str):
        # repr escapes all that could end the literal; the quotes are only a matter of style.
        plain = value.isprintable() and not {'"', "\\"} & set(value)
        return json.dumps(value, ensure_ascii=False) if plain else repr(str(value))
    if isinstance(value, Phase):
        given = {name: part for name, part in vars(value).items() if part is not None}
        return _call("sw.Phase", given, needed)
    if isinstance(value, Mapping):
        pairs = [f"{_source(k, needed)}: {_source(v, needed)}" for k, v in value.items()]
        return _enclosed("{", pairs, "}")
    if isinstance(value, pd.DataFrame):
        return _source(value.to_numpy(), needed)
    if isinstance(value, Iterable):
        items = [_source(item, needed) for item in value]
        pair = isinstance(value, tuple) and len(items) > 1
        return _enclosed("(", items, ")") if pair else _enclosed("[", items, "]")
    if callable(value):
        name = getattr(value, "__name__", "")
        if not name.isidentifier() or keyword.iskeyword(name):
            name = f"function_{len(needed) + 1}"
        needed.append(f"your function {name}")
        return str(name)
    return repr(value)


def _enclosed(opening: str, items: list[str], closing: str) -> str:
    if len(line := ", ".join(items)) <= _WIDTH and "\n" not in line:
        return opening + line + closing
    lines = "".join(f"{item},\n" for item in items)
    return f"{opening}\n" + "".join(f"    {line}\n" for line in lines.split("\n")[:-1]) + closing
