"""Writes notebooks for the page, and tells it which ones to run."""

import asyncio
import itertools
import posixpath
from typing import Any

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.utils import url_path_join
from tornado import web

from somwidget.launch.kernels import own_kernel
from somwidget.launch.notebooks import TABLE_ENDINGS, notebook_for, notebook_stem, opening_code

_KEY = "somwidget"


class Launches:
    """The notebooks that are to run when they are next opened.

    Only code that somwidget wrote is listed, and the page runs a notebook only if it holds that
    code. So neither a link nor a file from elsewhere can make anything run.
    """

    def __init__(self, server: Any) -> None:
        self._server, self._naming = server, asyncio.Lock()
        self._waiting: dict[str, dict[str, Any]] = {}

    async def create(self, folder: str, table: str | None) -> str:
        """Write a new notebook into a folder of the server, and give its path there."""
        contents, stem = self._server.contents_manager, notebook_stem(table)
        if not await ensure_async(contents.dir_exists(folder)):
            raise web.HTTPError(404, "The folder no longer exists. Choose another.")
        notebook = notebook_for(table, own_kernel(self._server.kernel_spec_manager))
        async with self._naming:
            for count in itertools.count(1):
                name = f"{stem}-{count}.ipynb" if count > 1 else f"{stem}.ipynb"
                path = posixpath.join(folder, name).strip("/")
                if not await ensure_async(contents.exists(path)):
                    break
            await ensure_async(contents.save({"type": "notebook", "content": notebook}, path))
        self.offer(path, notebook, new=True)
        return path

    def offer(self, path: str, notebook: Any, *, new: bool) -> None:
        """Have ``path`` run once, if it begins as ``notebook`` does. A new one is then saved."""
        self._waiting[path] = {"code": opening_code(notebook), "save": new}

    def claim(self, path: str) -> dict[str, Any]:
        """Give the code that may run at ``path``, to the first page that asks."""
        return self._waiting.pop(path, {"code": [], "save": False})


def launches_of(server: Any) -> Launches:
    """Give a server's one list of launches."""
    found: Launches = server.web_app.settings.setdefault(_KEY, Launches(server))
    return found


class _Handler(APIHandler):
    auth_resource = "contents"

    @web.authenticated
    @authorized
    async def post(self, action: str) -> None:
        launches, body = self.settings[_KEY], self.get_json_body()
        if not isinstance(body, dict) or not isinstance(body.get("path"), str):
            raise web.HTTPError(400, "The request needs a path, as text.")
        if action == "claim":
            await self.finish(launches.claim(body["path"]))
        elif isinstance(table := body.get("table"), str | None):
            await self.finish({"path": await launches.create(body["path"], table)})
        else:
            raise web.HTTPError(400, "The table must be a file's name, as text.")


def _load_jupyter_server_extension(server: Any) -> None:
    launches_of(server)
    application = server.web_app
    route = url_path_join(server.base_url, _KEY, "(create|claim)")
    application.add_handlers(".*$", [(route, _Handler)])
    page = application.settings.setdefault("page_config_data", {})
    page["somwidgetTables"] = " ".join(TABLE_ENDINGS)
