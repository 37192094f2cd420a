"""Live, steerable self-organizing maps for Jupyter.

Each name is imported when it is first used, so that ``import somwidget`` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from somwidget import datasets as datasets
    from somwidget import io as io
    from somwidget import teaching as teaching
    from somwidget import widgets as widgets
    from somwidget.analysis.clusters import Clusters as Clusters
    from somwidget.estimators.run import Run as Run
    from somwidget.estimators.som import SOM as SOM
    from somwidget.estimators.supervised import SOMClassifier as SOMClassifier
    from somwidget.estimators.supervised import SOMRegressor as SOMRegressor
    from somwidget.inspection.annotation import annotate as annotate
    from somwidget.inspection.imputation import impute as impute
    from somwidget.inspection.maps import cluster as cluster
    from somwidget.inspection.maps import project as project
    from somwidget.inspection.maps import quality as quality
    from somwidget.io import load as load
    from somwidget.io import read_table as read_table
    from somwidget.io import save as save
    from somwidget.plotting.plot import plot as plot
    from somwidget.sweeps import Sweep as Sweep
    from somwidget.sweeps import sweep as sweep
    from somwidget.training.events import Event as Event
    from somwidget.training.phases import Phase as Phase
    from somwidget.widgets.comparing.comparison import Comparison as Comparison
    from somwidget.widgets.comparing.comparison import compare as compare
    from somwidget.widgets.explorer import Explorer as Explorer
    from somwidget.widgets.opening import explore as explore

_PACKAGES = ("datasets", "io", "teaching", "widgets")
_HOMES = {
    "Clusters": "analysis.clusters",
    "Comparison": "widgets.comparing.comparison",
    "Event": "training.events",
    "Explorer": "widgets.explorer",
    "Phase": "training.phases",
    "Run": "estimators.run",
    "SOM": "estimators.som",
    "SOMClassifier": "estimators.supervised",
    "SOMRegressor": "estimators.supervised",
    "Sweep": "sweeps",
    "annotate": "inspection.annotation",
    "cluster": "inspection.maps",
    "compare": "widgets.comparing.comparison",
    "explore": "widgets.opening",
    "impute": "inspection.imputation",
    "plot": "plotting.plot",
    "project": "inspection.maps",
    "quality": "inspection.maps",
    "load": "io",
    "read_table": "io",
    "save": "io",
    "sweep": "sweeps",
}

__all__ = [*_HOMES, *_PACKAGES]  # noqa: PLE0604


def load_ipython_extension(shell: Any) -> None:
    """Add the ``%som`` magic. ``%load_ext somwidget`` calls this."""
    shell.register_magics(import_module(f"{__name__}.magic").SOMMagics)


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
