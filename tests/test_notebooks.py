import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from tests.lessons import run_lesson
from tests.teaching.claims import CLAIMS

LESSONS = sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def test_every_lesson_has_its_claims_checked():
    assert [path.stem for path in LESSONS] == list(CLAIMS)


@each_lesson
def test_a_lesson_is_stored_clean(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    for cell in notebook.cells:
        assert not cell.get("outputs")
        assert cell.get("execution_count") is None


@each_lesson
def test_a_lesson_asks_for_something_and_leads_on(path):
    cells = nbformat.read(path, 4).cells
    words = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for part in ["**Predict.**", "**Try it.**", "**Question.**", "<details>"]:
        assert part in words
    following = LESSONS[LESSONS.index(path) + 1 :][:1]
    assert re.findall(r"\]\((.+?)\)", words) == [lesson.name for lesson in following]


@pytest.fixture(scope="module")
def runs(request, tmp_path_factory):
    """Start the lessons that were asked for, two at a time, each in an empty folder."""
    asked = [item for item in request.session.items if "runs" in getattr(item, "fixturenames", ())]
    paths = [item.callspec.params["path"] for item in asked if item.module is request.module]
    folders = {path: tmp_path_factory.mktemp(path.stem) for path in paths}
    with ThreadPoolExecutor(2) as pool:
        yield {
            path: (pool.submit(run_lesson, path, folder, CLAIMS[path.stem]), folder)
            for path, folder in folders.items()
        }


@each_lesson
def test_a_lesson_runs_and_what_it_says_is_true(path, runs):
    run, folder = runs[path]
    run.result()
    assert not list(folder.iterdir())


def test_a_failure_inside_a_dashboard_fails_the_lesson(tmp_path):
    source = (
        "import somwidget as sw\n"
        "ex = sw.explore(sw.datasets.iris(), play=False)\n"
        "ex.post(lambda: 1 / 0)"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    nbformat.write(notebook, tmp_path / "broken.ipynb")
    with pytest.raises(CellExecutionError, match="ZeroDivisionError"):
        run_lesson(tmp_path / "broken.ipynb", tmp_path)
