import threading

import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances as widgets

import somwidget as sw
from somwidget.widgets.view import family
from tests.tuning.gate import Gate

IRIS = sw.datasets.iris()


@pytest.fixture
def sweep():
    made, before, threads = [], set(widgets), set(threading.enumerate())

    def make(**given):
        made.append(sw.sweep(IRIS, wait=False, **given))
        return made[-1]

    yield make
    for found in made:
        found.close()
    assert [widgets[key] for key in set(widgets) - before] == []
    assert not [t for t in set(threading.enumerate()) - threads if "somwidget" in t.name]


def shown(found):
    found.widget.refresh()
    return " ".join(str(getattr(part, "value", "")) for part in family(found.widget))


def click(mark, index):
    mark._handle_custom_msgs(None, {"event": "element_click", "data": {"index": index}})


def test_maps_appear_as_they_finish_and_the_button_stops_the_rest(sweep):
    gate = Gate()
    found = sweep(shape=(3, 3), radius_decay=["linear", "inverse", gate], n_jobs=1)
    gate.wait_until_reached()
    assert "<b>2</b> of 9 maps" in shown(found)
    assert len(found.widget.chart.maps.x) == 2
    found.widget.stop.click()
    assert "stopped" in shown(found)
    assert len(found.results) == 2
    gate.open()


def test_the_plot_shows_one_space_at_a_time(sweep):
    found = sweep(shape=[(3, 3), (5, 5)], radius=[(2, 0.5), 2], scale=["standard", "minmax"])
    summary, view = found.summary, found.widget
    for space, name in enumerate(["scale='standard'", "scale='minmax'"]):
        view.refresh()
        view.spaces.widget.value = name
        assert found.suggestions[space].reason.split(". ")[0] in shown(found)
        rows = summary[summary.space == space]
        np.testing.assert_allclose(view.chart.means.y, rows.holdout_quantization_error)
        np.testing.assert_allclose(view.chart.means.x, rows.holdout_topographic_error)
        assert len(view.chart.maps.x) == 12
        assert len(view.chart.front.x) == rows.pareto.sum()


def test_a_click_opens_that_map_and_work_in_it_is_kept(sweep):
    found = sweep(shape=[(3, 3), (4, 5)], color="species")
    found.wait()
    view = found.widget
    view.refresh()
    click(view.chart.maps, 4)
    view.refresh()
    worked_in = found.explorer
    np.testing.assert_array_equal(worked_in.snapshot().prototypes_, found[4].som.prototypes_)
    assert worked_in.look.color == "species"
    worked_in.extend(10)
    glanced_at = found.open(0)
    assert found.open(4) is worked_in
    assert glanced_at.player.closed


def test_failures_are_shown_as_text(sweep):
    found = sweep(shape=(3, 3), grid=["hex", "<img src=x>"])
    found.wait()
    words = shown(found)
    assert "3 maps failed" in words
    assert "&lt;img" in words
    assert "<img" not in words
