// Reads layouts that come from outside: the page's own files, and Xamine's.
import { clamp, edgesOf } from "./counts.js";
import { is2d, newView } from "./model.js";

/**
 * @typedef {import("./model.js").Layout} Layout
 * @typedef {import("./model.js").Spectrum} Spectrum
 * @typedef {import("./model.js").View} View
 */

export const LARGEST_SIDE = 10;
export const MOST_OVERLAYS = 8;
export const MOST_PEAKS = 6;

/** @param {any} view @returns {View} */
function checkedView(view) {
  const number = (/** @type {unknown} */ value) => (Number.isFinite(value) ? Number(value) : null);
  /** @returns {[number, number] | null} */
  const span = (/** @type {any} */ ends) =>
    number(ends?.[0]) !== null && number(ends[1]) !== null && ends[0] < ends[1] ? [ends[0], ends[1]] : null;
  /** @type {any[]} */
  const region = Array.isArray(view?.region) ? view.region : [];
  return {
    spectrum: String(view?.spectrum ?? ""),
    overlays: Array.isArray(view?.overlays) ? view.overlays.slice(0, MOST_OVERLAYS).map(String) : [],
    x: span(view?.x),
    y: span(view?.y),
    log: view?.log === true,
    floor: number(view?.floor),
    ceiling: number(view?.ceiling),
    region: region.length > 1 ? region.map((point) => ({ x: number(point?.x) ?? 0, y: number(point?.y) ?? 0 })) : null,
    peaks: clamp(Math.round(number(view?.peaks) ?? 0), 0, MOST_PEAKS),
  };
}

/**
 * A copy with every field of its proper type.
 * @param {any} layout @returns {Layout}
 */
export function checkedLayout({ format = 1, columns, rows, views, chosen, enlarged }) {
  if (format !== 1) throw new Error("a later muster wrote it");
  if (!Array.isArray(views)) throw new Error("it is not a layout");
  if (![columns, rows].every((side) => Number.isInteger(side) && side >= 1 && side <= LARGEST_SIDE))
    throw new Error(`a grid has 1 to ${LARGEST_SIDE} columns and rows`);
  return {
    columns,
    rows,
    views: views.slice(0, LARGEST_SIDE ** 2).map(checkedView),
    chosen: clamp(Math.round(Number(chosen)) || 0, 0, columns * rows - 1),
    enlarged: enlarged === true,
  };
}

/** @param {View} view @param {Spectrum} spectrum @param {number[]} channels Both ends are included. */
function expand(view, spectrum, channels) {
  const columns = spectrum.xparameters.length;
  const isSummary = is2d(spectrum) && spectrum.axes.length === 1;
  const axes = isSummary ? [{ low: 0, high: columns, bins: columns }, ...spectrum.axes] : spectrum.axes;
  if (channels.length !== 2 * axes.length)
    throw new Error(`${spectrum.name} is ${axes.length}-D, and this zoom is not`);
  // Xamine's axes have two more channels, for the under- and overflow.
  [view.x, view.y = null] = axes.map((axis, i) => {
    const [first, last] = channels.slice(2 * i);
    if (first > last || first >= axis.bins || last > axis.bins + 1)
      throw new Error(`${spectrum.name} has the channels 0 to ${axis.bins - 1}`);
    return edgesOf(axis, [first, Math.min(last + 1, axis.bins)]);
  });
}

/**
 * Of a `.win` file.
 * @param {string} text @param {Map<string, Spectrum>} spectra @returns {Layout}
 */
export function parseWinFile(text, spectra) {
  const byCase = new Map([...spectra.keys()].map((name) => [name.toLowerCase(), name]));
  /** @type {Layout} */
  const layout = { columns: 0, rows: 0, views: [], chosen: 0, enlarged: false };
  /** @type {View | null} */
  let view = null;
  const indexOf = (/** @type {number[]} */ [column, row]) => {
    if (!(column < layout.columns && row < layout.rows)) throw new Error("that pane is outside the grid");
    return row * layout.columns + column;
  };
  const take = (/** @type {string} */ line) => {
    const [, before, quoted] = /^([^"#]*)(?:"([^"]*)")?/.exec(line) ?? [];
    const [keyword, second] = before.toLowerCase().match(/[a-z]+/g) ?? [];
    const numbers = (before.match(/\d+/g) ?? []).map(Number);
    const name = spectra.has(quoted) ? quoted : (byCase.get(quoted?.toLowerCase()) ?? quoted);
    if (!keyword) return;
    if (keyword === "geometry") {
      Object.assign(layout, checkedLayout({ columns: numbers[0], rows: numbers[1], views: [] }));
      layout.views = Array.from({ length: layout.columns * layout.rows }, () => newView());
      if (second === "zoomed") Object.assign(layout, { chosen: indexOf(numbers.slice(2)), enlarged: true });
    } else if (!layout.columns) {
      throw new Error("a .win file begins with Geometry");
    } else if (keyword === "window" || keyword === "superimpose") {
      if (!name) throw new Error("the spectrum needs a name in double quotes; a slot's number will not do");
      if (keyword === "window") view = layout.views[indexOf(numbers)] = newView(name);
      else view?.overlays.push(name);
    } else if (keyword === "endwindow") {
      view = null;
    } else if (view) {
      const spectrum = spectra.get(view.spectrum);
      if (keyword === "expanded" && spectrum) expand(view, spectrum, numbers);
      if (keyword === "countsaxis") view.log = second === "log";
      if (keyword === "floor") view.floor = numbers[0];
      if ((keyword === "scale" || keyword === "ceiling") && numbers[0] > 0)
        view.ceiling = Math.min(view.ceiling ?? Infinity, numbers[0]);
    }
  };
  text.split(/\r\n?|\n/).forEach((line, i) => {
    try {
      take(line);
    } catch (fault) {
      throw new Error(`line ${i + 1}: ${fault instanceof Error ? fault.message : fault}`);
    }
  });
  if (!layout.columns) throw new Error("it is empty");
  if (view) throw new Error("it ends before its last Endwindow");
  return layout;
}
