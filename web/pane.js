// One plot of the grid, and what the pointer does in it.
import { channelOf, fetchCounts } from "./api.js";
import { find, format } from "./dom.js";
import { Plot, wholeChannels } from "./plot.js";

/**
 * @typedef {import("./api.js").Point} Point
 * @typedef {import("./api.js").Spectrum} Spectrum
 * @typedef {import("./plot.js").Outline} Outline
 * @typedef {object} Owner
 * @property {() => string} mode
 * @property {(pane: Pane) => void} choose
 * @property {(pane: Pane, points: Point[]) => void} marked  A range or a polygon is complete.
 * @property {(pane: Pane) => void} redrawn  Its counts or its mark may have changed.
 */

const NEAR_PIXELS = 7;

/** @param {Spectrum} spectrum */
export function gateOf(spectrum) {
  return ["-TRUE-", "-Ungated-"].includes(spectrum.gate) ? "" : spectrum.gate;
}

/** @param {import("./api.js").Gate} gate */
export function gateLabel({ name, type }) {
  return type === "F" ? `${name} (deleted or false)` : name;
}

/** @param {Spectrum} spectrum */
function axisLabels({ type, axes, parameters, xparameters, yparameters }) {
  const names = (/** @type {string[]} */ list) => (list.length > 2 ? `${list[0]} … ${list.at(-1)}` : list.join(", "));
  if (type === "2dmproj") return [names(parameters), "counts"];
  if (type === "s" || type === "gs") return ["column", names(xparameters)];
  return [names(xparameters), axes.length === 1 ? "counts" : names(yparameters.length ? yparameters : xparameters)];
}

/**
 * Those that lie on the spectrum's own parameters.
 * @param {Spectrum} spectrum
 * @param {import("./api.js").Gate[]} gates
 * @returns {Outline[]}
 */
function outlinesOn(spectrum, gates) {
  const own = JSON.stringify(spectrum.parameters);
  const types =
    /** @type {Record<string, string[]>} */ ({ 1: ["s"], 2: ["c", "b"], g1: ["gs"], g2: ["gc", "gb"] })[
      spectrum.type
    ] ?? [];
  return gates
    .filter((gate) => types.includes(gate.type) && JSON.stringify(gate.parameters) === own)
    .map(({ name, type, points, low = 0, high = 0 }) => ({
      label: name,
      points: points ?? [
        { x: low, y: 0 },
        { x: high, y: 0 },
      ],
      closed: !type.endsWith("b"),
    }));
}

export class Pane {
  /** @type {Spectrum | null} */
  spectrum = null;
  /** @type {import("./api.js").Counts | null} */
  counts = null;
  /** @type {import("./plot.js").View} */
  view = { x: null, y: null, log: false };
  /** @type {Outline[]} */
  gates = [];
  /**
   * What is being drawn, or was last integrated.
   * @type {Outline | null}
   */
  marked = null;
  /** @type {Point | null} */
  dragStart = null;
  /** @type {Point[]} */
  corners = [];
  /** The spectrum that it shows whenever there is one, so that it survives being defined anew. */
  wanted = "";
  note = "";
  loading = false;
  stale = true;

  /** @param {Owner} owner */
  constructor(owner) {
    this.owner = owner;
    this.element = /** @type {HTMLElement} */ (
      find(".pane", HTMLElement, find("#pane", HTMLTemplateElement).content).cloneNode(true)
    );
    const canvas = find("canvas", HTMLCanvasElement, this.element);
    this.plot = new Plot(canvas);
    new ResizeObserver(() => this.draw()).observe(canvas);
    this.element.addEventListener("pointerdown", () => owner.choose(this));
    this.element.addEventListener("focus", () => owner.choose(this));
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    canvas.addEventListener("pointerdown", (event) => this.onPress(event));
    canvas.addEventListener("pointermove", (event) => this.onMove(event));
    canvas.addEventListener("pointerup", (event) => this.onRelease(event));
    canvas.addEventListener("pointerleave", () => (this.part("readout").textContent = ""));
    canvas.addEventListener("dblclick", () => owner.mode() === "zoom" && this.setView({ x: null, y: null }));
    this.show(null, []);
  }

  /** @param {string} name */
  part(name) {
    return find(`.${name}`, HTMLElement, this.element);
  }

  /**
   * Keeps the zoom if only the gates have changed.
   * @param {Spectrum | null} spectrum
   * @param {import("./api.js").Gate[]} gates
   */
  show(spectrum, gates) {
    const essence = (/** @type {Spectrum | null} */ of) => JSON.stringify([of?.name, of?.axes]);
    if (essence(spectrum) !== essence(this.spectrum)) {
      Object.assign(this, {
        counts: null,
        note: "",
        stale: true,
        marked: null,
        corners: [],
        view: { x: null, y: null, log: this.view.log },
      });
    }
    this.spectrum = spectrum;
    this.gates = spectrum ? outlinesOn(spectrum, gates) : [];
    this.element.classList.toggle("empty", !spectrum);
    this.part("name").textContent = this.wanted;
    const applied = gates.find(({ name }) => name === spectrum?.gate);
    this.part("gate").textContent = applied ? `if ${gateLabel(applied)}` : "";
    this.draw();
  }

  /** Each pane goes at its own pace, so that a large spectrum holds up no other. */
  async refresh() {
    const name = this.spectrum?.name;
    if (name === undefined || this.loading || !this.stale) return;
    this.loading = true;
    this.stale = false;
    const result = await fetchCounts(name).then(
      (counts) => ({ counts, note: "" }),
      (fault) => ({ note: fault.message }),
    );
    this.loading = false;
    if (this.spectrum?.name !== name) return;
    Object.assign(this, result);
    this.draw();
    this.owner.redrawn(this);
  }

  /** @param {Partial<import("./plot.js").View>} change */
  setView(change) {
    Object.assign(this.view, change);
    this.draw();
  }

  draw() {
    if (!this.spectrum || !this.counts)
      return this.plot.clear(
        this.spectrum ? this.note : this.wanted ? "It has been deleted" : "Choose a spectrum from the list",
      );
    this.plot.draw(this.counts, this.view, axisLabels(this.spectrum));
    this.mark(this.marked);
  }

  /** @param {Outline | null} outline */
  mark(outline) {
    this.marked = outline;
    this.plot.drawOutlines(this.gates, outline);
  }

  abandonDrawing() {
    this.dragStart = null;
    this.corners = [];
    this.mark(null);
    this.owner.redrawn(this);
  }

  /** @param {PointerEvent} event @returns {Point} */
  pointOf(event) {
    return { x: this.plot.x.value(event.offsetX), y: this.plot.y.value(event.offsetY) };
  }

  /** @param {Point} a @param {Point} b */
  isNear(a, b) {
    const { x, y, is2d } = this.plot;
    return Math.hypot(x.pixel(a.x) - x.pixel(b.x), is2d ? y.pixel(a.y) - y.pixel(b.y) : 0) < NEAR_PIXELS;
  }

  /** @param {PointerEvent} event */
  onPress(event) {
    if (!this.counts || event.button !== 0) return;
    const point = this.pointOf(event);
    if (!this.counts.is2d || this.owner.mode() === "zoom") {
      this.dragStart = point;
      this.plot.canvas.setPointerCapture(event.pointerId);
    } else if (
      this.corners.some((corner, i) => (i === 0 || i === this.corners.length - 1) && this.isNear(corner, point))
    ) {
      this.closePolygon();
    } else {
      this.corners.push(point);
    }
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const { counts, dragStart: from } = this;
    if (!counts) return;
    const to = this.pointOf(event);
    const count = counts.row(channelOf(counts.y, to.y))[channelOf(counts.x, to.x)] ?? 0;
    this.part("readout").textContent =
      `${format(to.x, 5)}${counts.is2d ? `; ${format(to.y, 5)}` : ""} → ${format(count)}`;
    if (from) {
      this.mark({
        label: "",
        closed: true,
        points: counts.is2d ? [from, { x: to.x, y: from.y }, to, { x: from.x, y: to.y }] : [from, to],
      });
    } else if (this.corners.length) {
      this.mark({ label: "", closed: false, points: [...this.corners, to] });
    }
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const { counts, dragStart: from } = this;
    if (!counts || !from) return;
    const to = this.pointOf(event);
    this.abandonDrawing();
    if (this.isNear(from, to)) return;
    if (this.owner.mode() !== "zoom") return this.finish([from, to]);
    this.setView({
      x: wholeChannels(counts.x, [from.x, to.x]),
      y: counts.is2d ? wholeChannels(counts.y, [from.y, to.y]) : null,
    });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.key === "Escape") this.abandonDrawing();
    if (event.key === "Enter") this.closePolygon();
    if (event.key === "Backspace") this.corners.pop();
  }

  closePolygon() {
    if (this.corners.length >= 3) this.finish(this.corners.splice(0));
  }

  /** @param {Point[]} points */
  finish(points) {
    this.mark({ label: "", closed: true, points });
    this.owner.marked(this, points);
  }
}
