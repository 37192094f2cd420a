// The exported page. A stand-in for the kernel answers the wall from what the file holds.

import { element } from "./panel.js";
import { Replay } from "./report_replay.js";
import { Selection } from "./report_selection.js";
import wall from "./wall.js";

const EMPTY = 255;

async function unpack() {
  const text = (id) => document.getElementById(id).textContent;
  const packed = Uint8Array.from(atob(text("arrays")), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const arrays = await new Response(stream).arrayBuffer();
  const { table, readings, ...rest } = JSON.parse(text("content"));
  const revive = (value) => {
    if (value?.$bytes) return new DataView(arrays, ...value.$bytes);
    if (value instanceof Object) for (const key in value) value[key] = revive(value[key]);
    return value;
  };
  return { ...revive(rest), table, readings };
}

/** Reads a node's value back from its color, where the file holds no more than that. */
function estimate({ codes, stops, ends, percent, whole }, node) {
  const code = codes.getUint8(node);
  if (code === EMPTY) return whole ? "0" : "–";
  if (code === 0 || code === EMPTY - 1) return ends[code && 1];
  const along = (code / (EMPTY - 1)) * (stops.length - 1);
  const [low, high] = stops.slice(Math.floor(along));
  const value = low + (along % 1) * (high - low);
  if (percent) return `≈ ${Math.round(100 * value)}%`;
  const spread = (high - low) * (stops.length - 1) || Math.abs(value) || 1;
  const digits = whole ? 0 : Math.max(0, Math.min(20, 1 - Math.floor(Math.log10(spread))));
  return `≈ ${value.toLocaleString("en-US", { maximumFractionDigits: digits })}`;
}

/** As much of an anywidget model as the wall uses. */
class Model extends EventTarget {
  constructor(content) {
    super();
    const { page, palettes, stencils, selected, enlarged } = content;
    this.content = content;
    this.state = { page, palettes, stencils, selected, hover: {} };
    this.enlarged = enlarged;
    this.pointed = { node: null };
    this.blank = new DataView(new Uint8Array(content.readings.nodes.length).fill(EMPTY).buffer);
    this.show(content.replay.at(-1));
  }

  get = (name) => this.state[name];
  on = (change, listener) => this.addEventListener(change, listener);
  off = (change, listener) => this.removeEventListener(change, listener);

  send(message) {
    if (message.type === "select") this.#select(message);
    if (message.type === "hover") this.#hover(message);
    if (message.type === "enlarge") {
      this.enlarged = this.enlarged === null ? message.panel : null;
      this.show(this.moment);
    }
  }

  /** Shows a moment of the replay. The last has no panels of its own: it is the map itself. */
  show(moment) {
    const { titles, final } = this.content;
    const frame = moment?.panels ? moment : final;
    const known = new Map(frame.panels.map((panel) => [panel.place, panel]));
    const places = this.enlarged === null ? [...titles.keys()] : [this.enlarged];
    const panels = places.map((own, place) => {
      const still = { title: `${titles[own]} (last step only)`, palette: "count" };
      return { ...(known.get(own) ?? { ...still, codes: this.blank }), own, place };
    });
    this.moment = moment;
    this.#set(
      "titles",
      places.map((own) => titles[own]),
    );
    this.#set("enlarged", this.enlarged !== null);
    this.#set("frame", { panels, borders: frame.borders, step: moment?.step ?? 0, winner: null });
    this.#hover(this.pointed);
  }

  #set(name, value) {
    this.state[name] = value;
    this.dispatchEvent(new Event(`change:${name}`));
  }

  #select({ nodes, mode }) {
    const { clusters } = this.content;
    const chosen = new Set(mode === "add" || mode === "toggle" ? this.state.selected : []);
    if (mode === "cluster" && clusters) {
      const wanted = new Set(nodes.map((node) => clusters[node]));
      nodes = [...clusters.keys()].filter((node) => wanted.has(clusters[node]));
    }
    for (const node of nodes) if (mode !== "toggle" || !chosen.delete(node)) chosen.add(node);
    this.#set("selected", [...chosen]);
  }

  #hover(pointed) {
    this.pointed = pointed;
    const { node } = pointed;
    if (node === null) return this.#set("hover", { node, lines: [] });
    const { readings, planes, titles } = this.content;
    const items = readings.nodes[node];
    const lines = [];
    // The readings are those of the last step. Before it, only the node's name holds.
    const earlier = Boolean(this.moment?.panels);
    for (let i = 0; i < (earlier ? 2 : items.length); i += 2) {
      lines.push([readings.names[items[i]], items[i + 1]]);
    }
    const panel = this.state.frame.panels[pointed.panel];
    const name = titles[panel?.own];
    const unread = planes.includes(panel?.own) && !lines.some(([known]) => known === name);
    if (panel?.stops && (earlier || unread)) lines.splice(1, 0, [name, estimate(panel, node)]);
    this.#set("hover", { node, lines });
  }
}

const content = await unpack();
const model = new Model(content);
const { body } = document;
element("p", "som-summary", body, content.summary);
if (content.replay.length) new Replay(body, content.replay, (moment) => model.show(moment));
wall.render({ model, el: element("main", "", body) });
const selection = new Selection(body, content, () => model.send({ type: "select", nodes: [] }));
const list = () => selection.show(model.get("selected"));
model.on("change:selected", list);
list();
element("footer", "", body, `${content.contents} Made with somwidget.`);
