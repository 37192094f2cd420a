"""The ``somwidget`` command. Jupyter is imported late, so that ``--help`` is quick."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from somwidget import __version__
from somwidget.launch.lessons import copy_lessons, lessons

_PASSED_ON = (
    "JupyterLab listens on localhost, with its authentication on. Any further options go to it, "
    "such as --port=9000 or --no-browser: see 'jupyter lab --help'."
)
_COMMANDS = {
    "demo": "watch a map learn the penguins, in your own copy of the quick start",
    "open": "explore a table, in a new notebook beside it",
    "lessons": "open your own copy of the lessons",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, until JupyterLab is stopped."""
    parser = _parser()
    given, options = parser.parse_known_args(arguments)
    try:
        if given.command == "open":
            server, path = _open_table(given.file, options)
        else:
            server, path = _open_lessons(given.command, given.folder, options)
    except (OSError, ValueError) as error:
        parser.exit(1, f"somwidget: {error}\n")
    server.default_url = f"{server.base_url}lab/tree/{quote(path)}"
    server.start()


def _parser() -> argparse.ArgumentParser:
    shared: dict[str, Any] = {"epilog": _PASSED_ON, "allow_abbrev": False}
    parser = argparse.ArgumentParser(
        "somwidget", description="Live, steerable self-organizing maps in JupyterLab.", **shared
    )
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    for name, purpose in _COMMANDS.items():
        about = f"{purpose.capitalize()}. No file of yours is overwritten."
        command = commands.add_parser(name, help=purpose, description=about, **shared)
        if name == "open":
            kinds = "a CSV, TSV, Excel, Parquet or SOM_PAK file"
            command.add_argument("file", metavar="FILE", type=Path, help=kinds)
        else:
            where = f"where the copies go (default: somwidget-{name} in the current folder)"
            command.add_argument("--folder", type=Path, help=where)
    for each in [parser, *commands.choices.values()]:
        each.add_argument("--version", action="version", version=f"somwidget {__version__}")
    return parser


def _open_lessons(command: str, folder: Path | None, options: list[str]) -> tuple[Any, str]:
    import nbformat

    from somwidget.launch.kernels import own_kernel
    from somwidget.launch.server import launches_of

    folder = (folder or _writable(Path.cwd(), Path.home()) / f"somwidget-{command}").expanduser()
    try:
        kept = copy_lessons(folder)
    except OSError as error:
        raise OSError(
            f"The lessons cannot be copied to {folder} ({error}). Choose a place with --folder."
        ) from None
    print(f"Your notebooks are in {folder.resolve()}.", flush=True)
    if kept:
        print("Those that were there are kept. Delete one to get it afresh.", flush=True)
    server, inside = _server(folder, options)
    first = lessons()[0]
    path = (inside / first.name).as_posix()
    # The lessons name the usual kernel, which on this machine may be another Python.
    own_kernel(server.kernel_spec_manager, "python3")
    if command == "demo":
        notebook = nbformat.read(first, as_version=4)  # type: ignore[no-untyped-call]
        launches_of(server).offer(path, notebook, new=first.name not in kept)
    return server, path


def _open_table(file: Path, options: list[str]) -> tuple[Any, str]:
    from tornado.web import HTTPError

    from somwidget.launch.server import launches_of

    file = file.expanduser()
    if not file.is_file():
        raise ValueError(
            f"{str(file)!r} is not a file. Give the path of a table, before any other option."
        )
    home = file.parent.resolve()
    folder = _writable(home, Path.cwd(), Path.home())
    table = file.name if folder == home else str(home / file.name)
    server, inside = _server(folder, options)
    create = launches_of(server).create
    try:
        path = server.io_loop.run_sync(lambda: create("/".join(inside.parts), table))
    except HTTPError as error:
        raise OSError(f"No notebook could be written in {folder} ({error}).") from None
    print(f"Your notebook is {Path(server.root_dir, path)}.", flush=True)
    return server, path


def _writable(*folders: Path) -> Path:
    return next((folder for folder in folders if os.access(folder, os.W_OK)), folders[0])


def _server(folder: Path, options: list[str]) -> tuple[Any, Path]:
    """Set JupyterLab up without starting it, and say where ``folder`` lies within its root."""
    from jupyterlab.labapp import LabApp
    from traitlets.config import Config

    folder = folder.resolve()
    # These outrank Jupyter's configuration files, and give way to the command line.
    settings = {"ip": "127.0.0.1", "allow_root": True, "root_dir": str(folder)}
    if sys.platform == "linux" and not {"BROWSER", "DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        # With no screen, a text browser would take over the terminal and hide the address.
        settings["open_browser"] = False
    config = Config(ServerApp=settings)
    server = LabApp.initialize_server(options, config=config)  # type: ignore[no-untyped-call]
    root = Path(server.root_dir).resolve()
    if not folder.is_relative_to(root):
        raise ValueError(
            f"JupyterLab was told to serve {root}, which does not hold {folder}. "
            "Leave that option out."
        )
    return server, folder.relative_to(root)
