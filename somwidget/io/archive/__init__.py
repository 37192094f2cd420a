"""somwidget's own file format."""

from somwidget.io.archive.estimators import load, save

__all__ = ["load", "save"]
