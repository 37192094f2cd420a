// A wall of maps. It paints the frames that Python sends, and reports what is in view.

import { Cells, Pixels, typed } from "./cells.js";
import { listen } from "./gestures.js";
import { drawLasso, drawOwn, drawShared } from "./marks.js";
import { arrange, element, Panel } from "./panel.js";

// New text costs a quarter of a frame, and nobody reads numbers faster than this.
const NUMBERS_MS = 200;

class Wall {
  constructor(model, parent) {
    this.model = model;
    this.root = element("div", "som-wall", parent);
    this.root.dataset.lmSuppressShortcuts = "true";
    this.grid = element("div", "som-grid", this.root);
    this.more = element("button", "som-more", this.root);
    this.more.hidden = true;
    this.more.onclick = () => this.root.scrollBy({ top: this.box.height - 24, behavior: "smooth" });
    this.root.onscroll = () => {
      this.scrolled = this.root.scrollTop;
      this.schedule();
    };
    this.scrolled = 0;
    this.tooltip = element("div", "som-reading som-tooltip", document.body);
    this.tooltip.hidden = true;
    this.tooltip.setAttribute("role", "status");
    this.id = Math.random().toString(36).slice(2);
    this.panels = [];
    this.waiting = [];
    this.visible = new Set();
    this.pointed = this.lasso = null;
    this.known = {};
    this.palettes = Object.fromEntries(
      Object.entries(model.get("palettes")).map(([name, bytes]) => [
        name,
        typed(Uint32Array, bytes),
      ]),
    );
    this.watcher = new IntersectionObserver((entries) => this.#see(entries));
    this.sizer = new ResizeObserver(([{ contentRect }]) => {
      this.box = contentRect;
      this.schedule();
    });
    this.sizer.observe(this.root);
  }

  schedule = () => {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      this.#paint();
    });
  };

  /** Frames come in bursts, as TCP holds small messages back. One kept in hand evens that out. */
  receive = () => {
    this.waiting = [...this.waiting.slice(-1), this.model.get("frame")];
    this.schedule();
  };

  /** Marks a node at once, and asks Python for its values. */
  point(node, panel) {
    if (node === (this.pointed?.node ?? null) && (node === null || panel === this.pointed.panel))
      return;
    this.pointed = node === null ? null : { node, panel };
    this.model.send({ type: "hover", node, panel: panel?.place ?? 0 });
    this.schedule();
  }

  remove() {
    cancelAnimationFrame(this.request);
    clearTimeout(this.numbering);
    this.watcher.disconnect();
    this.sizer.disconnect();
    this.tooltip.remove();
  }

  #differs(topic, ...inputs) {
    const before = this.known[topic];
    this.known[topic] = inputs;
    return !before || inputs.some((input, i) => input !== before[i]);
  }

  #see(entries) {
    for (const { target, isIntersecting } of entries) {
      const panel = this.panels[target.dataset.place];
      if (panel?.root !== target) continue;
      this.visible[isIntersecting ? "add" : "delete"](panel.place);
    }
    const [first, stop] = this.visible.size
      ? [Math.min(...this.visible), Math.max(...this.visible) + 1]
      : [0, 0];
    if (this.#differs("visible", first, stop)) {
      this.model.send({ type: "visible", view: this.id, first, stop });
    }
    this.schedule();
  }

  #layOut() {
    const [page, titles] = [this.model.get("page"), this.model.get("titles")];
    this.root.classList.toggle("som-enlarged", this.model.get("enlarged"));
    if (this.#differs("page", page.name)) {
      this.cells = new Cells(page);
      this.waiting = [];
      this.pointed = null;
    }
    if (this.#differs("titles", JSON.stringify(titles))) {
      this.waiting = [];
      this.watcher.disconnect();
      this.visible.clear();
      this.grid.replaceChildren();
      this.panels = titles.map((title, place) => new Panel(this.grid, place, title));
      for (const panel of this.panels) this.watcher.observe(panel.root);
      this.pointed = null;
    }
    const aspect = this.cells.width / this.cells.height;
    const { columns, size } = arrange(titles.length, aspect, this.box.width, this.box.height);
    const width = Math.max(16, Math.floor(size));
    if (this.#differs("size", this.cells, columns, width, devicePixelRatio)) {
      this.grid.style.cssText = `--columns: ${columns}; --width: ${width}px; --aspect: ${aspect}`;
      // Small maps on a plain screen are painted finer than it is, which smooths their cells'
      // edges. Cells of a few pixels have no edges to speak of.
      const finer = width < 400 && width / this.cells.width >= 6;
      const ratio = Math.max(devicePixelRatio, finer ? 2 : 1);
      this.pixels = new Pixels(this.cells, Math.round(width * ratio), width);
      this.columns = columns;
      this.px = this.cells.width / width;
    }
  }

  #paint() {
    if (!this.model.get("frame").panels || !this.box?.width) return;
    // A notebook that is still opening can miss the first update, and later ones hold only frames.
    const lost = !this.model.get("page").name;
    if (this.#differs("lost", lost) && lost) this.model.send({ type: "lost" });
    if (lost) return;
    this.#layOut();
    const frame = this.waiting.shift() ?? this.model.get("frame");
    if (this.waiting.length) this.schedule();
    const selected = this.model.get("selected");
    if (this.#differs("selected", this.cells, selected)) {
      const chosen = (this.chosen = new Set(selected));
      this.selection = chosen.size && this.cells.sides((a, b) => chosen.has(a) && !chosen.has(b));
    }
    const hovered = this.pointed?.node ?? this.model.get("hover").node ?? null;
    const shared = { ...frame, selection: this.selection, hovered };
    let painted = 0;
    for (const state of frame.panels) {
      if (!this.visible.has(state.place)) continue;
      this.#paintPanel(this.panels[state.place], state, shared);
      painted++;
    }
    this.#number();
    this.#read();
    this.#countBelow();
    if (painted) Object.assign(this.root.dataset, { step: frame.step, painted });
  }

  #paintPanel(panel, state, shared) {
    const { pixels, cells, px } = this;
    const { canvas } = panel;
    if (canvas.width !== pixels.width || canvas.height !== pixels.height) {
      Object.assign(canvas, { width: pixels.width, height: pixels.height });
    }
    const [context, palette] = [canvas.getContext("2d"), this.palettes[state.palette]];
    const stencil = state.stencil && {
      name: state.stencil,
      ...this.model.get("stencils")[state.stencil],
    };
    pixels.paint(context, typed(Uint8Array, state.codes), palette, stencil, this.chosen);
    context.setTransform(pixels.zoom, 0, 0, pixels.zoom, 0, 0);
    drawOwn(context, cells, px, state);
    drawShared(context, cells, px, shared);
    if (this.lasso?.panel === panel) drawLasso(context, px, this.lasso.points);
    panel.label(state, palette);
  }

  /** Writes the color bars' numbers now, unless that was just done; then it comes a little later. */
  #number() {
    this.unnumbered = Boolean(this.numbering);
    if (this.numbering) return;
    for (const place of this.visible) this.panels[place].number();
    this.numbering = setTimeout(() => {
      this.numbering = null;
      if (this.unnumbered) this.#number();
    }, NUMBERS_MS);
  }

  /** Tells of the panels further down, since many systems hide a scroll bar until it is used. */
  #countBelow() {
    const { scrolled, panels, columns } = this;
    if (!this.#differs("below", panels, this.pixels, this.box, scrolled)) return;
    const pitch = this.grid.offsetHeight / Math.ceil(panels.length / columns);
    const below = panels.length - columns * Math.round((scrolled + this.box.height) / pitch);
    Object.assign(this.more, { hidden: !(below > 0), textContent: `↓ ${below} more` });
  }

  /** Shows the pointed node's values beside the wall, where they hide no map, or else by it. */
  #read() {
    const { tooltip, pointed } = this;
    const hover = this.model.get("hover");
    tooltip.hidden = !pointed || !hover.lines?.length;
    if (tooltip.hidden) return;
    if (this.#differs("hover", hover)) {
      const cells = ([name, value]) => [
        element("span", "", null, name),
        element("b", "", null, value),
      ];
      tooltip.replaceChildren(...hover.lines.flatMap(cells));
    }
    const [wall, box] = [this.root, pointed.panel.canvas].map((it) => it.getBoundingClientRect());
    const [x, y] = this.cells.center(pointed.node).map((value) => value / this.px);
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const spots = [
      ...(wall.width < 900 ? [[wall.right + 4, box.top]] : []),
      [box.left + x + 24, box.top + y + 16],
      [box.left + x - 24 - width, box.top + y + 16],
    ];
    const [left, top] = spots.find(([left]) => left + width < innerWidth) ?? spots.at(-1);
    const place = [left, Math.min(top, innerHeight - height - 4)];
    tooltip.style.translate = place.map((value) => `${Math.round(Math.max(4, value))}px`).join(" ");
  }
}

function render({ model, el }) {
  const wall = new Wall(model, el);
  const listeners = new AbortController();
  listen(wall, listeners.signal);
  const handlers = Object.entries({
    frame: wall.receive,
    page: wall.schedule,
    selected: wall.schedule,
    hover: wall.schedule,
  });
  for (const [name, handle] of handlers) model.on(`change:${name}`, handle);
  return () => {
    for (const [name, handle] of handlers) model.off(`change:${name}`, handle);
    listeners.abort();
    wall.remove();
  };
}

export default { render };
