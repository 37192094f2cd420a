"""The dashboard, and its single views. Each takes an explorer, and stays linked to the others."""

from somwidget.widgets.map_figure import MapFigure
from somwidget.widgets.notes import Notes
from somwidget.widgets.panes.clusters import ClusterControls
from somwidget.widgets.panes.data_space import DataSpace
from somwidget.widgets.panes.export import Export
from somwidget.widgets.panes.layers import LayerControls
from somwidget.widgets.panes.rows import RowControls
from somwidget.widgets.panes.runs import RunList
from somwidget.widgets.panes.selection import Differences, SelectedRows
from somwidget.widgets.panes.setup import Setup
from somwidget.widgets.panes.training import AdviceList
from somwidget.widgets.steering import Steering
from somwidget.widgets.traces import ErrorTrace, ScheduleChart
from somwidget.widgets.transport import Transport
from somwidget.widgets.wall import Wall

__all__ = [
    "AdviceList",
    "ClusterControls",
    "DataSpace",
    "Differences",
    "ErrorTrace",
    "Export",
    "LayerControls",
    "MapFigure",
    "Notes",
    "RowControls",
    "RunList",
    "ScheduleChart",
    "SelectedRows",
    "Setup",
    "Steering",
    "Transport",
    "Wall",
]
