// Draws a spectrum on a canvas.
import { channelsBelow, channelsIn, clamp, edgesOf, placeOf } from "./counts.js";
import { format } from "./dom.js";
import { Scale } from "./scale.js";

/**
 * @typedef {import("./counts.js").Counts} Counts
 * @typedef {import("./counts.js").Point} Point
 * @typedef {import("./counts.js").Span} Span
 * @typedef {import("./model.js").Fit} Fit
 * @typedef {object} Picture
 * @property {Counts} counts
 * @property {{name: string, counts?: Counts}[]} overlays
 * @property {[Span, Span]} channels  The columns and rows in view.
 * @property {{log: boolean, floor: number | null, ceiling: number | null}} levels
 * @property {string[]} titles  Of x and y.
 * @property {number} finest  Step between the ticks of x.
 * @typedef {object} Outline  In 1-D, two points bound a slice.
 * @property {Point[]} points
 * @property {boolean} closed
 * @property {string} colour
 * @property {string} [label]
 * @property {boolean} [handles]
 */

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

/** @param {number} count */
function countLabel(count) {
  return count.toLocaleString("en", {
    notation: Math.abs(count) < 1e4 ? "standard" : "compact",
    maximumSignificantDigits: Math.abs(count) < 1e4 ? 4 : 3,
  });
}

/**
 * For each of `pixels` steps along the channels, its own.
 * @param {Span} channels @param {number} pixels @returns {Span[]}
 */
function channelsOfPixels([first, end], pixels) {
  const at = (/** @type {number} */ pixel) => first + Math.floor(((end - first) * pixel) / pixels);
  return Array.from({ length: pixels }, (_, i) =>
    end - first > pixels ? [at(i), at(i + 1)] : [at(i + 0.5), at(i + 0.5) + 1],
  );
}

export class Plot {
  x = new Scale([0, 1], [0, 1]);
  y = new Scale([0, 1], [0, 1]);
  is2d = false;
  /** @type {Span[]} What each of the screen's pixels shows, from the left. */
  columns = [];
  /** @type {Span[]} From the top. */
  rows = [];
  /** @type {ImageData | null} Without the marks, which change far more often. */
  picture = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  }

  /** @param {string} name */
  colour(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  clear() {
    const { canvas, context } = this;
    canvas.width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 1);
    canvas.height = Math.max(Math.round(canvas.clientHeight * devicePixelRatio), 1);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    context.fillStyle = this.colour("paper");
    context.fillRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    this.picture = null;
  }

  /**
   * @param {string} text @param {number} x @param {number} y @param {CanvasTextAlign} align
   * @param {string} [colour] @param {number} [room] Longer text loses its start, since names differ at their ends.
   */
  text(text, x, y, align, colour = "faint", room = Infinity) {
    const { context } = this;
    Object.assign(context, { fillStyle: this.colour(colour), textAlign: align, textBaseline: "middle" });
    let shown = text;
    for (let kept = Math.min(text.length, 300); kept > 1 && context.measureText(shown).width > room;)
      shown = `…${text.slice(-(kept -= 1))}`;
    context.fillText(shown, x, y);
  }

  /** @param {Picture} picture */
  draw(picture) {
    const { counts, channels } = picture;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.clear();
    this.is2d = counts.is2d;
    const isRoomy = width >= 240 && height >= 130;
    const left = isRoomy ? 58 : 40;
    const right = width - (isRoomy && counts.is2d ? 60 : 10);
    const bottom = height - (isRoomy ? 34 : 20);
    if (right <= left || bottom <= 8) return;
    this.x = new Scale(edgesOf(counts.x, channels[0]), [left, right]);
    this.y = new Scale(counts.is2d ? edgesOf(counts.y, channels[1]) : [0, 1], [bottom, 8]);
    this.columns = channelsOfPixels(channels[0], Math.round((right - left) * devicePixelRatio));
    this.rows = channelsOfPixels(channels[1], Math.round((bottom - 8) * devicePixelRatio)).reverse();
    if (counts.is2d) this.drawMap(picture, isRoomy);
    else this.drawSteps(picture);
    this.drawAxes(isRoomy ? picture.titles : ["", ""], picture.finest);
    this.picture = this.context.getImageData(0, 0, this.canvas.width, this.canvas.height);
  }

  /**
   * The channel that is drawn at a point of the canvas, if any is.
   * @param {Counts} counts @param {Point} pixel
   */
  channelAt(counts, pixel) {
    /** @returns {Span | undefined} */
    const under = (/** @type {Span[]} */ spans, /** @type {number} */ offset) => {
      const first = Math.floor(offset * devicePixelRatio);
      const own = first < 0 ? [] : spans.slice(first, first + Math.ceil(devicePixelRatio)).flat();
      return own.length ? [Math.min(...own), Math.max(...own)] : undefined;
    };
    const columns = under(this.columns, pixel.x - this.x.pixels[0]);
    const rows = under(this.rows, pixel.y - this.y.pixels[1]);
    return this.picture && columns && rows ? counts.fullest(columns, rows) : undefined;
  }

  /** @param {() => void} draw */
  inFrame(draw) {
    const { context, x, y } = this;
    context.save();
    context.beginPath();
    context.rect(x.pixels[0], y.pixels[1], x.pixels[1] - x.pixels[0], y.pixels[0] - y.pixels[1]);
    context.clip();
    draw();
    context.restore();
  }

  /**
   * A pixel shows the fullest of its channels, so that no narrow peak or lone count is lost.
   * @param {Counts} counts @param {import("./counts.js").Axis} shown The axis of the plot, which an overlay need not have.
   */
  heightsOf(counts, shown) {
    const isOwn = JSON.stringify(shown) === JSON.stringify(counts.x);
    const step = (this.x.values[1] - this.x.values[0]) / this.columns.length;
    return this.columns.map((columns, i) => {
      const from = this.x.values[0] + i * step;
      if (!isOwn && (from >= counts.x.high || from + step <= counts.x.low)) return 0;
      return counts.fullest(isOwn ? columns : channelsIn(counts.x, [from, from + step]), [0, 1]).count;
    });
  }

  /** @param {Picture} picture */
  drawSteps({ counts, overlays, levels: { log, floor, ceiling } }) {
    const { context, x } = this;
    const series = [counts, ...overlays.map((overlay) => overlay.counts)].map((one) =>
      one && !one.is2d ? this.heightsOf(one, counts.x) : [],
    );
    const low = log ? Math.max(floor ?? 0, 0.5) : (floor ?? Math.min(...series.map((all) => Math.min(...all, 0))));
    const top = Math.max(...series.map((all) => Math.max(...all, 2))) * (log ? 1.5 : 1.06);
    const y = (this.y = new Scale([low, Math.max(ceiling ?? top, low + 1)], this.y.pixels, log));
    context.strokeStyle = this.colour("rule");
    for (const tick of y.ticks(45, 1)) context.strokeRect(x.pixels[0], y.pixel(tick), x.pixels[1] - x.pixels[0], 0);
    this.inFrame(() =>
      series.forEach((heights, number) => {
        context.beginPath();
        context.moveTo(x.pixels[0], y.pixel(0));
        heights.forEach((height, i) =>
          [i, i + 1].forEach((edge) => context.lineTo(x.pixels[0] + edge / devicePixelRatio, y.pixel(height))),
        );
        context.lineTo(x.pixels[1], y.pixel(0));
        context.strokeStyle = context.fillStyle = this.colour(`series${number}`);
        context.stroke();
        context.globalAlpha = number ? 0 : 0.2;
        context.fill();
        context.globalAlpha = 1;
      }),
    );
    overlays.forEach(({ name }, i) => {
      const room = (x.pixels[1] - x.pixels[0]) * 0.7;
      this.text(name, x.pixels[1] - 5, y.pixels[1] + 10 + 13 * i, "right", `series${i + 1}`, room);
    });
  }

  /** @param {Picture} picture @param {boolean} withBar */
  drawMap({ counts, levels: { log, floor, ceiling } }, withBar) {
    const { context, x, y, columns, rows } = this;
    const fullest = new Int32Array(columns.length * rows.length);
    rows.forEach(([first, end], line) => {
      const out = fullest.subarray(line * columns.length);
      for (let channel = first; channel < end; ++channel) {
        const row = counts.row(channel);
        columns.forEach(([from, to], i) => {
          for (let at = from; at < to; ++at) if (row[at] > out[i]) out[i] = row[at];
        });
      }
    });
    const low = Math.max(floor ?? 0, log ? 1 : 0);
    const levels = new Scale(
      [low, Math.max(ceiling ?? fullest.reduce((a, b) => Math.max(a, b), 2), low + 1)],
      y.pixels,
      log,
    );
    const [left, top] = [x.pixels[0], y.pixels[1]].map((pixel) => Math.round(pixel * devicePixelRatio));
    const image = context.getImageData(left, top, columns.length, rows.length);
    const pixels = new Uint32Array(image.data.buffer);
    for (let i = 0; i < pixels.length; ++i)
      if (fullest[i] > 0 && fullest[i] >= low)
        pixels[i] = PALETTE[Math.min(Math.round(levels.share(fullest[i]) * 255), 255)];
    context.putImageData(image, left, top);
    if (!withBar) return;
    const bar = context.createLinearGradient(0, y.pixels[0], 0, y.pixels[1]);
    RAMP.forEach((colour, i) => bar.addColorStop(i / (RAMP.length - 1), `rgb(${colour})`));
    context.fillStyle = bar;
    context.fillRect(x.pixels[1] + 8, y.pixels[1], 9, y.pixels[0] - y.pixels[1]);
    for (const tick of levels.ticks(45, 1)) this.text(countLabel(tick), x.pixels[1] + 21, levels.pixel(tick), "left");
  }

  /** @param {string[]} titles @param {number} finest */
  drawAxes(titles, finest) {
    const { context, x, y } = this;
    const [left, right] = x.pixels;
    const [bottom, top] = y.pixels;
    context.strokeStyle = this.colour("faint");
    context.strokeRect(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1);
    const label = (/** @type {number} */ tick) =>
      Math.abs(tick) < 1e7 ? format(tick, 9) : Number(tick.toPrecision(12)).toExponential();
    const widest = Math.max(...x.ticks(70, finest).map((tick) => context.measureText(label(tick)).width));
    for (const tick of x.ticks(Math.max(70, widest + 20), finest)) {
      const half = context.measureText(label(tick)).width / 2;
      context.strokeRect(x.pixel(tick), bottom, 0, 4);
      this.text(label(tick), clamp(x.pixel(tick), half, this.canvas.clientWidth - half - 1), bottom + 12, "center");
    }
    for (const tick of y.ticks(45, this.is2d ? 0 : 1)) {
      context.strokeRect(left, y.pixel(tick), -4, 0);
      this.text(this.is2d ? format(tick, 6) : countLabel(tick), left - 6, y.pixel(tick), "right");
    }
    this.text(titles[0], (left + right) / 2, bottom + 26, "center", "faint", right - left);
    context.rotate(-Math.PI / 2);
    this.text(titles[1], -(top + bottom) / 2, 9, "center", "faint", bottom - top + 8);
    context.rotate(Math.PI / 2);
  }

  /**
   * Replaces those that were drawn before.
   * @param {Counts} counts @param {Outline[]} outlines @param {Fit[]} fits
   */
  drawMarks(counts, outlines, fits) {
    if (!this.picture) return;
    this.context.putImageData(this.picture, 0, 0);
    this.inFrame(() => {
      this.context.lineWidth = 1.5;
      outlines.forEach((outline, number) => this.drawOutline(outline, number));
      for (const fit of fits) this.drawFit(counts, fit);
    });
  }

  /** @param {Outline} outline @param {number} number */
  drawOutline({ points, closed, colour, label = "", handles }, number) {
    const { context, x, y } = this;
    const corners = this.is2d
      ? points.map((point) => [x.pixel(point.x), y.pixel(point.y)])
      : points.flatMap((point, i) => [i, 1 - i].map((end) => [x.pixel(point.x), end * 1e4 - 5]));
    context.beginPath();
    for (const [cornerX, cornerY] of corners) context.lineTo(cornerX, cornerY);
    if (closed) context.closePath();
    context.strokeStyle = context.fillStyle = this.colour(colour);
    context.stroke();
    context.globalAlpha = closed ? 0.07 : 0;
    context.fill();
    context.globalAlpha = 1;
    for (const point of handles ? points : [])
      context.fillRect(
        x.pixel(point.x) - 3,
        (this.is2d ? y.pixel(point.y) : (y.pixels[0] + y.pixels[1]) / 2) - 3,
        6,
        6,
      );
    const labelY = this.is2d ? corners[0][1] - 8 : y.pixels[1] + 10 + 13 * (number % 8);
    this.text(label, corners[0][0] + 4, labelY, "left", colour);
  }

  /**
   * The whole curve, and its background dashed.
   * @param {Counts} counts @param {Fit} fit
   */
  drawFit(counts, { low, high, offset, slope, gaussians }) {
    const { context, x, y } = this;
    const [from, to] = [low, high + 1].map((channel) => clamp(x.pixel(placeOf(counts.x, channel)), ...x.pixels));
    context.strokeStyle = this.colour("fit");
    for (const peaks of gaussians.length ? [[], gaussians] : [gaussians]) {
      context.setLineDash(peaks === gaussians ? [] : [4, 3]);
      context.beginPath();
      for (let pixel = from; pixel <= to; pixel += 0.25) {
        const at = channelsBelow(counts.x, x.value(pixel)) - 0.5;
        const count = peaks.reduce(
          (sum, { height, centre, sigma }) => sum + height * Math.exp(-(((at - centre) / sigma) ** 2) / 2),
          offset + slope * at,
        );
        context.lineTo(pixel, y.pixel(count));
      }
      context.stroke();
    }
  }
}
