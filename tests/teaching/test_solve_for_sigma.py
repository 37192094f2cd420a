import math

import ipywidgets as w
import numpy as np
import pytest

from somwidget.teaching import Exercise, SolveForSigma
from somwidget.widgets.view import family


@pytest.fixture(scope="module")
def quiz():
    made = SolveForSigma()
    yield made
    made.close()


def shown(quiz):
    return " ".join(part.value for part in family(quiz.widget) if isinstance(part, w.HTML))


def test_it_opens_on_the_textbook_case_with_the_answer_hidden():
    quiz = SolveForSigma()
    assert quiz.exercise.h == 0.5
    assert quiz.exercise.sigma_squared == pytest.approx(25 / (2 * math.log(2)))
    assert "18.03" not in shown(quiz)
    quiz.show_working()
    assert "−25 / (2 ln 0.5) = <b>18.03</b>" in shown(quiz)
    quiz.answer(0.5, 18.03)
    quiz.new_exercise()
    assert "18.03" not in shown(quiz)
    assert "Right" not in shown(quiz)
    quiz.close()


def test_a_real_map_takes_the_wanted_step_in_every_fresh_exercise():
    exercises = [Exercise.random(seed) for seed in range(60)]
    assert len(set(exercises)) == 60
    assert exercises[3] == Exercise.random(3)
    for it in [*exercises, Exercise(1, (0, 3), (19, 0), (0, 19), (0, 1))]:
        np.testing.assert_allclose(it.step_with(it.sigma_squared), it.step, rtol=1e-6)
        assert not np.allclose(it.step_with(1.1 * it.sigma_squared), it.step, rtol=1e-3)
        assert it.judge_sigma_squared(float(f"{it.sigma_squared:.3g}"))[0]


@pytest.mark.parametrize(
    ("h", "sigma_squared", "right", "said"),
    [
        (0.5, 18.03, True, "Right"),
        ("1/2", " 18,0 ", True, "Right"),
        (0.5, "", False, "Right"),
        (0.25, 18.03, False, "Divide by α"),
        (2, "", False, "upside down"),
        (-3, "", False, "between 0 and 1"),
        (0.5, 4.25, False, "Square it"),
        (0.5, 36.07, False, "Halve it"),
        (0.5, 3.61, False, "d², not d"),
        (0.5, 35.35, False, "straight line"),
        (0.5, 41.5, False, "natural logarithm"),
        (0.5, "−18.03", False, "Mind the sign"),
        (0.5, 17.5, False, "Close"),
        (0.5, 1e308, False, "logarithm of both sides"),
        (0.5, 1e-320, False, "logarithm of both sides"),
        ("nan", "1/0", False, "Type a number"),
        ("<b>x", "", False, "Type a number"),
    ],
)
def test_an_answer_is_marked_and_a_slip_is_named(quiz, h, sigma_squared, right, said):
    assert quiz.answer(h, sigma_squared) is right
    assert said in shown(quiz)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"node": (1, 2)}, "one cell"),
        ({"step": (0.1, 0.025)}, "No σ gives"),
        ({"step": (0.2, -0.05)}, "No σ gives"),
        ({"step": (-0.1, 0.025)}, "No σ gives"),
        ({"difference": (0, 0)}, "No σ gives"),
        ({"learning_rate": 0}, "learning_rate"),
        ({"bmu": (1, 20)}, "Each of bmu"),
        ({"node": (1.5, 2)}, "whole number"),
        ({"step": 0.1}, "two numbers"),
    ],
)
def test_an_exercise_with_no_answer_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        Exercise(**given)
