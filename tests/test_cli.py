import ast
import json
import os
import re
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import nbformat
import pytest
import requests
from jupyter_client.kernelspec import KernelSpecManager
from markdown_it import MarkdownIt

import somwidget as sw
from somwidget import cli
from somwidget.io.tables import read
from somwidget.launch import notebooks
from somwidget.launch.kernels import own_kernel
from somwidget.launch.lessons import copy_lessons, lessons
from tests.browser.lab import running_lab
from tests.browser.visits import SOMWIDGET, printed_address

KERNEL = {"name": "python3", "display_name": "Python 3"}
NAMES = [
    "plain.csv",
    'it\'s "so".csv',
    "x'); print('y.csv",
    "two\nlines\\n\\.csv",
    "`a` ``b`` *c* <b>d & [e](f) $g$.csv",
    "हिन्दी 数据 \u202e.csv",
    "~root.csv",
    "-" * 9 + ".csv",
    ".hidden.csv",
    "数" * 83 + ".csv",
    os.fsdecode(b"caf\xe9.csv"),
]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@contextmanager
def started(folder, *arguments):
    with running_lab(folder, None, [SOMWIDGET, *arguments]) as lab, requests.Session() as client:
        client.trust_env = False
        client.headers["Authorization"] = f"token {lab.token}"
        lab.post = lambda action, **body: client.post(f"{lab.url}/somwidget/{action}", json=body)
        yield lab


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    (folder / "root/somwidget-demo/inner").mkdir(parents=True)
    with started(folder, "demo") as lab:
        lab.root = folder / "root/somwidget-demo"
        yield lab


@pytest.mark.parametrize("command", [[], ["demo"], ["open"], ["lessons"]])
@pytest.mark.parametrize(("option", "said"), [("--help", "usage:"), ("--version", sw.__version__)])
def test_help_and_version(command, option, said, capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main([*command, option])
    assert stop.value.code == 0
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["open", "gone.csv"], "'gone.csv' is not a file"),
        (["open", "."], "'.' is not a file"),
        (["demo", "--folder", "taken"], "Choose a place with --folder"),
        ([], "required: command"),
    ],
)
def test_a_wrong_command_is_explained(arguments, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("taken").touch()
    with pytest.raises(SystemExit) as stop:
        cli.main(arguments)
    assert stop.value.code
    assert said in capsys.readouterr().err
    assert names_in(tmp_path) == ["taken"]


def test_copies_are_writable_and_a_changed_one_is_kept(tmp_path):
    assert copy_lessons(tmp_path) == []
    first = tmp_path / "01-quick-start.ipynb"
    assert first.read_bytes() == lessons()[0].read_bytes()
    assert first.stat().st_mode & stat.S_IWUSR
    first.write_text("mine")
    assert copy_lessons(tmp_path) == [lesson.name for lesson in lessons()]
    assert first.read_text() == "mine"


def test_the_demo_prints_its_address_and_offers_its_first_dashboard_once(demo):
    assert "/lab/tree/01-quick-start.ipynb?token=" in printed_address(demo)
    offer = demo.post("claim", path="01-quick-start.ipynb").json()
    assert ["explore(" in source for source in offer["code"]].count(True) == 1
    assert "explore(" in offer["code"][-1]
    assert demo.post("claim", path="01-quick-start.ipynb").json()["code"] == []


def test_nothing_is_done_without_the_token(demo):
    with requests.Session() as stranger:
        stranger.trust_env = False
        # With these it is the missing token that is refused, and not a forged request.
        stranger.headers.update({"X-XSRFToken": "ab", "Cookie": "_xsrf=ab"})
        assert stranger.get(f"{demo.url}/api/contents").status_code == 403
        for action in ["create", "claim"]:
            reply = stranger.post(f"{demo.url}/somwidget/{action}", json={"path": ""})
            assert reply.status_code == 403
            assert "xsrf" not in reply.text.lower()
    assert not list(demo.root.glob("penguins*"))


def test_new_notebooks_never_share_a_name(demo):
    (demo.root / "inner/t-som.ipynb").write_text("mine")
    with ThreadPoolExecutor(4) as pool:
        made = pool.map(lambda _: demo.post("create", path="inner", table="t.csv"), range(4))
    assert {reply.json()["path"] for reply in made} == {f"inner/t-som-{n}.ipynb" for n in "2345"}
    assert (demo.root / "inner/t-som.ipynb").read_text() == "mine"


@pytest.mark.parametrize(
    ("body", "status"),
    [({"path": ".."}, 404), ({"path": "gone"}, 404), ({}, 400), ({"path": "", "table": 1}, 400)],
)
def test_a_wrong_request_writes_nothing(demo, body, status):
    before = set(demo.root.parent.rglob("*"))
    assert demo.post("create", **body).status_code == status
    assert set(demo.root.parent.rglob("*")) == before


def test_lessons_take_options_and_do_not_run(tmp_path):
    with started(tmp_path, "lessons", "--folder=a b", "--ServerApp.base_url=/under/") as lab:
        assert "/under/lab/tree/01-quick-start.ipynb?" in printed_address(lab)
        lab.url += "/under"
        assert lab.post("claim", path="01-quick-start.ipynb").json()["code"] == []
    assert names_in(tmp_path / "root/a b") == [lesson.name for lesson in lessons()]


def test_only_the_command_line_can_widen_the_address(tmp_path):
    (tmp_path / "jupyter_server_config.json").write_text('{"ServerApp": {"ip": "127.0.0.2"}}')
    code = (
        "import sys, pathlib; from somwidget.cli import _server;"
        "server, _ = _server(pathlib.Path(), sys.argv[1:]); print(server.ip, server.open_browser)"
    )
    bare = {"JUPYTER_CONFIG_DIR": str(tmp_path), "HOME": str(tmp_path)}
    for options, address in [([], "127.0.0.1"), (["--ip=localhost"], "localhost")]:
        command = [sys.executable, "-c", code, *options]
        said = subprocess.check_output(command, cwd=tmp_path, env=bare, text=True)
        assert said.split() == [address, str(sys.platform != "linux")]


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_a_file_name_stays_text(name, tmp_path, monkeypatch):
    notebook = notebooks.notebook_for(name, KERNEL)
    notebook = nbformat.reads(nbformat.writes(notebook).encode(), 4)
    nbformat.validate(notebook)
    title, code = (cell.source for cell in notebook.cells[:2])

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sw, "explore", lambda path: Path(path).expanduser().resolve())
    exec(code, names := {})
    assert names["ex"] == tmp_path.resolve() / name
    assert isinstance(ast.parse(code).body[-1], ast.Expr)

    _, inline, _ = MarkdownIt().parse(title)
    (span,) = inline.children
    assert span.type == "code_inline"
    assert span.content == name or not name.isprintable()
    assert span.content.isprintable()

    stem = notebooks.notebook_stem(name)
    assert not re.search(r"^[.-]|[\s/\\:*?\"'<>|#%]", stem)
    assert len(stem.encode()) < 200


def test_a_notebook_is_named_in_its_tables_script():
    assert notebooks.notebook_stem("/data/हिन्दी 数据.csv") == "हिन्दी-数据-som"


def test_the_extension_keeps_up_with_the_package():
    assert {*read._WORKBOOKS, *read._PARQUET} < set(notebooks.TABLE_ENDINGS)
    package = json.loads((files("somwidget") / "labextension/package.json").read_text())
    assert package["version"] == sw.__version__


@pytest.mark.parametrize(
    ("installed", "asked", "chosen"),
    [
        ({"python3": ["python"], "a": [sys.executable]}, None, "python3"),
        ({"python3": ["/other/python"], "a": [sys.executable, "-Xdev"]}, None, "a"),
        ({"python3": ["/other/python"]}, None, "somwidget"),
        ({"python3": [sys.executable, "-m", "wrapper", "python"]}, None, "somwidget"),
        ({"python3": ["/other/python"], "a": ["python"]}, "python3", "python3"),
    ],
)
def test_the_kernel_is_this_python(installed, asked, chosen, tmp_path):
    for name, command in installed.items():
        (tmp_path / name).mkdir()
        spec = {"argv": [*command, "-m", "ipykernel_launcher"], "display_name": name}
        (tmp_path / name / "kernel.json").write_text(json.dumps(spec))
    manager = KernelSpecManager(kernel_dirs=[str(tmp_path)])
    assert own_kernel(manager, asked)["name"] == chosen
    assert manager.get_kernel_spec(chosen).argv[0] in {"python", sys.executable}
    assert names_in(tmp_path) == sorted(installed)


def test_a_table_in_a_read_only_folder_gets_its_notebook_in_the_current_one(tmp_path):
    (locked := tmp_path.resolve() / "locked").mkdir()
    (locked / "数据 #1.csv").touch()
    # Root can write anywhere, so the refusal is staged.
    code = (
        "import os; from somwidget import cli; access = os.access;"
        "os.access = lambda at, how, **_: not str(at).endswith('locked') and access(at, how);"
        "cli.main()"
    )
    command = [sys.executable, "-c", code, "open", "../locked/数据 #1.csv"]
    with running_lab(tmp_path, None, command) as lab:
        assert "/lab/tree/%E6%95%B0%E6%8D%AE-1-som.ipynb?" in printed_address(lab)
    notebook = nbformat.read(tmp_path / "root/数据-1-som.ipynb", 4)
    assert repr(str(locked / "数据 #1.csv")) in notebook.cells[1].source
    assert names_in(locked) == ["数据 #1.csv"]


def test_a_missing_folder_is_explained(demo):
    assert "no longer exists" in demo.post("create", path="gone").json()["message"]
