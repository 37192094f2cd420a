"""The public functions that take a fitted map: thin shells around `somwidget.analysis`."""
