import io
import subprocess
import sys
import warnings
from dataclasses import replace
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import somwidget as sw
from somwidget.plotting.figure import figure
from somwidget.scene.colors import EMPTY, palette
from somwidget.scene.look import TITLES
from somwidget.scene.scene import Extras
from tests.scenes import MEASURES, marked, scene_of


@pytest.fixture(scope="module")
def penguins():
    return sw.datasets.penguins()


@pytest.fixture(scope="module")
def som(penguins):
    return sw.SOM(shape=(4, 6), columns=MEASURES, random_state=0).fit(penguins)


def titles(sheet):
    return [axes.get_title() for axes in sheet.axes]


def part(axes, label):
    return next(artist for artist in axes.get_children() if artist.get_label() == label)


def pixels(sheet):
    sheet.savefig(file := io.BytesIO(), format="png")
    return np.asarray(Image.open(file))


def test_default_panels_follow_what_is_given(som, penguins):
    assert titles(sw.plot(som)) == ["U-matrix", *MEASURES]
    found = titles(sw.plot(som, penguins, color="species", clusters=3, new=penguins[:5]))
    assert found == ["U-matrix", "Hits", "Clusters", "New rows", "species", *MEASURES]
    assert titles(sw.plot(som, penguins, "hits", color="sex")) == ["Hits", "sex"]
    assert titles(sw.plot(som, penguins, ("color", "body_mass_g"))) == ["body_mass_g (mean)"]
    assert titles(sw.plot(som, image_shape=(2, 2))) == ["U-matrix", "Pictures"]


@pytest.mark.parametrize(
    "lattice", [{"shape": (4, 6)}, {"shape": (1, 9)}, {"shape": 42, "topology": "sphere"}]
)
def test_every_layer_is_drawn_inside_the_figure_and_clear_of_the_others(penguins, lattice):
    som = sw.SOM(columns=MEASURES, random_state=0, **lattice).fit(penguins)
    scene = scene_of(som, penguins, sw.cluster(som, 3))
    scene = replace(scene, extras=Extras(*[scene.frame.data.sample(12, 0)] * 4))
    sheet = figure(scene, [*TITLES, "species", "body_mass_g"], selected=[0], title="All")
    assert set(titles(sheet)) == {*TITLES.values(), "species", "body_mass_g"}
    sheet.draw_without_rendering()
    boxes = [axes.get_tightbbox() for axes in sheet.axes]
    assert all(sheet.bbox.contains(*box.min) and sheet.bbox.contains(*box.max) for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    for axes in sheet.axes:
        np.testing.assert_array_equal(part(axes, "borders").get_segments(), scene.borders)
        assert len(part(axes, "selection").get_segments())


@pytest.mark.parametrize(("shape", "row", "column"), [((2, 5), 0, 3), ((5, 2), 3, 0)])
def test_swapped_axes_mark_the_same_cell_in_every_kind_of_panel(shape, row, column):
    som, X = marked(shape, row, column)
    sheet = sw.plot(som, X, ["hits", "x0"], color=["a"], plane_scale="map")
    image = pixels(sheet)
    expected = [palette("count")[0], palette("value")[EMPTY - 1], palette("category")[0]]
    for axes, color in zip(sheet.axes, expected, strict=True):
        box = axes.get_window_extent()
        ys = (len(image) - box.y1 + (np.arange(shape[0]) + 0.4) / shape[0] * box.height).astype(int)
        xs = (box.x0 + (np.arange(shape[1]) + 0.4) / shape[1] * box.width).astype(int)
        same = np.abs(image[np.ix_(ys, xs)].astype(int) - color).max(axis=2) < 3
        assert np.argwhere(same).tolist() == [[row, column]]


@pytest.mark.parametrize(
    ("log", "plane_scale"), [(None, "data"), (None, "rank"), (["income"], "data")]
)
def test_a_tick_stands_at_the_color_of_its_value(log, plane_scale):
    X = pd.DataFrame({"income": np.random.default_rng(0).lognormal(9, 1, 600)})
    som = sw.SOM(shape=(1, 60), log_columns=log, random_state=0).fit(X)
    (axes,) = sw.plot(som, X, "income", plane_scale=plane_scale).axes
    colors = part(axes, "cells").get_facecolor() * 255
    codes = np.abs(colors[:, None] - palette("value")[:EMPTY]).sum(axis=2).argmin(axis=1)
    order = np.argsort(som.prototypes_[:, 0])
    ticks = part(axes, "color bar").get_xticklabels()[1:-1]
    assert len(ticks) >= 3
    for tick in ticks:
        value = float(tick.get_text().replace(",", ""))
        place = np.interp(value, som.prototypes_[order, 0], codes[order] / (EMPTY - 1))
        assert tick.get_position()[0] == pytest.approx(place, abs=0.03)


def test_a_constant_column_has_one_tick():
    som = sw.SOM.from_prototypes([[1.0, 5.0], [2.0, 5.0]], shape=(1, 2))
    bar = part(sw.plot(som, layers="x1").axes[0], "color bar")
    assert [tick.get_text() for tick in bar.get_xticklabels()] == ["5"]


def test_plain_cells_are_vectors_and_pies_an_image(som, penguins):
    plane, pies = sw.plot(som, penguins, ["body_mass_g", "species"]).axes
    assert (len(plane.images), len(part(plane, "cells").get_paths())) == (0, 24)
    assert len(pies.images) == 1


def test_each_name_of_a_legend_has_its_own_color(som, penguins):
    levels = [f"level {k}" for k in range(7)]
    color = np.resize(levels, len(penguins))
    legend = sw.plot(som, penguins, [], color=color).axes[0].get_legend()
    found = {
        text.get_text(): tuple(np.round(np.array(patch.get_facecolor()) * 255))
        for text, patch in zip(legend.get_texts(), legend.get_patches(), strict=True)
    }
    assert found == {level: tuple(palette("category")[k]) for k, level in enumerate(levels)}


def test_users_text_stays_text():
    X = pd.DataFrame({r"$\oops$": [0.0, 1.0], "kind": ["_a", "$b$"], "name": ["$c^$", "<d>\n"]})
    som = sw.SOM(shape=(1, 2), columns=[r"$\oops$"], random_state=0).fit(X)
    with mpl.rc_context({"svg.fonttype": "none", "figure.autolayout": True}):
        sheet = sw.plot(som, X, color="kind", label="name", title="5$ or 6$")
        sheet.savefig(file := io.StringIO(), format="svg")
    for text in [r"$\oops$", "_a", "$b$", "$c^$", "&lt;d&gt; ", "5$ or 6$"]:
        assert f">{text}</text>" in file.getvalue()


def test_letters_that_no_font_has_give_one_warning(som):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sheet = sw.plot(som, layers="umatrix", title="人口 जनसंख्या \U0010fffd")
        for kind in ("png", "pdf", "svg"):
            sheet.savefig(io.BytesIO(), format=kind, bbox_inches="tight")
    assert [str(warning.message)[:7] for warning in caught] == ["No font"]


def test_many_planes_come_in_pages():
    som = sw.SOM.from_prototypes(np.random.default_rng(0).random((4, 784)), shape=(2, 2))
    sheet = sw.plot(som, layers="planes", page=13)
    assert titles(sheet) == [f"x{k}" for k in range(768, 784)]
    assert sheet.texts[0].get_text() == "Panels 769–784 of 784 (page=13 of 13)"
    with pytest.raises(ValueError, match="only 13 pages for 784 panels"):
        sw.plot(som, layers="planes", page=14)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layers": "umatirx"}, "Did you mean 'umatrix'"),
        ({"layers": "hits"}, "needs the data, as X"),
        ({"layers": "clusters"}, "needs clusters"),
        ({"layers": []}, "no panel"),
        ({"color": "species"}, "Pass the data as X"),
        ({"image_shape": (3, 3)}, "holds 4 values"),
        ({"selected": [24]}, "0 to 23"),
        ({"ncols": 5, "width": 1}, "too little for 5 columns"),
        ({"X": "umatrix"}, "layers="),
    ],
)
def test_bad_arguments_are_named(som, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sw.plot(som, **arguments)


def test_a_fresh_shell_shows_one_picture_without_pyplot_or_widgets():
    code = """
import sys, somwidget as sw
from IPython.core.formatters import DisplayFormatter
shown, _ = DisplayFormatter().format(sw.plot(sw.SOM.from_prototypes([[0], [1]], shape=(1, 2))))
assert set(shown) == {"text/plain", "image/png"}, set(shown)
assert not {"matplotlib.pyplot", "ipywidgets"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
