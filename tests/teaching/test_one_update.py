import numpy as np
import pytest

from somwidget.neighborhoods import NEIGHBORHOODS
from somwidget.teaching import OneUpdate
from tests.widgets.looking import words


@pytest.mark.parametrize("grid", ["hex", "rect"])
@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
def test_the_numbers_on_show_are_those_of_the_next_step(opened, grid, neighborhood):
    lesson = opened(OneUpdate("ring", (3, 5), grid=grid, neighborhood=neighborhood))
    for step, steering in [(0, {}), (41, {"radius": 2.0}), (7, {}), (7, {"learning_rate": 0.9})]:
        lesson.step = step
        for name, value in steering.items():
            setattr(lesson, name, value)
        it = lesson.update
        assert (it.learning_rate, it.radius) == pytest.approx((lesson.learning_rate, lesson.radius))
        assert it.bmu == np.linalg.norm(it.before - it.x, axis=1).argmin()
        by_hand = it.before + it.learning_rate * it.h[:, None] * (it.x - it.before)
        np.testing.assert_allclose(it.after, by_hand, atol=1e-12)
        lesson.advance()
        np.testing.assert_array_equal(lesson.snapshot().prototypes_, it.after)


def test_a_clicked_node_gets_its_formula_and_every_node_an_arrow(opened):
    start = [[0.2, 0.2], [0.4, 0.4], [0.9, 0.5]]
    lesson = opened(OneUpdate([(0.1, 0.3)], (1, 3), init=start, learning_rate=0.5, radius=2))
    lesson.selected_nodes = [2]
    shown = words(lesson)
    assert "node 0 (row 0, column 0), the BMU" in shown
    assert "exp(−2² / (2 · 2²)) = 0.607" in shown
    assert "0.5 · 0.607 · (−0.8, −0.2) = (−0.243, −0.061)" in shown
    assert "(0.9, 0.5) + (−0.243, −0.061) = (0.657, 0.439)" in shown
    assert lesson.grid.marks[-1].text.tolist() == ["BMU", "0.88", "0.61"]
    arrows = lesson.space.figure.marks[-4]
    shafts = np.column_stack([arrows.x, arrows.y])[:9].reshape(3, 3, 2)
    np.testing.assert_allclose(shafts[:, 0], start)
    np.testing.assert_allclose(shafts[:, 1], lesson.update.after)


def test_the_end_has_no_next_step_until_it_is_trained_further(opened):
    lesson = opened(OneUpdate("colors"))
    lesson.result()
    assert lesson.update is None
    assert "The run has ended" in words(lesson)
    lesson.extend(5)
    assert "Step 301 will show" in words(lesson)


def test_settings_that_would_make_the_formula_false_are_refused(opened):
    with pytest.raises(ValueError, match="algorithm"):
        opened(OneUpdate()).set_params(algorithm="batch")
