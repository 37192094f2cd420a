// What the exported page tells of the selected nodes: counts, and rows if the file holds them.

import { element } from "./panel.js";

const ROWS_A_PAGE = 10;
const HINT =
  "Point at a node to read it. Click, shift-click or drag to select; the arrow keys and space " +
  "work too. Click a title to enlarge its panel.";

const written = (n) => n.toLocaleString("en-US");
const count = (n, noun) => `${written(n)} ${noun}${n === 1 ? "" : "s"}`;

export class Selection {
  constructor(parent, content, clear) {
    this.content = content;
    const root = element("section", "som-selection", parent);
    const bar = element("div", "", root);
    this.status = element("p", "", bar);
    this.status.setAttribute("aria-live", "polite");
    this.clear = Object.assign(element("button", "", bar, "Clear"), { onclick: clear });
    this.table = element("table", "", element("div", "som-scroll", root));
    this.pager = element("nav", "", root);
    this.turns = [-1, 1].map((by) => {
      const onclick = () => this.#list(this.first + by * ROWS_A_PAGE);
      const button = element("button", "", this.pager, by < 0 ? "Previous" : "Next");
      return Object.assign(button, { onclick });
    });
    this.range = element("span", "", this.pager);
  }

  show(nodes) {
    const { hits, groups, table } = this.content;
    const total = (byNode) => nodes.reduce((sum, node) => sum + byNode[node], 0);
    const parts = [count(nodes.length, "node")];
    if (hits)
      parts.push(`${count(total(hits), "row")} of ${written(hits.reduce((a, b) => a + b))}`);
    groups?.levels.forEach((level, k) => {
      if (total(groups.counts[k])) parts.push(`${level} (${written(total(groups.counts[k]))})`);
    });
    this.status.textContent = nodes.length ? parts.join(" · ") : HINT;
    this.clear.hidden = !nodes.length;
    const chosen = new Set(nodes);
    this.rows = table?.rows.filter((_, row) => chosen.has(table.nodes[row])) ?? [];
    this.#list(0);
  }

  #list(first) {
    const { rows, table, content } = this;
    const stop = Math.min(first + ROWS_A_PAGE, rows.length);
    this.first = first;
    table.replaceChildren();
    table.hidden = this.pager.hidden = !rows.length;
    if (!rows.length) return;
    const { columns, omitted } = content.table;
    [columns, ...rows.slice(first, stop)].forEach((cells, k) => {
      const line = element("tr", "", table);
      for (const cell of cells) element(k ? "td" : "th", "", line, cell).title = cell;
    });
    [this.turns[0].disabled, this.turns[1].disabled] = [first === 0, stop === rows.length];
    const more = omitted ? ` · ${count(omitted, "more column")} not in this file` : "";
    this.range.textContent = `${written(first + 1)}–${written(stop)} of ${written(rows.length)}${more}`;
  }
}
