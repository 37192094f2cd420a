// The cells of a map, as pixels and as paths. All lengths on the page are in cells.

const OFF_MAP = -2;
const BLANK = -1;
const EMPTY = 255;
const FADED = 0.66;

/** Views bytes from the kernel as a typed array. The copy makes sure that they are aligned. */
export function typed(Type, view) {
  if (!view) return new Type(0);
  return new Type(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
}

/** Tells whether a point lies inside a polygon of flat x, y pairs. */
export function contains(polygon, x, y) {
  let inside = false;
  for (let i = 0, j = polygon.length - 2; i < polygon.length; j = i, i += 2) {
    const [xi, yi, xj, yj] = [polygon[i], polygon[i + 1], polygon[j], polygon[j + 1]];
    if (yi > y !== yj > y && x < xi + ((y - yi) / (yj - yi)) * (xj - xi)) inside = !inside;
  }
  return inside;
}

/** Makes a path of separate segments, from flat x0, y0, x1, y1. */
export function segments(ends) {
  const path = new Path2D();
  for (let i = 0; i < ends.length; i += 4) {
    path.moveTo(ends[i], ends[i + 1]);
    path.lineTo(ends[i + 2], ends[i + 3]);
  }
  return path;
}

export class Cells {
  constructor(page) {
    this.width = page.width;
    this.height = page.height;
    this.corners = page.corners;
    this.polygons = typed(Float32Array, page.polygons);
    this.nodes = typed(Int32Array, page.nodes);
    this.centers = typed(Float32Array, page.centers);
    this.outer = typed(Int32Array, page.outer);
    this.count = this.centers.length / 2;
  }

  polygon(piece) {
    return this.polygons.subarray(piece * this.corners * 2, (piece + 1) * this.corners * 2);
  }

  center(node) {
    return [this.centers[2 * node], this.centers[2 * node + 1]];
  }

  /** Gives the sides for which `wanted(inner, outer)` holds, as a path. */
  sides(wanted) {
    const ends = [];
    this.nodes.forEach((node, piece) => {
      for (let k = 0; k < this.corners; k++) {
        if (!wanted(node, this.outer[piece * this.corners + k])) continue;
        const [points, next] = [this.polygon(piece), (k + 1) % this.corners];
        ends.push(points[2 * k], points[2 * k + 1], points[2 * next], points[2 * next + 1]);
      }
    });
    return segments(ends);
  }

  /** Gives the node whose center is nearest to a point. */
  nearest(x, y) {
    let [best, least] = [0, Infinity];
    for (let node = 0; node < this.count; node++) {
      const away = Math.hypot(this.centers[2 * node] - x, this.centers[2 * node + 1] - y);
      if (away < least) [best, least] = [node, away];
    }
    return best;
  }

  /** Gives the nodes whose centers lie inside a polygon. */
  within(polygon) {
    const all = Array.from({ length: this.count }, (_, node) => node);
    return all.filter((node) => contains(polygon, ...this.center(node)));
  }
}

/** A table from pixels to nodes. Made once for a size, it paints any panel in one pass. */
export class Pixels {
  constructor(cells, width, cssWidth) {
    this.cells = cells;
    this.zoom = width / cells.width;
    this.width = width;
    this.height = Math.max(1, Math.round(cells.height * this.zoom));
    this.image = new ImageData(this.width, this.height);
    this.nodes = new Int32Array(this.width * this.height).fill(OFF_MAP);
    cells.nodes.forEach((node, piece) => this.#fill(cells.polygon(piece), node));
    this.gaps = this.#gaps(cssWidth / cells.width, width / cssWidth);
    this.cut = new Map();
  }

  nodeAt(x, y) {
    const [column, row] = [Math.floor(x * this.zoom), Math.floor(y * this.zoom)];
    const inside = column >= 0 && column < this.width && row >= 0 && row < this.height;
    const node = inside ? this.nodes[row * this.width + column] : OFF_MAP;
    return node < 0 ? null : node;
  }

  /** Paints a byte for each part of each cell. Cells outside a `chosen` set are faded. */
  paint(context, codes, palette, stencil, chosen) {
    const places = stencil ? this.#places(stencil, codes.length / this.cells.count) : this.nodes;
    // Two colors lead, for OFF_MAP and BLANK, so that the loop over the pixels needs no test.
    const colors = new Uint32Array(codes.length + 2);
    colors[BLANK + 2] = palette[EMPTY];
    const parts = codes.length / this.cells.count;
    for (let i = 0; i < codes.length; i++) {
      const color = palette[codes[i]];
      const faded = chosen.size && !chosen.has(Math.floor(i / parts));
      colors[i + 2] = faded ? (color & 0xffffff) | (((color >>> 24) * FADED) << 24) : color;
    }
    const [out, gaps] = [new Uint32Array(this.image.data.buffer), this.gaps];
    for (let i = 0; i < out.length; i++) {
      const color = colors[places[i] + 2];
      out[i] = (color & 0xffffff) | ((((color >>> 24) * gaps[i]) >> 8) << 24);
    }
    context.putImageData(this.image, 0, 0);
  }

  #fill(polygon, node) {
    const points = polygon.map((value) => value * this.zoom);
    const ys = points.filter((_, i) => i % 2);
    const last = Math.min(this.height - 1, Math.max(...ys));
    for (let row = Math.max(0, Math.floor(Math.min(...ys))); row <= last; row++) {
      const [y, crossings] = [row + 0.5, []];
      for (let i = 0, j = points.length - 2; i < points.length; j = i, i += 2) {
        if (points[i + 1] > y === points[j + 1] > y) continue;
        const share = (y - points[i + 1]) / (points[j + 1] - points[i + 1]);
        crossings.push(points[i] + share * (points[j] - points[i]));
      }
      crossings.sort((a, b) => a - b);
      for (let k = 0; k + 1 < crossings.length; k += 2) {
        // The hundredth closes the cracks that rounding leaves between neighbors.
        const [from, to] = [Math.round(crossings[k] - 0.01), Math.round(crossings[k + 1] + 0.01)];
        const start = row * this.width;
        this.nodes.fill(node, start + Math.max(0, from), start + Math.min(to, this.width));
      }
    }
  }

  /** Gives each pixel's opacity, to 256. Fine gaps part the cells and smooth their edges. */
  #gaps(cssZoom, ratio) {
    const gaps = new Uint16Array(this.nodes.length).fill(256);
    if (cssZoom < 6) return gaps;
    const context = new OffscreenCanvas(this.width, this.height).getContext("2d");
    context.scale(this.zoom, this.zoom);
    context.lineWidth = (Math.min(1.1, cssZoom / 16) * ratio) / this.zoom;
    context.stroke(this.cells.sides((inner, outer) => inner > outer));
    const { data } = context.getImageData(0, 0, this.width, this.height);
    return gaps.map((_, i) => 256 - data[4 * i + 3]);
  }

  #places(stencil, partsPerNode) {
    if (this.cut.has(stencil.name)) return this.cut.get(stencil.name);
    const parts = typed(Int32Array, stencil.parts);
    const [columns, rows, centers] = [
      stencil.columns,
      parts.length / stencil.columns,
      this.cells.centers,
    ];
    const along = (pixel, center, count) =>
      Math.floor((((pixel + 0.5) / this.zoom - center) / (2 * stencil.reach) + 0.5) * count);
    const places = this.nodes.map((node, i) => {
      if (node < 0) return OFF_MAP;
      const x = along(i % this.width, centers[2 * node], columns);
      const y = along(Math.floor(i / this.width), centers[2 * node + 1], rows);
      const inside = x >= 0 && x < columns && y >= 0 && y < rows;
      return inside ? node * partsPerNode + parts[y * columns + x] : BLANK;
    });
    this.cut.set(stencil.name, places);
    return places;
  }
}
