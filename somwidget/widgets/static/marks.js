// What is drawn over the cells. Contexts are scaled to the page; `px` is a CSS pixel in cells.

import { segments, typed } from "./cells.js";

const DARK = "#15171c";
const LIGHT = "#ffffff";

/** Strokes a path in two colors, so that it shows on any cell. */
function cased(context, path, px, width, inner = LIGHT, outer = DARK) {
  context.lineCap = context.lineJoin = "round";
  for (const [color, extra] of [
    [outer, 1.6],
    [inner, 0],
  ]) {
    context.strokeStyle = color;
    context.lineWidth = (width + extra) * px;
    context.stroke(path);
  }
}

function arrowHeads(ends, size) {
  const heads = [];
  for (let i = 0; i < ends.length; i += 4) {
    const [dx, dy] = [ends[i + 2] - ends[i], ends[i + 3] - ends[i + 1]];
    const [x, y, turn] = [ends[i] + 0.65 * dx, ends[i + 1] + 0.65 * dy, Math.atan2(dy, dx)];
    for (const side of [turn - 0.5, turn + 0.5]) {
      heads.push(x, y, x - size * Math.cos(side), y - size * Math.sin(side));
    }
  }
  return segments(heads);
}

/** Draws a panel's own lines and texts. */
export function drawOwn(context, cells, px, panel) {
  if (panel.lines) {
    const ends = typed(Float32Array, panel.lines);
    const path = segments(ends);
    if (panel.arrows) path.addPath(arrowHeads(ends, 5 * px));
    cased(context, path, px, 1, DARK, "#ffffffaa");
  }
  // Text that is too small to read would only soil the cells.
  const size = Math.min(12, 0.235 / px);
  if (!panel.texts || size < 5) return;
  context.save();
  context.scale(px, px);
  Object.assign(context, { fillStyle: DARK, textAlign: "center", textBaseline: "middle" });
  context.font = `${size}px system-ui, sans-serif`;
  for (const [node, lines] of panel.texts) {
    const [x, y] = cells.center(node);
    lines.forEach((line, k) => {
      let shown = [...line];
      while (shown.length > 2 && context.measureText(shown.join("")).width > 1.15 / px) {
        shown = [...shown.slice(0, -2), "…"];
      }
      const down = (k - (lines.length - 1) / 2) * size * 1.08;
      context.fillText(shown.join(""), x / px, y / px + down, 0.96 / px);
    });
  }
  context.restore();
}

/** Draws what all panels share. */
export function drawShared(context, cells, px, { borders, selection, winner, hovered }) {
  const weight = Math.min(1.6, 0.16 / px + 0.5);
  if (borders)
    cased(context, segments(typed(Float32Array, borders)), px, weight, DARK, "#ffffffbb");
  if (selection) cased(context, selection, px, weight + 0.2);
  if (winner !== null) {
    const dot = new Path2D();
    dot.arc(...cells.center(winner), Math.max(0.18, 2 * px), 0, 2 * Math.PI);
    cased(context, dot, px, 1.4);
  }
  if (hovered !== null)
    cased(
      context,
      cells.sides((node) => node === hovered),
      px,
      1.8,
      "#ff4fa3",
      LIGHT,
    );
}

/** Draws the lasso while it is being thrown. */
export function drawLasso(context, px, points) {
  const path = new Path2D();
  for (let i = 0; i < points.length; i += 2) path.lineTo(points[i], points[i + 1]);
  path.closePath();
  context.fillStyle = "#ffffff44";
  context.fill(path, "evenodd");
  cased(context, path, px, 1);
}
