"""A sweep's maps and settings as data frames."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from somwidget.tuning.grid import Setting
from somwidget.tuning.ranking import leagues
from somwidget.tuning.trials import Errors, Trial


def by_map(trials: Sequence[Trial], swept: Sequence[str]) -> pd.DataFrame:
    """Give a row for each map, failed ones too, under the trial's number."""
    places = {
        standing.setting: (space, standing in league.front)
        for space, league in enumerate(leagues(trials))
        for standing in league.standings
    }
    rows = []
    for trial in trials:
        som, errors, failure = trial.outcome
        sizes = (None, None) if som is None else (som.lattice_.n_nodes, som.n_steps_)
        place = (None, False) if som is None else places[trial.setting]
        rows.append((trial.seed, *errors, *sizes, *place, failure))
    types = {
        "seed": "int64",
        **dict.fromkeys(Errors._fields, "float64"),
        **dict.fromkeys(["n_nodes", "n_steps", "space"], "Int64"),
        "pareto": "bool",
        "failure": "object",
    }
    index = pd.Index([trial.number for trial in trials], dtype="int64", name="trial")
    return _frame([trial.setting for trial in trials], swept, rows, types, index)


def by_setting(trials: Sequence[Trial], swept: Sequence[str]) -> pd.DataFrame:
    """Give a row for each setting that has a map: its errors' means and spreads over the seeds."""
    settings, rows = [], []
    for space, league in enumerate(leagues(trials)):
        for standing in league.standings:
            settings.append(standing.setting)
            seeds = pd.DataFrame(standing.errors)
            flags = standing in league.front, league.suggestion.trial in standing.trials
            rows.append((len(seeds), *seeds.mean(), *seeds.std(), space, *flags))
    types = {
        "n_seeds": "int64",
        **{name + suffix: "float64" for suffix in ("", "_std") for name in Errors._fields},
        "space": "int64",
        "pareto": "bool",
        "suggested": "bool",
    }
    index = pd.Index([setting.number for setting in settings], dtype="int64", name="setting")
    return _frame(settings, swept, rows, types, index)


def _frame(
    settings: Sequence[Setting],
    swept: Sequence[str],
    rows: Sequence[tuple[Any, ...]],
    types: dict[str, str],
    index: pd.Index,
) -> pd.DataFrame:
    frame = pd.DataFrame(rows, index, list(types)).astype(types)
    for place, name in enumerate(swept):
        values = pd.Series([setting.parameters[name] for setting in settings], index, dtype=object)
        # None is a value of its own here, and must not turn into a gap.
        frame.insert(place, name, values if values.isna().any() else values.infer_objects())
    return frame
