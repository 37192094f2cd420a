"""Running a lesson from top to bottom in a real kernel. `.ci/check-binder` uses this too."""

import nbformat
from nbclient import NotebookClient

# A widget's errors happen on its own thread and go to its own display, so no cell would fail.
_NO_HIDDEN_FAILURE = """
import gc as _gc

import somwidget as _sw
from somwidget.widgets.session import Session as _Session

for _it in [_it for _it in _gc.get_objects() if issubclass(type(_it), (_Session, _sw.Sweep))]:
    if isinstance(_it, _sw.Sweep):
        assert _it.results.failure.isna().all(), _it.results.failure.dropna().tolist()
        continue
    if hasattr(_it, "refresh") and not _it.player.closed:
        _it.refresh()
        _it.finish() if hasattr(_it, "finish") else _it.result()
        _it.refresh()
    assert _it.failure is None, _it.failure[1]
"""


def run_lesson(path, folder, at_the_end=""):
    """Run every cell and then every live map to its end; give what ``at_the_end`` prints."""
    notebook = nbformat.read(path, 4)
    extra = [_NO_HIDDEN_FAILURE, at_the_end]
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in extra]
    client = NotebookClient(
        notebook, timeout=300, store_widget_state=False, resources={"metadata": {"path": folder}}
    )
    client.execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    warned = [output.text for output in outputs if output.get("name") == "stderr"]
    assert not warned, warned
    return "".join(output.get("text", "") for output in notebook.cells[-1].outputs)
