// Draws a spectrum on a canvas.
import { channelOf, placeOf } from "./api.js";
import { format } from "./dom.js";

/**
 * @typedef {import("./api.js").Counts} Counts
 * @typedef {import("./api.js").Axis} Axis
 * @typedef {import("./api.js").Point} Point
 * @typedef {[number, number]} Span
 * @typedef {{x: Span | null, y: Span | null, log: boolean}} View  A null span is the whole axis.
 * @typedef {{label: string, points: Point[], closed: boolean}} Outline  In 1-D, two points bound a slice.
 */

const MARGIN = { left: 54, top: 8, right: 14, bottom: 34, bar: 50 };

// Rises steadily in lightness, so that it reads in grey and to the colour-blind.
const RAMP = [
  [58, 48, 140],
  [44, 104, 168],
  [32, 152, 152],
  [92, 192, 100],
  [196, 218, 52],
  [255, 236, 110],
];
const PALETTE = Uint32Array.from({ length: 256 }, (_, level) => {
  const at = (level / 256) * (RAMP.length - 1);
  const [from, to] = RAMP.slice(Math.floor(at));
  const [red, green, blue] = from.map((part, i) => Math.round(part + (to[i] - part) * (at % 1)));
  return (255 << 24) | (blue << 16) | (green << 8) | red;
});

/** From values to pixels. */
export class Scale {
  /** @param {Span} values @param {Span} pixels @param {boolean} [log] */
  constructor(values, pixels, log = false) {
    this.values = values;
    this.pixels = pixels;
    this.log = log;
  }

  /**
   * From 0 to 1 along the scale.
   * @param {number} value
   */
  share(value) {
    const [low, high] = this.values;
    return this.log ? Math.log(Math.max(value, low) / low) / Math.log(high / low) : (value - low) / (high - low);
  }

  /** @param {number} value */
  pixel(value) {
    const share = Math.min(Math.max(this.share(value), -1e5), 1e5); // A slice may be open-ended.
    return this.pixels[0] + share * (this.pixels[1] - this.pixels[0]);
  }

  /**
   * On a linear scale, and within it.
   * @param {number} pixel
   */
  value(pixel) {
    const share = Math.min(Math.max((pixel - this.pixels[0]) / (this.pixels[1] - this.pixels[0]), 0), 1);
    return this.values[0] + share * (this.values[1] - this.values[0]);
  }

  /**
   * Round values, about `spacing` pixels apart.
   * @param {number} spacing
   * @param {number} [finest]
   */
  ticks(spacing, finest = 0) {
    const [low, high] = this.values;
    const wanted = Math.max(Math.abs(this.pixels[1] - this.pixels[0]) / spacing, 2);
    if (this.log) {
      const decades = Math.log10(high);
      const every = Math.ceil(decades / wanted);
      const powers = Array.from({ length: Math.floor(decades / every) + 1 }, (_, i) => 10 ** (i * every));
      const factors = decades * 3 <= wanted ? [1, 2, 5] : [1];
      return powers.flatMap((power) => factors.map((factor) => power * factor)).filter((tick) => tick <= high);
    }
    const rough = Math.max((high - low) / wanted, finest);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
  }
}

/** @param {number} count */
function countLabel(count) {
  return count.toLocaleString("en", {
    notation: Math.abs(count) < 1e4 ? "standard" : "compact",
    maximumSignificantDigits: 4,
  });
}

/**
 * For each of `pixels` steps along a span, its first channel and the one after its last.
 * @param {Axis} axis @param {Span} span @param {number} pixels
 */
function channelsOfPixels(axis, [low, high], pixels) {
  const edge = (/** @type {number} */ i) =>
    Math.min(Math.max(channelOf(axis, low + ((high - low) * i) / pixels), 0), axis.bins);
  return Array.from({ length: pixels }, (_, i) => [edge(i), Math.min(Math.max(edge(i + 1), edge(i) + 1), axis.bins)]);
}

/**
 * A pixel shows the fullest of its channels, so that no narrow peak or lone count is lost.
 * @param {Int32Array} row
 * @param {number[]} channels
 */
function extreme(row, [first, end]) {
  let best = 0;
  for (let at = first; at < end; ++at) if (Math.abs(row[at]) > Math.abs(best)) best = row[at];
  return best;
}

export class Plot {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
    this.x = new Scale([0, 1], [0, 1]);
    this.y = new Scale([0, 1], [0, 1]);
    this.is2d = false;
    /**
     * Without the outlines, which change far more often.
     * @type {ImageData | null}
     */
    this.picture = null;
  }

  /** @param {string} name */
  colour(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  /**
   * Wipes it, and shows a `note` in the middle.
   * @param {string} note
   */
  clear(note) {
    const { canvas, context } = this;
    canvas.width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 1);
    canvas.height = Math.max(Math.round(canvas.clientHeight * devicePixelRatio), 1);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    context.fillStyle = this.colour("paper");
    context.fillRect(0, 0, canvas.width, canvas.height);
    this.text(note, canvas.clientWidth / 2, canvas.clientHeight / 2, "center");
    this.picture = null;
  }

  /**
   * @param {string} text @param {number} x @param {number} y
   * @param {CanvasTextAlign} align @param {string} [colour]
   */
  text(text, x, y, align, colour = "faint") {
    Object.assign(this.context, { fillStyle: this.colour(colour), textAlign: align, textBaseline: "middle" });
    this.context.fillText(text, x, y);
  }

  /** @param {Counts} counts @param {View} view @param {string[]} labels Of x and y. */
  draw(counts, view, labels) {
    this.clear("");
    this.is2d = counts.is2d;
    const right = this.canvas.clientWidth - MARGIN.right - (counts.is2d ? MARGIN.bar : 0);
    const bottom = this.canvas.clientHeight - MARGIN.bottom;
    if (right <= MARGIN.left || bottom <= MARGIN.top) return;
    this.x = new Scale(view.x ?? [counts.x.low, counts.x.high], [MARGIN.left, right]);
    this.y = new Scale(view.y ?? [counts.y.low, counts.y.high], [bottom, MARGIN.top]);
    if (counts.is2d) this.drawMap(counts, view.log);
    else this.drawSteps(counts, view.log);
    this.drawAxes(labels);
    this.picture = this.context.getImageData(0, 0, this.canvas.width, this.canvas.height);
  }

  /** @param {Counts} counts @param {boolean} log */
  drawSteps(counts, log) {
    const { context, x } = this;
    const width = Math.round((x.pixels[1] - x.pixels[0]) * devicePixelRatio);
    const heights = channelsOfPixels(counts.x, x.values, width).map((channels) => extreme(counts.row(0), channels));
    const top = Math.max(...heights, 1);
    const y = (this.y = new Scale(log ? [0.5, top * 1.5] : [Math.min(...heights, 0), top * 1.06], this.y.pixels, log));
    context.strokeStyle = this.colour("rule");
    for (const tick of y.ticks(45, 1)) context.strokeRect(x.pixels[0], y.pixel(tick), x.pixels[1] - x.pixels[0], 0);
    context.beginPath();
    context.moveTo(x.pixels[0], y.pixel(0));
    heights.forEach((height, i) =>
      [i, i + 1].forEach((edge) => context.lineTo(x.pixels[0] + edge / devicePixelRatio, y.pixel(height))),
    );
    context.lineTo(x.pixels[1], y.pixel(0));
    context.strokeStyle = context.fillStyle = this.colour("accent");
    context.stroke();
    context.globalAlpha = 0.2;
    context.fill();
    context.globalAlpha = 1;
  }

  /** @param {Counts} counts @param {boolean} log */
  drawMap(counts, log) {
    const { context, x, y } = this;
    const width = Math.round((x.pixels[1] - x.pixels[0]) * devicePixelRatio);
    const height = Math.round((y.pixels[0] - y.pixels[1]) * devicePixelRatio);
    const columns = channelsOfPixels(counts.x, x.values, width);
    const fullest = new Int32Array(width * height);
    channelsOfPixels(counts.y, y.values, height).forEach(([first, end], line) => {
      const out = fullest.subarray((height - 1 - line) * width);
      for (let channel = first; channel < end; ++channel) {
        const row = counts.row(channel);
        for (let i = 0; i < width; ++i) out[i] = Math.max(out[i], extreme(row, columns[i]));
      }
    });
    const levels = new Scale([log ? 1 : 0, fullest.reduce((a, b) => Math.max(a, b), 2)], y.pixels, log);
    const corner = /** @type {const} */ ([
      Math.round(x.pixels[0] * devicePixelRatio),
      Math.round(y.pixels[1] * devicePixelRatio),
    ]);
    const image = context.getImageData(...corner, width, height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let i = 0; i < pixels.length; ++i)
      if (fullest[i] > 0) pixels[i] = PALETTE[Math.round(levels.share(fullest[i]) * 255)];
    context.putImageData(image, ...corner);

    const bar = context.createLinearGradient(0, y.pixels[0], 0, y.pixels[1]);
    RAMP.forEach((colour, i) => bar.addColorStop(i / (RAMP.length - 1), `rgb(${colour})`));
    context.fillStyle = bar;
    context.fillRect(x.pixels[1] + 8, y.pixels[1], 9, y.pixels[0] - y.pixels[1]);
    for (const tick of levels.ticks(45, 1)) this.text(countLabel(tick), x.pixels[1] + 21, levels.pixel(tick), "left");
  }

  /** @param {string[]} labels */
  drawAxes(labels) {
    const { context, x, y } = this;
    const [left, right] = x.pixels;
    const [bottom, top] = y.pixels;
    context.strokeStyle = this.colour("faint");
    context.strokeRect(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1);
    for (const tick of x.ticks(70)) {
      context.strokeRect(x.pixel(tick), bottom, 0, 4);
      this.text(format(tick, 9), x.pixel(tick), bottom + 12, "center");
    }
    for (const tick of y.ticks(45, this.is2d ? 0 : 1)) {
      context.strokeRect(left, y.pixel(tick), -4, 0);
      this.text(this.is2d ? format(tick, 6) : countLabel(tick), left - 6, y.pixel(tick), "right");
    }
    this.text(labels[0], (left + right) / 2, bottom + 26, "center");
    context.rotate(-Math.PI / 2);
    this.text(labels[1], -(top + bottom) / 2, 9, "center");
    context.rotate(Math.PI / 2);
  }

  /**
   * Replaces those that were drawn before.
   * @param {Outline[]} gates
   * @param {Outline | null} marked
   */
  drawOutlines(gates, marked) {
    const { context, x, y } = this;
    if (!this.picture) return;
    context.putImageData(this.picture, 0, 0);
    context.save();
    context.beginPath();
    context.rect(x.pixels[0], y.pixels[1], x.pixels[1] - x.pixels[0], y.pixels[0] - y.pixels[1]);
    context.clip();
    context.lineWidth = 1.5;
    for (const [number, outline] of [...gates, ...(marked ? [marked] : [])].entries()) {
      const colour = outline === marked ? "ink" : "gate";
      const corners = this.is2d
        ? outline.points.map((point) => [x.pixel(point.x), y.pixel(point.y)])
        : outline.points.flatMap((point, i) => [
            [x.pixel(point.x), i * 1e4 - 5],
            [x.pixel(point.x), (1 - i) * 1e4 - 5],
          ]);
      context.beginPath();
      for (const [cornerX, cornerY] of corners) context.lineTo(cornerX, cornerY);
      if (outline.closed) context.closePath();
      context.strokeStyle = context.fillStyle = this.colour(colour);
      context.stroke();
      context.globalAlpha = outline.closed ? 0.07 : 0;
      context.fill();
      context.globalAlpha = 1;
      const labelY = this.is2d ? corners[0][1] - 8 : y.pixels[1] + 10 + 13 * (number % 8);
      this.text(outline.label, corners[0][0] + 4, labelY, "left", colour);
    }
    context.restore();
  }
}

/**
 * The `span`, widened to whole channels of the axis.
 * @param {Axis} axis
 * @param {Span} span
 * @returns {Span}
 */
export function wholeChannels(axis, [a, b]) {
  const channel = (/** @type {number} */ value) => Math.min(Math.max(channelOf(axis, value), 0), axis.bins - 1);
  return [placeOf(axis, channel(Math.min(a, b))), placeOf(axis, channel(Math.max(a, b)) + 1)];
}
