import json
import re

import numpy as np
import pandas as pd
import pytest

import somwidget as sw
from somwidget.scene.frame import Frame
from somwidget.scene.look import Layer
from somwidget.scene.scene import Scene
from somwidget.widgets import assets
from somwidget.widgets.sharing.report import report
from tests.scenes import scene_of, training

N = 30


@pytest.fixture(scope="module")
def people():
    random, names = np.random.default_rng(0), [f"Secret {k}" for k in range(N)]
    columns = {
        "a": random.normal(size=N),
        "b": random.normal(size=N),
        "name": names,
        "typed": pd.Categorical(names),
        "note": [f"Private {k}" for k in range(N)],
        "salary": 71_000.0 + 37 * random.permutation(N),
        "patient_id": 88_000 + np.arange(N),
        "group": ["odd", "even"] * (N // 2),
    }
    return pd.DataFrame(columns, index=[f"Secret index {k}" for k in range(N)])


def page(data, look, asked=None, **parameters):
    frames = training(data, look, 3, **{"shape": (4, 5), "columns": ["a", "b"]} | parameters)
    return report(frames[-1][1], frames, **asked or {})


def content(html):
    return json.loads(re.search(r'id="content">(.*?)</script>', html)[1])


@pytest.mark.parametrize(
    ("look", "columns"),
    [
        ({"label": "name", "layers": ["labels"]}, ["a", "b"]),
        ({"layers": ["labels"], "enlarged": Layer("labels")}, ["a", "b"]),
        ({"color": "name"}, ["a", "b"]),
        ({"color": "typed"}, ["a", "b"]),
        ({"only": (Layer("color", "name"), Layer("labels"), Layer("hits"))}, ["a", "b"]),
        ({"layers": ["profiles"]}, ["a", "typed"]),
        ({"layers": ["profiles", "hits"]}, ["typed"]),
    ],
)
def test_nothing_names_a_row_unless_asked(people, look, columns):
    assert "Secret" not in page(people, look, columns=columns)
    assert "Secret" in page(people, look, {"labels": True}, columns=columns)


def test_labels_bring_no_other_cell(people):
    look = {"label": "name", "color": "note"}
    labeled = page(people, look, {"labels": True})
    assert "Private" not in labeled
    assert "Left out for naming rows: 1 panel." in labeled
    assert content(labeled)["table"]["rows"] == [[name] for name in people["name"]]
    table = content(page(people, look, {"rows": True}))["table"]
    assert [row[0] for row in table["rows"]] == list(people.index)
    assert [row[table["columns"].index("note")] for row in table["rows"]] == list(people["note"])


def test_groups_are_shown_but_identifiers_are_not(people):
    assert content(page(people, {"color": "group"}))["groups"]["levels"] == ["even", "odd"]
    assert "patient_id" not in page(people, {"color": "patient_id"})


def test_the_mean_of_one_row_is_not_told(people):
    found = content(page(people, {"color": "salary"}))
    mean = found["readings"]["names"].index("salary (mean)")
    assert 1 in found["hits"]
    told = [mean in items[::2] for items in found["readings"]["nodes"]]
    assert told == [hits > 1 for hits in found["hits"]]


def test_a_start_made_of_rows_is_not_replayed(people):
    def first(init, **asked):
        return content(page(people, {}, asked, init=init))["replay"][0]["step"]

    assert first("pca") == first("sample", rows=True) == 0
    assert first("sample") > 0


def test_a_truthy_word_does_not_ask_for_rows(people):
    with pytest.raises(ValueError, match="rows must be True or False"):
        page(people, {}, {"rows": "no"})


def test_784_planes_stay_small():
    X = np.random.default_rng(0).random((400, 784))
    scene = scene_of(sw.SOM.from_prototypes(X, shape=(20, 20)), X[:50], layers=["pictures"])
    html = report(scene, [(step, scene) for step in range(1, 41)])
    found = content(html)
    assert len(html) < 8e6
    assert len(found["final"]["panels"]) == 785
    assert [found["replay"][k]["step"] for k in (0, -1)] == [1, 40]


def test_a_map_without_rows_or_frames_makes_a_page():
    som = sw.SOM.from_prototypes([[0.0], [1.0]], shape=(1, 2))
    found = content(report(Scene(Frame(som.state().codebook)), [], rows=True))
    assert (found["titles"], found["replay"]) == (["U-matrix", "x0"], [])


def test_the_pages_styles_leave_a_notebook_alone():
    styles = re.sub(r"(?s)/\*.*?\*/|:is\([^{;]*\)", "", assets.text("report.css"))
    heads = [head for rule in re.findall(r"([^{}]+)\{", styles) for head in rule.split(",")]
    assert all(re.match(r"\s*(@media|(html)?\.som-report\b)", head) for head in heads)
