import subprocess
import sys

import numpy as np
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import somwidget as sw


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "somwidget")
    names = {"bill_length_mm": "bill length", "body_mass_g": "$df {df} #\\g", "island": "2020"}
    shell.user_ns["df"] = sw.datasets.penguins().rename(columns=names)
    return shell


@pytest.fixture
def trained(shell):
    def train(line):
        explorer = shell.run_line_magic("som", line)
        try:
            return explorer.result()
        finally:
            explorer.close()

    return train


def test_it_gives_the_map_that_explore_gives(shell, trained):
    explorer = sw.explore(shell.user_ns["df"], color="species")
    expected = explorer.result()
    explorer.close()
    np.testing.assert_array_equal(trained("df --color species").prototypes_, expected.prototypes_)


def test_options_become_parameters_and_names_stay_text(trained):
    som = trained(
        "df --color 2020 --columns 'bill length' \"$df {df} #\\g\" --shape 4 6 --topology=torus "
        "--learning-rate 0.4 0.01 --scale None --random_state 7"
    )
    assert som.columns == ["bill length", "$df {df} #\\g"]
    assert (som.shape, som.topology, som.learning_rate) == ((4, 6), "torus", (0.4, 0.01))
    assert (som.scale, som.random_state) == (None, 7)


def test_the_data_is_any_expression(trained):
    som = trained("df[['bill length']].rename(columns={'bill length': 'a --b'}) --shape 1,5")
    assert list(som.feature_names_in_) == ["a --b"]


@pytest.mark.parametrize("written", ["my birds.csv", "'my birds.csv'"])
def test_the_data_is_a_file(shell, trained, written):
    shell.user_ns["df"].iloc[:, 2:4].to_csv("my birds.csv", index=False)
    assert trained(f"{written} --shape 3 3").prototypes_.shape == (9, 2)


def test_it_is_assigned_sees_local_names_and_can_start_paused(shell):
    cell = "def f(rows):\n    ex = %som rows --paused\n    return ex\nex = f(df)"
    shell.run_cell(cell).raise_error()
    explorer = shell.user_ns["ex"]
    assert (explorer.playing, explorer.step) == (False, 0)
    explorer.close()


def test_a_trained_map_is_named_by_its_variable(shell, trained):
    shell.user_ns["fitted"] = fitted = trained("df --shape 3 4")
    np.testing.assert_array_equal(trained("df --som fitted").prototypes_, fitted.prototypes_)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "needs data first"),
        ("--color species", "needs data first"),
        ("df --colour species", "no option --colour. Did you mean --color"),
        ("df --color", "--color needs a value"),
        ("df --color bill length", "Put 'bill length' in quotes"),
        ("df --color 'bill", "No closing quotation"),
        ("df --paused yes", "takes no value"),
        ("gone.csv", "no file 'gone.csv', and name 'gone' is not defined"),
        ("not here.csv there", "neither a file nor a Python expression"),
    ],
)
def test_a_wrong_line_is_explained(shell, line, message):
    with pytest.raises(UsageError, match=message):
        shell.run_line_magic("som", line)


def test_the_ways_in_load_nothing_heavy():
    code = (
        "import sys, somwidget, somwidget.cli; assert 'IPython' not in sys.modules;"
        "import somwidget.magic, somwidget.launch.server;"
        "print(*{'bqplot', 'numba', 'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
