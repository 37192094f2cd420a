// Pointer and keyboard on the wall. What a gesture means is decided in Python.

const DRAG_PIXELS = 5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function listen(wall, signal) {
  const on = (type, handle) =>
    wall.root.addEventListener(
      type,
      (event) => {
        const panel = wall.panels[event.target.closest(".som-panel")?.dataset.place];
        if (panel && wall.pixels) handle(event, panel, event.target === panel.canvas);
      },
      { signal },
    );
  const pointOf = (event, panel) => {
    const box = panel.canvas.getBoundingClientRect();
    const scale = wall.cells.width / box.width;
    return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
  };
  const select = (nodes, mode) => wall.model.send({ type: "select", nodes, mode });
  const adds = (event) => event.shiftKey || event.ctrlKey || event.metaKey;
  let press = null;

  on("pointerdown", (event, panel, onMap) => {
    if (!onMap || event.button) return;
    panel.canvas.setPointerCapture(event.pointerId);
    press = { x: event.clientX, y: event.clientY, points: pointOf(event, panel) };
  });
  // With shift held, JupyterLab would extend its selection of cells.
  on("mousedown", (event, _, onMap) => onMap && event.shiftKey && event.stopPropagation());
  on("pointermove", (event, panel, onMap) => {
    if (press && Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS) {
      wall.lasso ??= { panel, points: press.points };
    }
    if (wall.lasso) {
      wall.lasso.points.push(...pointOf(event, wall.lasso.panel));
      wall.point(null);
      wall.schedule();
    } else {
      wall.point(onMap ? wall.pixels.nodeAt(...pointOf(event, panel)) : null, panel);
    }
  });
  on("pointerup", (event, panel) => {
    if (wall.lasso) {
      select(wall.cells.within(wall.lasso.points), adds(event) ? "add" : "set");
    } else if (press) {
      const node = wall.pixels.nodeAt(...pointOf(event, panel));
      select(node === null ? [] : [node], adds(event) ? "toggle" : "set");
    }
  });
  on("lostpointercapture", () => {
    press = wall.lasso = null;
    wall.schedule();
  });
  on("dblclick", (event, panel, onMap) => {
    const node = onMap ? wall.pixels.nodeAt(...pointOf(event, panel)) : null;
    if (node !== null) select([node], "cluster");
  });
  on("pointerout", () => wall.point(null));
  on("focusout", () => wall.point(null));
  on("click", (event, panel) => {
    if (event.target === panel.title) wall.model.send({ type: "enlarge", panel: panel.place });
  });
  on("keydown", (event, panel, onMap) => {
    if (!onMap) return;
    const cursor = wall.pointed?.node;
    if (event.key in ARROWS) {
      const [dx, dy] = ARROWS[event.key];
      const [x, y] = wall.cells.center(cursor ?? 0);
      // Hex rows are offset, so going up or down leans back toward the column that it left.
      const lean = dy * (Math.round(y / 0.866 - 0.8) % 2 ? -0.1 : 0.1) * dy;
      const node = cursor === undefined ? 0 : wall.cells.nearest(x + dx + lean, y + 0.9 * dy);
      wall.point(node, panel);
      if (event.shiftKey) select([cursor ?? node, node], "add");
    } else if ((event.key === " " || event.key === "Enter") && cursor !== undefined) {
      select([cursor], event.key === " " ? "toggle" : "cluster");
    } else if (event.key === "Escape") {
      select([], "set");
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  });
}
