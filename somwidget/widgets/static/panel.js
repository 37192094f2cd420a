// One panel's elements. Users' text only ever goes into `textContent`.

export function element(tag, className, parent, text = "") {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  parent?.append(made);
  return made;
}

function css(color) {
  return `rgb(${color & 255} ${(color >> 8) & 255} ${(color >> 16) & 255})`;
}

export class Panel {
  constructor(parent, place, title) {
    this.place = place;
    this.root = element("figure", "som-panel", parent);
    this.root.dataset.place = place;
    this.title = element("button", "som-title", this.root, title);
    this.title.title = title;
    this.canvas = element("canvas", "", this.root);
    Object.assign(this.canvas, { width: 0, height: 0, tabIndex: place ? -1 : 0 });
    this.canvas.setAttribute("role", "application");
    this.footer = element("figcaption", "som-footer", this.root);
    this.title.tabIndex = place < 8 ? 0 : -1;
  }

  /** Writes the title and the color bar or legend, where they have changed. */
  label(state, palette) {
    if (this.titled !== state.title) {
      this.titled = this.title.title = this.title.textContent = state.title;
      const keys = "Arrow keys move, space selects, Escape clears.";
      this.canvas.setAttribute("aria-label", `${state.title}. ${keys}`);
    }
    const kind = JSON.stringify([state.palette, state.legend, Boolean(state.ends)]);
    if (kind !== this.kind) this.#makeFooter(state, palette);
    this.kind = kind;
    this.latestEnds = state.ends;
  }

  /** Writes the numbers at the color bar's ends. */
  number() {
    this.latestEnds?.forEach((text, end) => {
      if (this.ends[end].data !== text) this.ends[end].data = text;
    });
  }

  #makeFooter(state, palette) {
    this.footer.replaceChildren();
    this.footer.title = state.legend?.join(", ") ?? "";
    state.legend?.forEach((name, code) => {
      element("span", "som-chip", this.footer, name).style.setProperty(
        "--chip",
        css(palette[code]),
      );
    });
    if (!state.ends) return;
    const stops = Array.from({ length: 12 }, (_, k) => css(palette[Math.round((k * 254) / 11)]));
    element("div", "som-bar", this.footer).style.background = `linear-gradient(90deg, ${stops})`;
    const row = element("div", "som-ends", this.footer);
    this.ends = [0, 1].map(() => element("span", "", row).appendChild(new Text()));
  }
}

/** Chooses the columns that give the largest maps. If none lets all fit, the wall scrolls. */
export function arrange(count, aspect, width, height) {
  const [gap, trim, least] = [12, 54, 124];
  const across = (columns) => (width - gap * (columns - 1)) / columns;
  let best = { columns: 1, size: 0 };
  for (let columns = 1; columns <= Math.min(count, 12); columns++) {
    const size = Math.min(across(columns), (height / Math.ceil(count / columns) - trim) * aspect);
    if (size > best.size) best = { columns, size };
  }
  const wanted = Math.min(least * Math.max(1, aspect / 2), width);
  if (best.size >= wanted || count === 1) return best;
  // Whole rows, and two at least, if that does not make the maps too small.
  const rows = Math.max(2, Math.floor(height / (wanted / aspect + trim)));
  const whole = (height / rows - trim) * aspect;
  const largest = whole >= 96 ? whole : (height - trim) * aspect;
  const columns = Math.max(1, Math.floor((width + gap) / (Math.min(wanted, largest) + gap)));
  return { columns, size: Math.min(across(columns), largest) };
}
