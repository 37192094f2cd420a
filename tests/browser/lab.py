"""A real JupyterLab on this machine, in the Chromium that is on the PATH."""

import ast
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from jupyter_client import BlockingKernelClient
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60
expect.set_options(timeout=PATIENCE * 1000)

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
# A handle follows the run, and may leave between the aim and the press. A press on the bare track
# would set the slider, and begin no drag.
_IGNORE_A_MISS = """slider => slider.addEventListener(
    "mousedown",
    (event) => event.target.closest(".noUi-handle") || event.stopPropagation(),
    { capture: true, once: true },
)"""


def find_chromium():
    names = ["chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {PATIENCE} s for {what}.")
        time.sleep(0.05)
    return found


def private_environment(folder):
    """Keep Jupyter away from the user's own settings, workspaces and kernels."""
    names = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    return os.environ | {name: str(Path(folder, name.lower())) for name in names}


def _free_port():
    """Servers that start side by side would all reach for port 8888."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _listens(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rsplit(":", 1)[1]))) == 0


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


@contextmanager
def running_lab(folder, browser, command=None):
    folder = Path(folder)
    (folder / "root").mkdir(parents=True, exist_ok=True)
    command = command or [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    options = ["--ip=127.0.0.1", "--LabApp.expose_app_in_browser=True"]
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(
            [*command, *options],
            cwd=folder / "root",
            env=private_environment(folder) | {"JUPYTER_PORT": str(_free_port())},
            stdout=log,
            stderr=log,
        )
    try:
        yield Lab(folder, browser, server)
    finally:
        server.terminate()
        server.wait()


class Lab:
    def __init__(self, folder, browser, server):
        self.folder, self.browser = folder, browser
        self._numbers = itertools.count()
        for plugin, settings in _SETTINGS.items():
            self._set(plugin, settings)

        def address():
            assert server.poll() is None, self.log
            return re.search(r"(http://127\.0\.0\.1:\d+)\S*token=(\w+)", self.log)

        self.url, self.token = until(address, "the server").groups()
        # The address is printed a moment before it answers.
        until(lambda: _listens(self.url), "the server's port")

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def notebook(self, *cells, **options):
        name = f"test-{next(self._numbers)}.ipynb"
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
        notebook.cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
        nbformat.write(notebook, self.folder / "root" / name)
        return self.open(name, **options)

    @contextmanager
    def open(self, name, theme="Light", size=(1366, 768), scale=1, subshells=None):
        mode = {None: {}, True: "perCommTarget", False: "disabled"}[subshells]
        self._set("apputils-extension/kernels-settings", mode and {"commsOverSubshells": mode})
        self._set("apputils-extension/themes", {"theme": f"JupyterLab {theme}"})
        viewport = {"width": size[0], "height": size[1]}
        context = self.browser.new_context(viewport=viewport, device_scale_factor=scale)
        context.set_default_timeout(PATIENCE * 1000)
        try:
            notebook = Notebook(self, context.new_page(), name)
            try:
                yield notebook
            finally:
                notebook.close()
        finally:
            context.close()

    def _set(self, plugin, settings):
        folder = self.folder / "jupyter_config_dir/lab/user-settings/@jupyterlab"
        path = folder / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))


class Notebook:
    """An open notebook, with a second line to its kernel for asking questions."""

    _SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"

    def __init__(self, lab, page, name):
        self.lab, self.page, self.name, self.errors = lab, page, name, []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        workspace = re.sub(r"\W", "", name)
        page.goto(f"{lab.url}/lab/workspaces/{workspace}/tree/{name}?token={lab.token}")
        page.wait_for_function(f"{self._SESSION}?.session?.kernel?.status === 'idle'")
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        self._id = page.evaluate(f"{self._SESSION}.session.kernel.id")
        self._kernel = BlockingKernelClient()
        self._kernel.load_connection_file(
            lab.folder / f"jupyter_runtime_dir/kernel-{self._id}.json"
        )
        self._kernel.start_channels(iopub=False, stdin=False, hb=False, control=False)

    def command(self, name):
        self.page.evaluate("name => { jupyterapp.commands.execute(name) }", name)

    def run_all(self):
        self.command("notebook:run-all-cells")

    def add_cell(self, code):
        self.command("notebook:insert-cell-below")
        cell = "jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel"
        self.page.evaluate(f"code => {cell}.setSource(code)", code)
        self.command("notebook:run-cell")

    def run(self, code, expression="None"):
        """Run code in the kernel, and give the value of a literal expression."""
        reply = self._kernel.execute(
            code, silent=True, user_expressions={"it": expression}, reply=True, timeout=PATIENCE
        )["content"]
        found = reply["user_expressions"]["it"] if reply["status"] == "ok" else reply
        assert found["status"] == "ok", "\n".join(found["traceback"])
        return ast.literal_eval(found["data"]["text/plain"])

    def ask(self, expression):
        return json.loads(self.run("", f"__import__('json').dumps({expression})"))

    def until(self, expression):
        return until(lambda: self.page.evaluate("1") and self.ask(expression), expression)

    def button(self, label):
        return self.page.locator(".som").get_by_role("button", name=label).first

    def canvas(self, title):
        return (
            self.page.locator(".som-panel", has=self.page.get_by_title(title))
            .locator("canvas")
            .first
        )

    def spot(self, title, node):
        """Give the window coordinates of a node's center in a panel of the explorer ``ex``."""
        page = "ex.scene.frame.page"
        x, y = self.ask(f"({page}.centers[{node}] / {page}.width).tolist()")
        box = self.canvas(title).bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["width"]

    def grab(self, trait):
        """Press the mouse on a slider's handle, and give its track's box."""
        slider = self.page.locator(f".som-name-{trait}").first

        def caught():
            slider.locator(".noUi-handle").hover(force=True)
            slider.evaluate(_IGNORE_A_MISS)
            self.page.mouse.down()
            return slider.locator(".noUi-active").count() or self.page.mouse.up()

        until(caught, f"a hold on the slider of {trait}")
        return slider.locator(".noUi-base").bounding_box()

    def drag(self, trait, share):
        track = self.grab(trait)
        self.page.mouse.move(track["x"] + share * track["width"], track["y"], steps=4)
        self.page.mouse.up()

    def close(self):
        self._kernel.stop_channels()
        url = f"{self.lab.url}/api/kernels/{self._id}"
        self.page.request.delete(url, headers={"Authorization": f"token {self.lab.token}"})
