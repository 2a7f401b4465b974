// One plot of the grid, drawn from its view.
import { channelsIn, edgesOf, placeOf } from "./counts.js";
import { find, format, formatTo, setText } from "./dom.js";
import { listenTo } from "./gestures.js";
import { axisTitles, changed, cornersOf, countsOf, gateLabel, gateOf, gatesOn } from "./model.js";
import { latestState, model, viewAt, visibleChannels } from "./model.js";
import { Plot } from "./plot.js";

/**
 * @typedef {import("./counts.js").Counts} Counts
 * @typedef {import("./model.js").Spectrum} Spectrum
 * @typedef {import("./model.js").View} View
 * @typedef {import("./plot.js").Outline} Outline
 */

/**
 * A place on an axis, with its units.
 * @param {import("./counts.js").Axis} axis @param {number} value @param {string} units
 */
export function placeLabel(axis, value, units) {
  return `${formatTo(value, (axis.high - axis.low) / axis.bins / 10)} ${units}`.trim();
}

/** @param {Spectrum} spectrum */
export function gateNote(spectrum) {
  const hasEarlier = latestState()?.earlier_counts.includes(spectrum.name);
  if (!gateOf(spectrum)) return hasEarlier ? "partly gated" : "";
  return `${hasEarlier ? "partly " : ""}if ${gateLabel(gateOf(spectrum))}`;
}

/**
 * In 1-D, the whole channels that are summed.
 * @param {View} view @param {Counts} counts
 */
export function regionOf({ region }, counts) {
  if (!region || counts.is2d) return region && region.length > 2 ? region : null;
  const ends = [region[0].x, region[1].x];
  if (Math.max(...ends) <= counts.x.low || Math.min(...ends) >= counts.x.high) return null;
  return edgesOf(counts.x, channelsIn(counts.x, ends)).map((x) => ({ x, y: 0 }));
}

/**
 * Those of Tcl and REST, and the view's own.
 * @param {View} view
 */
export function fitsOf(view) {
  const own = model.viewFits.get(view)?.fit;
  return [...model.fits.filter((fit) => fit.spectrum === view.spectrum), ...(own ? [own] : [])];
}

export class Pane {
  /** @type {unknown[]} What the picture was drawn from. */
  pictured = [];
  marked = "";

  /** @param {number} index */
  constructor(index) {
    this.index = index;
    const template = find(".pane", HTMLElement, find("#pane", HTMLTemplateElement).content);
    this.element = /** @type {HTMLElement} */ (template.cloneNode(true));
    this.plot = new Plot(find("canvas", HTMLCanvasElement, this.element));
    new ResizeObserver(changed).observe(this.plot.canvas);
    listenTo(this);
  }

  get view() {
    return viewAt(this.index);
  }

  get counts() {
    return countsOf(this.view.spectrum);
  }

  /** @param {string} name @param {string} text */
  setPart(name, text) {
    const part = find(`.${name}`, HTMLElement, this.element);
    setText(part, text);
    part.title = text;
  }

  draw() {
    const { view, counts, element } = this;
    const spectrum = model.spectra.get(view.spectrum);
    const isChosen = this.index === model.layout.chosen;
    element.classList.toggle("chosen", isChosen);
    element.tabIndex = isChosen ? 0 : -1; // So that Tab passes the grid without choosing another.
    element.setAttribute("aria-label", view.spectrum || "An empty pane");
    this.setPart("name", view.spectrum);
    this.setPart("gate", spectrum ? gateNote(spectrum) : "");
    const missing = view.spectrum ? "No spectrum has this name now" : "Choose a spectrum from the list";
    this.setPart("note", counts ? "" : spectrum ? (model.contents.get(view.spectrum)?.note ?? "") : missing);
    if (spectrum && counts) return this.drawCounts(spectrum, counts);
    this.setPart("readout", "");
    if (this.pictured.length) this.plot.clear();
    this.pictured = [];
  }

  /** @param {Spectrum} spectrum @param {Counts} counts */
  drawCounts(spectrum, counts) {
    const { view, plot } = this;
    const axes = axisTitles(spectrum);
    const overlays = counts.is2d ? [] : view.overlays.map((name) => ({ name, counts: countsOf(name) }));
    const look = {
      channels: visibleChannels(view, counts),
      finest: ["s", "gs", "b"].includes(spectrum.type) ? 1 : 0,
      levels: { log: view.log, floor: view.floor, ceiling: view.ceiling },
      titles: axes.map(({ name, units }) => (units ? `${name} (${units})` : name)),
    };
    const screen = [plot.canvas.clientWidth, plot.canvas.clientHeight, devicePixelRatio, plot.colour("paper")];
    const sources = [JSON.stringify([look, screen, view.overlays]), counts, ...overlays.map((one) => one.counts)];
    const isStale = sources.some((source, i) => source !== this.pictured[i]);
    if (isStale) plot.draw({ counts, overlays, ...look });
    this.pictured = sources;

    const at = this.cursorChannel(counts);
    const isSummary = counts.is2d && spectrum.axes.length === 1;
    const x =
      at && (isSummary ? spectrum.xparameters[at.x] : placeLabel(counts.x, placeOf(counts.x, at.x), axes[0].units));
    const y = at && counts.is2d ? `; ${placeLabel(counts.y, placeOf(counts.y, at.y), axes[1].units)}` : "";
    this.setPart("readout", at ? `${x}${y} → ${format(counts.row(at.y)[at.x])}` : "");

    const outlines = this.outlines(spectrum, counts);
    const marked = JSON.stringify([outlines, fitsOf(view)]);
    if (isStale || marked !== this.marked) plot.drawMarks(counts, outlines, fitsOf(view));
    this.marked = marked;
  }

  /** @param {Counts} counts */
  cursorChannel(counts) {
    const { cursor } = model;
    if (cursor?.view !== this.view) return undefined;
    if (cursor.pixel) return this.plot.channelAt(counts, cursor.pixel);
    const { channel } = cursor;
    return channel && channel.x < counts.x.bins && channel.y < Math.max(counts.y.bins, 1) ? channel : undefined;
  }

  /** @param {Spectrum} spectrum @param {Counts} counts */
  outlines(spectrum, counts) {
    const { view } = this;
    const { sketch, cursor } = model;
    /** @type {Outline[]} */
    const outlines = gatesOn(spectrum).map((gate) => ({
      points: cornersOf(gate),
      closed: !gate.type.endsWith("b"),
      colour: "gate",
      label: gate === model.draft ? `${gate.name} (not saved)` : gate.name,
      handles: model.mode === "gate" && this.index === model.layout.chosen,
    }));
    const region = regionOf(view, counts);
    if (region) outlines.push({ points: region, closed: true, colour: "ink" });
    const { x, y } = this.plot;
    const isKeyed = cursor?.view === view && cursor.channel;
    const centre = isKeyed && { x: placeOf(counts.x, isKeyed.x + 0.5), y: placeOf(counts.y, isKeyed.y + 0.5) };
    if (centre) outlines.push({ points: [centre], closed: false, colour: "ink", handles: true });
    if (sketch?.view !== view) return outlines;
    const next =
      centre || (cursor?.view === view && cursor.pixel && { x: x.value(cursor.pixel.x), y: y.value(cursor.pixel.y) });
    const points = sketch.closed || !next ? sketch.points : [...sketch.points, next];
    return [...outlines, { points, closed: sketch.closed, colour: "ink" }];
  }
}
