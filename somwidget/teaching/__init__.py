"""Widgets for learning how a map works. Each runs the engine that `SOM` runs."""

from somwidget.teaching.exercise import Exercise
from somwidget.teaching.one_update import OneUpdate
from somwidget.teaching.solve_for_sigma import SolveForSigma
from somwidget.teaching.toys import TOYS, toy
from somwidget.teaching.two_spaces import TwoSpaces

__all__ = ["TOYS", "Exercise", "OneUpdate", "SolveForSigma", "TwoSpaces", "toy"]
