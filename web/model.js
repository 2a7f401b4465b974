// All that the page knows. Whoever alters it calls `changed`, and everything is then drawn from it.
import { channelsIn, clamp } from "./counts.js";

/**
 * @typedef {import("./counts.js").Axis} Axis
 * @typedef {import("./counts.js").Counts} Counts
 * @typedef {import("./counts.js").Point} Point
 * @typedef {import("./counts.js").Span} Span
 *
 * @typedef {{id: number, name: string, type: string, parameters: string[], xparameters: string[],
 *            yparameters: string[], axes: Axis[], gate: string, snapshot: boolean}} Spectrum
 * @typedef {{name: string, type: string, parameters?: string[], low?: number, high?: number, points?: Point[],
 *            gates?: string[], value?: number}} Gate
 * @typedef {{name: string, units: string, axis?: Axis}} Parameter
 * @typedef {{name?: string, spectrum: string, type: string, low: number, high: number,
 *            results: Record<string, number>, offset: number, slope: number,
 *            gaussians: {height: number, centre: number, sigma: number}[]}} Fit  Its curve is over channels.
 *
 * @typedef {object} State
 * @property {number} time_s
 * @property {boolean} analysing
 * @property {string} state
 * @property {number | null} run
 * @property {string} title
 * @property {string} source
 * @property {number} events
 * @property {number} rejected
 * @property {{source: number, totals: number[], rates: number[]}[]} scalers
 * @property {number[]} busy_s
 * @property {[number, string][]} warnings
 * @property {string} failure
 * @property {boolean} exhausted
 * @property {boolean} replayable
 * @property {boolean} may_change
 * @property {boolean} takes_token
 * @property {string[]} earlier_counts  Spectra with counts from before their gate changed.
 * @property {string} definitions  These two change whenever what they name does.
 * @property {number} counts
 *
 * @typedef {object} View  What one pane shows. Spectra go by name, so that it survives their being defined anew.
 * @property {string} spectrum
 * @property {string[]} overlays
 * @property {Span | null} x  The zoom, in axis units.
 * @property {Span | null} y
 * @property {boolean} log
 * @property {number | null} floor  The range of counts, where it is not automatic.
 * @property {number | null} ceiling
 * @property {Point[] | null} region  To integrate. In 1-D, its two ends.
 * @property {number} peaks  To fit in the region.
 *
 * @typedef {object} Layout
 * @property {number} columns
 * @property {number} rows
 * @property {View[]} views  Row by row. Those beyond a smaller grid are kept.
 * @property {number} chosen
 * @property {boolean} enlarged  The chosen pane fills the grid.
 */

/** @param {string} [spectrum] @param {boolean} [log] @returns {View} */
export function newView(spectrum = "", log = false) {
  return { spectrum, overlays: [], x: null, y: null, log, floor: null, ceiling: null, region: null, peaks: 0 };
}

export const model = {
  // From the server.
  /** Why there is no news; empty while there is. */
  silence: "Connecting",
  /** @type {State[]} Of the last few seconds, for rates. */
  recent: [],
  revision: "",
  /** @type {Map<string, Spectrum>} In the order of the list. */
  spectra: new Map(),
  /** @type {Map<string, Gate>} */
  gates: new Map(),
  /** @type {Map<string, Parameter>} */
  parameters: new Map(),
  /** @type {Fit[]} */
  fits: [],
  /** @type {Map<string, {id: number, counts?: Counts, note: string, stale: boolean, loading: boolean}>} */
  contents: new Map(),
  /** @type {WeakMap<View, {question: string, counts?: Counts, fit?: Fit, note: string, loading: boolean}>} */
  viewFits: new WeakMap(),

  // From the user. The layout is remembered; the rest is of the moment.
  /** @type {Layout} */
  layout: { columns: 2, rows: 2, views: [], chosen: 0, enlarged: false },
  /** @type {string} zoom, gate, integrate or fit. */
  mode: "zoom",
  /** @type {{view: View, pixel?: Point, channel?: Point} | null} Where the pointer is, or the keyboard's cursor. */
  cursor: null,
  /** @type {{view: View, points: Point[], closed: boolean} | null} What is being drawn. */
  sketch: null,
  /** @type {(Gate & {seen: Gate}) | null} A gate whose corners have been moved, and not yet saved. */
  draft: null,
};

/** @type {(() => void)[]} */
const observers = [];
let scheduled = false;

/** @param {() => void} observer */
export function observe(observer) {
  observers.push(observer);
}

export function changed() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    for (const observer of observers) observer();
  });
}

/** @template {object} T @param {T} part Of the model. @param {Partial<T>} values */
export function update(part, values) {
  Object.assign(part, values);
  changed();
}

export function latestState() {
  return model.recent.at(-1);
}

export function mayChange() {
  return !model.silence && Boolean(latestState()?.may_change);
}

/** @param {number} index */
export function viewAt(index) {
  const { views } = model.layout;
  while (views.length <= index) views.push(newView());
  return views[index];
}

export function chosenView() {
  return viewAt(model.layout.chosen);
}

export function shownIndices() {
  const { columns, rows, chosen, enlarged } = model.layout;
  return enlarged ? [chosen] : Array.from({ length: columns * rows }, (_, i) => i);
}

/** @param {number} index */
export function choose(index) {
  const chosen = clamp(index, 0, model.layout.columns * model.layout.rows - 1);
  if (chosen !== model.layout.chosen) model.sketch = null;
  update(model.layout, { chosen });
}

/**
 * In the chosen pane.
 * @param {string} name
 */
export function show(name) {
  if (chosenView().spectrum !== name) update(chosenView(), newView(name, chosenView().log));
  update(model, { sketch: null, cursor: null });
}

/** @param {string} name */
export function countsOf(name) {
  return model.contents.get(name)?.counts;
}

/** @param {Spectrum} spectrum */
export function is2d(spectrum) {
  return spectrum.axes.length === 2 || spectrum.type === "s" || spectrum.type === "gs";
}

/** @param {Spectrum} spectrum */
export function gateOf(spectrum) {
  return ["-TRUE-", "-Ungated-"].includes(spectrum.gate) ? "" : spectrum.gate;
}

/**
 * Deleting a gate makes it false.
 * @param {string} name
 */
export function gateLabel(name) {
  return model.gates.get(name)?.type === "F" ? `${name} (deleted or false)` : name;
}

/**
 * Those that lie on the spectrum's own parameters, with the draft in place.
 * @param {Spectrum} spectrum
 */
export function gatesOn(spectrum) {
  const own = JSON.stringify(spectrum.parameters);
  /** @type {Record<string, string[]>} */
  const types = { 1: ["s"], 2: ["c", "b"], g1: ["gs"], g2: ["gc", "gb"] };
  return [...model.gates.values()]
    .filter((gate) => types[spectrum.type]?.includes(gate.type) && JSON.stringify(gate.parameters) === own)
    .map((gate) => (gate.name === model.draft?.name ? model.draft : gate));
}

/**
 * A slice's are its two ends.
 * @param {Gate} gate @returns {Point[]}
 */
export function cornersOf({ points, low = 0, high = 0 }) {
  return points ?? [low, high].map((x) => ({ x, y: 0 }));
}

/**
 * The name and the units of x and of y.
 * @param {Spectrum} spectrum
 */
export function axisTitles({ type, axes, parameters, xparameters, yparameters }) {
  const title = (/** @type {string[]} */ names) => {
    const units = new Set(names.map((name) => model.parameters.get(name.split(" ")[0])?.units ?? ""));
    const [shared] = units.size === 1 && !units.has("unknown") ? units : [""];
    return { name: names.length > 2 ? `${names[0]} … ${names.at(-1)}` : names.join(", "), units: shared };
  };
  const plain = (/** @type {string} */ name) => ({ name, units: "" });
  if (type === "s" || type === "gs") return [plain("column"), title(xparameters)];
  if (type === "b") return [plain(`bit of ${parameters[0]}`), plain("counts")];
  if (type === "S") return [title(parameters.slice(0, 1)), title(parameters.slice(1))];
  if (axes.length === 1) return [title(type === "2dmproj" ? parameters : xparameters), plain("counts")];
  return [title(xparameters), title(yparameters.length ? yparameters : xparameters)];
}

/**
 * How far a strip chart's window has moved on. Its zoom goes with it.
 * @param {View} view @param {Counts} counts
 */
export function driftOf(view, counts) {
  const spectrum = model.spectra.get(view.spectrum);
  return spectrum?.type === "S" ? counts.x.low - spectrum.axes[0].low : 0;
}

/**
 * The columns and rows in view.
 * @param {View} view @param {Counts} counts @returns {[Span, Span]}
 */
export function visibleChannels(view, counts) {
  const within = (/** @type {Axis} */ axis, /** @type {number[] | undefined} */ span) =>
    span && span[0] < axis.high && span[1] > axis.low ? channelsIn(axis, span) : undefined;
  const x = view.x?.map((value) => value + driftOf(view, counts));
  return [
    within(counts.x, x) ?? [0, counts.x.bins],
    within(counts.y, view.y ?? undefined) ?? [0, Math.max(counts.y.bins, 1)],
  ];
}
