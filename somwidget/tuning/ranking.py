"""Settings against each other, and only ever within one way of measuring distance."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from somwidget.arrays import Bools, Floats
from somwidget.estimators.som import SOM
from somwidget.scene import text
from somwidget.tuning.grid import SPACE_PARAMETERS, Setting, describe
from somwidget.tuning.timeline import same_space
from somwidget.tuning.trials import Trial

# A smaller map is preferred unless a larger one is better by more than this share.
_TIE = 0.01


@dataclass(frozen=True, eq=False)
class Standing:
    """A setting's maps, one for each seed that has finished."""

    setting: Setting
    trials: tuple[Trial, ...]

    @property
    def som(self) -> SOM:
        """The first of the maps."""
        som = self.trials[0].outcome.som
        assert som is not None
        return som

    @property
    def held_out(self) -> bool:
        """Whether any rows were held out."""
        return not np.isnan(self.errors[0, -1])

    @cached_property
    def errors(self) -> Floats:
        """Each map's `Errors`, shape ``(n_seeds, 4)``."""
        return np.array([trial.outcome.errors for trial in self.trials])

    @property
    def points(self) -> Floats:
        """Each map's QE and TE: on the held-out rows, if there are any."""
        return self.errors[:, 2:] if self.held_out else self.errors[:, :2]

    @cached_property
    def mean(self) -> Floats:
        """The mean of the points."""
        mean: Floats = self.points.mean(axis=0)
        return mean

    @property
    def spread(self) -> Floats:
        """The standard deviation of the points; NaN with one seed."""
        return self.points.std(axis=0, ddof=1) if len(self.trials) > 1 else np.full(2, np.nan)

    @property
    def cost(self) -> float:
        """QE × (1 + TE), in which a point of TE counts as much as a percent of QE."""
        return float(self.mean[0] * (1 + self.mean[1]))

    @property
    def typical(self) -> Trial:
        """The map that is nearest to the mean."""
        offsets = (self.points - self.mean) / [self.mean[0] or 1, 1]
        return self.trials[int((offsets**2).sum(axis=1).argmin())]


@dataclass(frozen=True, eq=False)
class Suggestion:
    """A setting to use, and why.

    Attributes
    ----------
    parameters : dict
        For `SOM`, to train on all the rows.
    reason : str
    trial : Trial
        The most typical of the setting's maps.
    """

    parameters: dict[str, Any]
    reason: str
    trial: Trial

    @property
    def som(self) -> SOM:
        """An untrained map with these parameters."""
        return SOM(**self.parameters)

    def __repr__(self) -> str:
        return f"{self.trial.setting.name}: {self.reason}"


@dataclass(frozen=True, eq=False)
class League:
    """The settings that share columns, scaling and metric, so that their errors compare."""

    standings: tuple[Standing, ...]
    is_alone: bool

    @property
    def name(self) -> str:
        """What sets it apart from the sweep's other leagues."""
        swept = self.standings[0].setting.swept
        return describe({name: swept[name] for name in swept if name in SPACE_PARAMETERS})

    @cached_property
    def front(self) -> list[Standing]:
        """The settings that no other beats on both errors, from the lowest TE up."""
        means = np.array([standing.mean for standing in self.standings])
        kept = [s for s, on in zip(self.standings, pareto(means), strict=True) if on]
        return sorted(kept, key=lambda standing: standing.mean[1])

    @cached_property
    def suggestion(self) -> Suggestion:
        """The cheapest setting on the front, or a smaller map there that is nearly as good."""
        best = min(self.front, key=lambda standing: standing.cost)
        near = [standing for standing in self.front if standing.cost <= best.cost * (1 + _TIE)]
        chosen = min(near, key=lambda s: (s.som.lattice_.n_nodes, s.cost))
        trial, (quantization, topographic) = chosen.typical, chosen.mean
        reason = (
            f"On the {'held-out' if chosen.held_out else 'training'} rows its QE is "
            f"{text.number(quantization)} and its TE {topographic:.1%}, over "
            f"{text.count(len(chosen.trials), 'seed')}. "
        )
        rule = "the best balance, counting a point of TE as 1% of QE"
        if len(self.standings) == 1:
            reason += "There is no other setting to rank it against."
        elif chosen is best:
            reason += f"Of {len(self.standings)} settings none is better on both, and it is {rule}."
        else:
            reason += (
                f"It comes within {_TIE:.0%} of {rule}, with {chosen.som.lattice_.n_nodes:,} "
                f"nodes in place of {best.som.lattice_.n_nodes:,}."
            )
        if not self.is_alone:
            reason += f" Only settings that measure distance as {self.name} does were ranked."
        parameters = dict(chosen.setting.parameters)
        if chosen.som.columns is not None:
            parameters["columns"] = chosen.som.columns
        return Suggestion(parameters, reason, trial)


def pareto(points: Floats) -> Bools:
    """Tell which points no other matches in every coordinate and beats in one.

    >>> pareto(np.array([[1, 3], [2, 2], [2, 3], [2, 2]])).tolist()
    [True, True, False, True]
    """
    return np.array([not ((points <= p).all(1) & (points < p).any(1)).any() for p in points])


def leagues(trials: Iterable[Trial]) -> list[League]:
    """Group the maps by setting, and the settings by space, in the order of the user's lists."""
    by_setting: dict[Setting, list[Trial]] = {}
    for trial in sorted(trials, key=lambda trial: trial.number):
        if trial.outcome.som is not None:
            by_setting.setdefault(trial.setting, []).append(trial)
    groups: list[list[Standing]] = []
    homes: dict[tuple[int | None, ...], list[Standing]] = {}
    for setting, found in by_setting.items():
        standing = Standing(setting, tuple(found))
        key = tuple(setting.choices.get(name) for name in SPACE_PARAMETERS)
        if key not in homes:
            # Different words can mean one space, as scale="auto" and scale="standard" do.
            alike = (g for g in groups if same_space(g[0].som.codebook_, standing.som.codebook_))
            homes[key] = next(alike, [])
            groups += [] if homes[key] else [homes[key]]
        homes[key].append(standing)
    return [League(tuple(group), len(groups) == 1) for group in groups]
