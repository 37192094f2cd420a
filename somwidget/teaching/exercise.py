"""The update rule, worked backward."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from somwidget import checks
from somwidget.arrays import Floats
from somwidget.estimators.som import SOM
from somwidget.scene import text
from somwidget.teaching import words

#: An answer is right within this share of the exact one.
TOLERANCE = 0.01

_SIDE, _LONGEST_SIDE = 7, 20
# Any row would do. One that single precision cannot hold is trained on in double.
_ROW = np.array([0.1, 0.1])
_RATES = (0.1, 0.2, 0.4, 0.5, 0.8)
_WEIGHTS = (0.1, 0.2, 0.25, 0.3, 0.4, 0.6, 0.75, 0.8)
_DIFFERENCES = (-0.8, -0.6, -0.5, -0.4, -0.2, 0.2, 0.4, 0.5, 0.6, 0.8)


@dataclass(frozen=True)
class Exercise:
    """A step that is wanted of one node, on a rect grid with a Gaussian neighborhood.

    Parameters
    ----------
    learning_rate : float
        α, above 0 and at most 1.
    difference : (float, float)
        x − m, from the node's prototype to the row.
    bmu, node : (row, column)
        Two different cells, each from 0 to 19.
    step : (float, float)
        The wanted move. It must be α · h · (x − m) for some h between 0 and 1.

    Examples
    --------
    >>> Exercise().h, round(Exercise().sigma_squared, 2)
    (0.5, 18.03)
    """

    learning_rate: float = 0.5
    difference: tuple[float, float] = (0.4, -0.1)
    bmu: tuple[int, int] = (1, 2)
    node: tuple[int, int] = (5, 5)
    step: tuple[float, float] = (0.1, -0.025)

    def __post_init__(self) -> None:
        checks.number("learning_rate", self.learning_rate, 0, 1, above=True)
        for name in ("difference", "step", "bmu", "node"):
            object.__setattr__(self, name, _pair(name, getattr(self, name)))
        if self.bmu == self.node:
            raise ValueError("bmu and node are one cell, where h is 1 for every σ. Move one.")
        full = self.learning_rate * np.array(self.difference)
        if not (full.any() and 0 < self.h < 1 and np.allclose(self.h * full, self.step, 1e-6, 0)):
            raise ValueError(
                f"No σ gives the step {self.step}. It must be a share between 0 and 1 of "
                f"α · (x − m) = {words.vector(full, 6)}, and the same share in both columns."
            )

    @classmethod
    def random(cls, random_state: Any = None) -> Exercise:
        """Make an exercise with round numbers, from a seed or a NumPy generator."""
        rng = np.random.default_rng(random_state)
        rate, h = float(rng.choice(_RATES)), float(rng.choice(_WEIGHTS))
        a, b = rng.choice(_DIFFERENCES, 2, replace=False).tolist()
        bmu, node = (divmod(int(cell), _SIDE) for cell in rng.choice(_SIDE**2, 2, replace=False))
        return cls(rate, (a, b), bmu, node, (round(rate * h * a, 8), round(rate * h * b, 8)))

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of a grid that holds both cells."""
        side = max(_SIDE, max(*self.bmu, *self.node) + 1)
        return side, side

    @property
    def nodes(self) -> list[int]:
        """The numbers of the BMU and of the node on that grid."""
        return [row * self.shape[1] + column for row, column in (self.bmu, self.node)]

    @property
    def squared_distance(self) -> int:
        """d², on the grid."""
        return sum((a - b) ** 2 for a, b in zip(self.bmu, self.node, strict=True))

    @property
    def h(self) -> float:
        """The weight that gives the step."""
        return self.step[self._column] / (self.learning_rate * self.difference[self._column])

    @property
    def sigma_squared(self) -> float:
        """The σ² that gives that weight."""
        return -self.squared_distance / (2 * math.log(self.h))

    def step_with(self, sigma_squared: float) -> Floats:
        """Train a real map for one step with this σ², and give the node's move."""
        radius = math.sqrt(checks.number("sigma_squared", sigma_squared))
        bmu, node = self.nodes
        start = np.tile(_ROW - self.difference, (math.prod(self.shape), 1))
        start[bmu] = _ROW
        som = SOM(self.shape, grid="rect", init=start, scale=None, epochs=1, random_state=0)
        som.set_params(learning_rate=self.learning_rate, radius=radius).fit(_ROW[None])
        move: Floats = som.prototypes_[node] - start[node]
        return move

    def judge_h(self, h: float) -> tuple[bool, str]:
        """Tell whether an answer for h is right, and if not, what may have gone wrong."""
        slips = {
            self.h * self.learning_rate: "That is α · h. Divide by α as well.",
            1 / self.h: "That is upside down: the step goes on top.",
        }
        hint = "Divide the step by α · (x − m), in either column."
        return _judge(h, self.h, slips, hint if 0 <= h <= 1 else "h lies between 0 and 1.")

    def judge_sigma_squared(self, sigma_squared: float) -> tuple[bool, str]:
        """Tell the same of an answer for σ²."""
        right, squared = self.sigma_squared, self.squared_distance
        walk = sum(abs(a - b) for a, b in zip(self.bmu, self.node, strict=True))
        slips = {
            math.sqrt(right): "That is σ. Square it.",
            2 * right: "That is 2σ². Halve it.",
            right / math.sqrt(squared): "The formula has d², not d.",
            right * walk**2 / squared: "d is the straight line, not the walk along the cells.",
            right * math.log(10): "Use the natural logarithm.",
        }
        hint = "Take the logarithm of both sides of h = exp(−d² / 2σ²)."
        if sigma_squared <= 0:
            hint = "σ² is above 0. Mind the sign: ln h is negative."
        return _judge(sigma_squared, right, slips, hint)

    def working(self) -> list[tuple[str, str, str, str]]:
        """Give the solution in lines of a purpose, a formula, its numbers and the result."""
        rate, h, squared = (_number(v) for v in (self.learning_rate, self.h, self.squared_distance))
        step, gap = (_number(pair[self._column]) for pair in (self.step, self.difference))
        legs = " + ".join(f"({a} − {b})²" for a, b in zip(self.node, self.bmu, strict=True))
        answer = text.number(self.sigma_squared, digits=4)
        moved = words.vector(self.step_with(self.sigma_squared), 6)
        return [
            ("From either column", "h = Δm / (α · (x − m))", f"{step} / ({rate} · {gap})", h),
            ("On the grid", "d²", legs, squared),
            ("From ln h = −d² / 2σ²", "σ² = −d² / (2 ln h)", f"−{squared} / (2 ln {h})", answer),
            ("A real map’s step with that σ²", "Δm", "", moved),
        ]

    @property
    def _column(self) -> int:
        return int(np.abs(self.difference).argmax())


def _number(value: float) -> str:
    return text.number(value, digits=6)


def _pair(name: str, pair: Any) -> tuple[float, ...]:
    if not isinstance(pair, Sequence | np.ndarray) or len(pair) != 2:
        raise ValueError(f"{name} must be two numbers; got {pair!r}.")
    each = f"Each of {name}"
    if name in ("difference", "step"):
        return tuple(checks.number(each, value, -1e6, 1e6) for value in pair)
    checks.number(each, max(checks.integer(each, value) for value in pair), 0, _LONGEST_SIDE - 1)
    return tuple(map(int, pair))


def _judge(answer: float, right: float, slips: dict[float, str], hint: str) -> tuple[bool, str]:
    def near(value: float) -> bool:
        return abs(answer - value) <= TOLERANCE * value

    if near(right):
        return True, "Right."
    if abs(answer - right) <= 5 * TOLERANCE * right:
        hint = "Close. Keep three digits or more."
    return False, next((why for value, why in slips.items() if near(value)), hint)
