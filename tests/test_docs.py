"""The manual's examples run, its links lead somewhere, and its tables agree with the code."""

import inspect
import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from ipywidgets import Widget
from markdown_it import MarkdownIt

import somwidget as sw
from somwidget.data import columns
from somwidget.io import files, sompak
from somwidget.io.archive import container, schema
from somwidget.lattice import choose
from somwidget.tuning import entrants

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = ROOT / "docs/reference.md"

# These have no underscore only because other modules of the package call them.
INTERNAL = {"state", "with_state"}


def blocks(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def inlines(page, kind):
    return [it for block in blocks(page) for it in block.children or [] if it.type == kind]


def examples(page):
    return [block.content for block in blocks(page) if block.info == "python"]


def rows(page, heading):
    """Give the rows of the tables under a heading, each as its cells' source."""
    section = page.read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n#")[0]
    return [line.strip("| ").split(" | ") for line in section.splitlines() if line[:2] == "| "][1:]


def anchors(page):
    """Name the headings as GitHub does."""
    found = blocks(page)
    titles = [found[at + 1].content for at, it in enumerate(found) if it.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@contextmanager
def running(page):
    names = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    yield names
    sessions = [
        value
        for value in names.values()
        if hasattr(value, "player") and not isinstance(value, Widget)
    ]
    for session in sessions:
        session.close()
    assert [session.failure for session in sessions if session.failure] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page != REFERENCE], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with running(page) as names:
        assert names["sw"] is sw


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_picture_leads_somewhere(page):
    links = [link.attrs["href"] for link in inlines(page, "link_open")]
    for link in links + [picture.attrs["src"] for picture in inlines(page, "image")]:
        if not link.startswith("https://"):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_every_picture_is_shown_and_described():
    shown = {
        page.parent / picture.attrs["src"]
        for page in PAGES
        for picture in inlines(page, "image")
        if picture.content
    }
    assert shown == set(ROOT.glob("docs/images/*"))


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {ROOT / link.attrs["href"] for link in inlines(PAGES[0], "link_open")}


@pytest.fixture(scope="module")
def objects():
    with running(REFERENCE) as names:
        yield names


@pytest.fixture(scope="module")
def entries(objects):
    """Each name in the reference, with its arguments' source or None."""
    spans = (span.content for span in inlines(REFERENCE, "code_inline"))
    found = (re.fullmatch(r"((\w+)(?:\.\w+)+)(?:\((.*)\))?", span) for span in spans)
    return [(match[1], match[3]) for match in found if match and match[2] in objects]


def test_the_reference_gives_the_real_arguments(objects, entries):
    for name, arguments in entries:
        value = eval(name, objects)
        if arguments is None:
            continue
        written = inspect.signature(eval(f"lambda {arguments}: None")).parameters
        real = dict(inspect.signature(value).parameters)
        if "parameters" in written and "parameters" not in real:
            for key in sw.SOM().get_params().keys() - written.keys():
                del real[key]
            real["parameters"] = written["parameters"]
        assert list(written) == list(real), name
        for key, it in written.items():
            assert it.kind == real[key].kind, (name, key)
            assert it.default in (real[key].default, ...), (name, key)


def test_the_reference_has_every_name_of_every_package(objects, entries):
    listed = [eval(name, objects) for name, _ in entries if name.startswith("sw.")]
    top = [getattr(sw, name) for name in sw.__all__]
    for package in [sw, *filter(inspect.ismodule, top)]:
        for name in package.__all__:
            value = getattr(package, name)
            assert inspect.ismodule(value) or value in listed, f"{package.__name__}.{name}"


@pytest.mark.parametrize(
    "name", ["som", "run", "event", "clusters", "classifier", "regressor", "ex", "found", "both"]
)
def test_the_reference_has_every_member(name, objects, entries):
    kind = type(objects[name])
    members = {*vars(kind), *inspect.get_annotations(kind)}
    if name == "ex":
        members |= set(kind.class_trait_names())
    listed = {
        entry.rpartition(".")[2]
        for entry, _ in entries
        if entry.startswith((f"{name}.", f"sw.{kind.__name__}."))
    }
    # scikit-learn adds the set_*_request methods.
    public = {member for member in members if not re.match(r"_|set_\w+_request", member)}
    assert public - INTERNAL - listed == set()


def test_the_table_of_parameters_gives_every_default():
    written = {}
    for names, defaults, _ in rows(ROOT / "docs/training.md", "Parameters"):
        names, defaults = re.findall(r"`(.+?)`", names), re.findall(r"`(.+?)`", defaults)
        written |= zip(names, map(eval, defaults * len(names)), strict=False)
    assert written == sw.SOM().get_params()


def test_the_limits_are_those_of_the_code():
    written = []
    for _, limit in rows(ROOT / "docs/limits.md", "What is refused"):
        number, _, unit = limit.partition(" ")
        written.append(int(number.replace(",", "")) << {"": 0, "MiB": 20, "GiB": 30}[unit])
    assert written == [
        choose._MOST_NODES,
        choose._MOST_SPHERE_NODES,
        columns.MOST_LEVELS,
        entrants.MOST_RUNS,
        files.MOST_BYTES,
        container.MOST_MANIFEST_BYTES,
        schema.MOST_STAGES,
        schema.MOST_LOG_ENTRIES,
        sompak.MOST_LABELS,
    ]
