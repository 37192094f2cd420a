// The exported page's replay: a button, a slider, and the two errors as small curves.

import { element } from "./panel.js";

const FRAME_MILLISECONDS = 140;
const ERRORS = ["Quantization error", "Topographic error"];

function shape(tag, parent, attributes) {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** Draws one error from 0 to its highest. Gives a function that marks a moment on it. */
function curve(parent, moments, which) {
  const values = moments.map(({ errors }) => errors[which]);
  const [first, last, top] = [moments[0].step, moments.at(-1).step, Math.max(...values) || 1];
  const points = moments.map(({ step }, k) => [
    4 + (172 * (step - first)) / (last - first || 1),
    32 - (28 * values[k]) / top,
  ]);
  const figure = element("figure", "som-curve", parent);
  const name = ERRORS[which] + (moments[0].sampled ? " (sample)" : "");
  const value = element("b", "", element("figcaption", "", figure, name));
  const svg = shape("svg", figure, { viewBox: "0 0 180 36", "aria-hidden": true });
  shape("path", svg, { d: "M4 32H176" });
  shape("polyline", svg, { points: points.join(" ") });
  const dot = shape("circle", svg, { r: 3 });
  return (k) => {
    value.textContent = values[k].toLocaleString("en-US", { maximumSignificantDigits: 3 });
    dot.setAttribute("transform", `translate(${points[k]})`);
  };
}

export class Replay {
  constructor(parent, moments, show) {
    Object.assign(this, { moments, show, last: moments.length - 1, timer: null });
    const root = element("section", "som-replay", parent);
    this.button = element("button", "", root);
    const label = element("label", "", root);
    this.counter = element("span", "", label);
    this.slider = element("input", "", label);
    Object.assign(this.slider, { type: "range", min: 0, max: this.last });
    this.curves = moments[0].errors ? ERRORS.map((_, which) => curve(root, moments, which)) : [];
    this.button.onclick = () => (this.timer === null ? this.#play() : this.#pause());
    this.slider.oninput = () => {
      this.#pause();
      this.#go(this.slider.valueAsNumber);
    };
    this.#go(this.last);
    this.#pause();
  }

  #go(k) {
    const [step, last] = [k, this.last].map((i) => this.moments[i].step.toLocaleString("en-US"));
    this.slider.value = this.at = k;
    this.counter.textContent = `Step ${step} of ${last}`;
    for (const mark of this.curves) mark(k);
    this.show(this.moments[k]);
  }

  #play() {
    if (this.at === this.last) this.#go(0);
    this.button.textContent = "Pause";
    this.timer = setInterval(() => {
      this.#go(this.at + 1);
      if (this.at === this.last) this.#pause();
    }, FRAME_MILLISECONDS);
  }

  #pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.button.textContent = "Replay";
  }
}
