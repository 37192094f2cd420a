from pathlib import Path

import ipywidgets as w
import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances

import somwidget as sw
from somwidget.scene.layers import draw
from somwidget.widgets.dashboard import PARTS
from somwidget.widgets.view import family
from tests.widgets.looking import find, slider, words

PENGUINS = sw.datasets.penguins()
TABLES = Path(__file__).parents[1] / "io" / "tables"


def trained(ex):
    return ex.snapshot().prototype_names_


def with_cell(column, row, value):
    frame = PENGUINS.astype({column: type(value) if isinstance(value, float) else object})
    frame.loc[row, column] = value
    return frame


def test_columns_are_left_out_with_their_reasons(explore):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": random.normal(size=40),
            "member": random.random(40) > 0.5,
            "paid": random.integers(0, 1000, 40),
            "customer_id": random.integers(0, 9, 40),
            "serial": random.permutation(40) + 1,
            "name": [f"shop {k}" for k in range(40)],
            "day": pd.date_range("2020-01-01", periods=40),
            "nothing": np.nan,
            "score": random.normal(size=40),
        }
    )
    ex = explore(frame, color="score")
    assert trained(ex) == ["size", "member", "paid"]
    assert (
        "Left out: customer_id , serial (an identifier) ; name (text) ; day (dates) ; "
        "nothing (empty) ; score (the color)"
    ) in words(ex)
    assert ex.look.label == "name"
    assert trained(explore(frame, color="score", columns=["score", "serial"])) == [
        "score",
        "serial",
    ]


def test_a_color_given_by_value_is_still_not_trained_on(explore):
    assert "body_mass_g" not in trained(explore(color=PENGUINS["body_mass_g"]))
    assert "body_mass_g" in trained(explore(color=PENGUINS["body_mass_g"] > 4000))


def test_empty_rows_and_samples_are_told(explore):
    assert "Skipped 2 empty rows" in words(explore())
    X = np.random.default_rng(0).normal(size=(5000, 3))
    ex = explore(X, shape=(5, 5))
    som = ex.result()
    assert "fixed sample of 2,000 rows" in words(ex)
    assert f"{som.topographic_error(X):.1%} all rows" in words(ex)
    assert ex.scene.frame.errors[0] == pytest.approx(som.quantization_error(X))


def test_one_typo_is_named_and_flattens_no_panel(explore):
    ex = explore(with_cell("body_mass_g", 17, 45000.0))
    ex.result()
    assert "body_mass_g is 45,000 in row 17" in words(ex)
    assert "skewed" not in words(ex)
    for layer in "umatrix", "body_mass_g":
        panel = draw(ex.scene, ex.scene.layer(layer))
        assert np.subtract(*np.percentile(panel.codes, [75, 25])) > 40
        assert panel.ends[1].startswith("≥")


def test_clean_data_raises_no_alarm(explore):
    for data in sw.datasets.penguins(), sw.datasets.iris(), sw.datasets.wine():
        assert "far outside" not in words(explore(data))


def test_one_click_logs_a_skewed_column_and_retrains(explore):
    income = np.random.default_rng(0).lognormal(10, 1.5, len(PENGUINS))
    ex = explore(PENGUINS.assign(income=income))
    assert "skewed, so a few rows rule the distances: income" in words(ex)
    find(ex, w.Button, "Log income").click()
    assert ex.result().log_columns == ["income"]
    assert "skewed" not in words(ex)
    assert len(ex.runs) == 2


def test_a_file_opens_with_the_readers_notes(explore):
    ex = explore(TABLES / "title_rows.csv")
    assert "2019 (empty)" in words(ex)
    assert all(note in words(ex) for note in ex.subject.notes)
    assert "rank" not in trained(explore(str(TABLES / "decimal_commas.csv")))


def test_a_dat_files_weights_do_not_become_a_column(explore, tmp_path):
    (path := tmp_path / "a.dat").write_text("2\n1 2.5 a weight=3\n3 1 b\n5 7 a\n")
    assert len(trained(explore(path))) == 2


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (with_cell("body_mass_g", 17, np.inf), {}, "'body_mass_g' has an infinite value in row 17"),
        (with_cell("body_mass_g", 9, "38OO"), {}, "'body_mass_g' has '38OO' in row 9"),
        (PENGUINS, {"color": "specie"}, "Did you mean 'species'"),
        (PENGUINS, {"color": [1, 2]}, "one value for each row"),
        (PENGUINS, {"radus": 1}, "Did you mean 'radius'"),
        (PENGUINS, {"renderer": "svg"}, "renderer must be"),
        (PENGUINS, {"layers": ["u"]}, "layers must be"),
        (PENGUINS, {"hide": ["all"]}, "hide must be"),
        (PENGUINS, {"image_shape": (3, 3)}, "does not hold the 4 values"),
        (PENGUINS, {"shape": (10**6, 10**6)}, "at most 1,000,000 nodes"),
        (PENGUINS, {"shape": (0, 3)}, "side of shape"),
        (PENGUINS[["species", "sex"]], {}, "name them with columns="),
        (PENGUINS[:0], {}, "0 rows"),
        ([[1.0]], {"som": sw.SOM.from_prototypes([[0]], (1, 1)), "epochs": 2}, "already trained"),
    ],
)
def test_bad_input_is_refused_before_any_widget_is_made(data, options, message):
    before = set(_instances)
    with pytest.raises((ValueError, TypeError), match=message):
        sw.explore(data, **options)
    assert set(_instances) <= before


@pytest.mark.parametrize("part", PARTS)
def test_each_part_can_be_hidden(explore, part):
    def seen(ex):
        ex.refresh()
        hidden = [p for p in family(ex.widget) if "som-hidden" in p._dom_classes]
        tabs = find(ex, w.ToggleButtons).options
        return len(list(family(ex.widget))), len(hidden), len(ex.scene.layers), tabs

    small = {"data": [[1, 2], [3, 5]], "color": ["a", "b"]}
    assert seen(explore(**small, hide=part)) != seen(explore(**small))


def test_a_hidden_control_can_still_be_set_from_python(explore):
    ex = explore(hide=["radius_end"])
    ex.radius_end = 1.0
    assert "som-hidden" in slider(ex, "radius_end")._dom_classes
    assert ex.result().history_["radius"].iloc[-1] == 1.0
