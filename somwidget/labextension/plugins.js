// Registers the launcher card and the file browser's item. The server writes the notebooks.

const NEW = "somwidget:new";
const EXPLORE = "somwidget:explore";

const CELLS = [
  [16.5, 11, "#31688e"],
  [31.5, 11, "#35b779"],
  [9, 24, "#5c3d99"],
  [24, 24, "#21918c"],
  [39, 24, "#e3cf1e"],
  [16.5, 37, "#3e4989"],
  [31.5, 37, "#7ad151"],
].map(([x, y, fill]) => `<path fill="${fill}" d="M${x} ${y - 8}l7 4v8l-7 4-7-4v-8z"/>`);
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" width="52" viewBox="0 0 48 48">${CELLS.join("")}</svg>`;

async function ask({ services: { ServerConnection } }, app, action, body) {
  const settings = app.serviceManager.serverSettings;
  const request = { method: "POST", body: JSON.stringify(body) };
  const url = `${settings.baseUrl}somwidget/${action}`;
  const response = await ServerConnection.makeRequest(url, request, settings);
  if (!response.ok) throw await ServerConnection.ResponseError.create(response);
  return response.json();
}

/** Brings a cell into view, and to the top once its dashboard makes the page long enough. */
function reveal(notebook, cell) {
  const growth = new ResizeObserver(() => {
    if (!cell.node.querySelector(".som canvas")) return;
    growth.disconnect();
    cell.node.scrollIntoView({ block: "start" });
  });
  growth.observe(cell.node);
  cell.disposed.connect(() => growth.disconnect());
  // Running cells scrolls back to the active one.
  notebook.activeCellIndex = notebook.widgets.indexOf(cell);
  notebook.scrollToItem(notebook.activeCellIndex);
}

/** Runs the first cells of a notebook, if the server offers exactly the code that they hold. */
async function start(lab, app, panel) {
  const { context, content, sessionContext } = panel;
  await context.ready;
  // Notebook 7 drops the panel, and opens the file in a page of its own.
  if (panel.isDisposed) return;
  const { code, save } = await ask(lab, app, "claim", { path: context.localPath });
  if (!code.length) return;
  await Promise.all([panel.revealed, sessionContext.ready]);
  const cells = content.widgets.filter(({ model }) => model.type === "code").slice(0, code.length);
  if (code.some((source, place) => cells[place]?.model.sharedModel.getSource() !== source)) return;
  reveal(content, cells.at(-1));
  await lab.notebook.NotebookActions.runCells(content, cells, sessionContext);
  if (panel.isDisposed) return;
  // Saved, the dashboard comes back when the page is reloaded.
  if (save) await context.save();
}

function register(lab, endings, app, notebooks, browsers, palette, launcher) {
  const icon = new lab.ui.LabIcon({ name: "somwidget:map", svgstr: ICON });
  const browser = () => browsers?.tracker.currentWidget;
  const local = (path) => app.serviceManager.contents.localPath(path);

  function selectedTable() {
    const [item, ...others] = browser()?.selectedItems() ?? [];
    const name = item?.name.toLowerCase();
    return !others.length && endings.some((ending) => name?.endsWith(ending)) ? item.name : null;
  }

  async function create(folder, table) {
    try {
      const { path } = await ask(lab, app, "create", { path: local(folder), table });
      // The server may have added a kernel.
      await app.serviceManager.kernelspecs.refreshSpecs();
      return await app.commands.execute("docmanager:open", { path, factory: "Notebook" });
    } catch (error) {
      await lab.apputils.showErrorMessage("No notebook could be made in this folder", error);
    }
  }

  app.commands.addCommand(NEW, {
    label: "SOM Explorer",
    caption: "Watch a self-organizing map learn, in a new notebook",
    icon,
    execute: ({ cwd }) => create(cwd ?? browser()?.model.path ?? "", null),
  });
  app.commands.addCommand(EXPLORE, {
    label: "Explore with SOM",
    icon,
    isVisible: () => selectedTable() !== null,
    execute: () => create(browser().model.path, selectedTable()),
  });
  const kernelIconUrl = `data:image/svg+xml,${encodeURIComponent(ICON)}`;
  launcher?.add({ command: NEW, category: "Notebook", kernelIconUrl });
  palette?.addItem({ command: NEW, category: "Notebook Operations" });
  const selector = '.jp-DirListing-item[data-isdir="false"]';
  app.contextMenu.addItem({ command: EXPLORE, selector, rank: 1.5 });
  notebooks.forEach((panel) => start(lab, app, panel));
  notebooks.widgetAdded.connect((_, panel) => start(lab, app, panel));
}

export async function plugins(borrow) {
  // Without the server's half, as in Voilà, there is nothing to offer.
  const endings = (await borrow("coreutils")).PageConfig?.getOption("somwidgetTables");
  if (!endings) return [];
  const names = ["apputils", "filebrowser", "launcher", "notebook", "services", "ui-components"];
  const [apputils, filebrowser, launcher, notebook, services, ui] = await Promise.all(
    names.map(borrow),
  );
  if (!notebook.INotebookTracker || !filebrowser.IFileBrowserFactory) return [];
  const lab = { apputils, notebook, services, ui };
  return [
    {
      id: "somwidget:launch",
      description: "Opens a live self-organizing map from the launcher or from a table file.",
      autoStart: true,
      requires: [notebook.INotebookTracker],
      optional: [
        filebrowser.IFileBrowserFactory,
        apputils.ICommandPalette,
        launcher.ILauncher,
      ].filter(Boolean),
      activate: (app, ...parts) => register(lab, endings.split(" "), app, ...parts),
    },
  ];
}
