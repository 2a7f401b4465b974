// The server's routes. A failure throws an Error whose message is for the user.

/**
 * @typedef {{low: number, high: number, bins: number}} Axis
 * @typedef {{x: number, y: number}} Point
 * @typedef {{name: string, type: string, parameters: string[], xparameters: string[], yparameters: string[],
 *            axes: Axis[], gate: string}} Spectrum
 * @typedef {{name: string, type: string, parameters?: string[], low?: number, high?: number, points?: Point[]}} Gate
 * @typedef {Record<string, string | number | (string | number)[]>} Query
 */

const PATIENCE_MS = 35000;

// After the #, so that it stays out of Referer headers.
const token = new URLSearchParams(location.hash.slice(1)).get("token");

/** @param {string} path @param {Query} query */
function request(path, query) {
  const pairs = Object.entries(query).flatMap(([key, values]) => [values].flat().map((value) => [key, String(value)]));
  // A dead tunnel never answers, and must not pass for a quiet run.
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const reply = fetch(`${path}?${new URLSearchParams(pairs)}`, { headers, signal: patience.signal });
  return reply.finally(() => clearTimeout(timer));
}

/** @param {Response} response @returns {Promise<any>} */
async function detailOf(response) {
  const { status, detail } = await response.json();
  if (status === "OK") return detail;
  throw new Error(["not found", "missing parameter"].includes(status) ? `${status}: ${detail}` : detail);
}

/** @param {string} route @param {Query} [query] */
export async function call(route, query = {}) {
  return detailOf(await request(`spectcl/${route}`, query));
}

/** @param {"state" | "replay"} route */
export async function callOwn(route) {
  return detailOf(await request(`displayer/${route}`, {}));
}

/**
 * A pattern that matches this name alone.
 * @param {string} name
 */
export function exactly(name) {
  return name.replace(/[*?[\]\\]/g, "\\$&");
}

/**
 * As one element of a Tcl list.
 * @param {string} word
 */
export function tclWord(word) {
  return word.replace(/[ {}"\\]/g, "\\$&");
}

/** The counts of a spectrum. A 1-D one has a y axis of no bins. */
export class Counts {
  /** @param {ArrayBuffer} bytes */
  constructor(bytes) {
    const [xLow, xHigh, xBins, yLow, yHigh, yBins] = new Float64Array(bytes, 0, 6);
    this.x = { low: xLow, high: xHigh, bins: xBins };
    this.y = { low: yLow, high: yHigh, bins: yBins };
    this.is2d = yBins > 0;
    this.cells = bytes.byteLength > 48 ? new Int32Array(bytes, 48) : new Int32Array((xBins + 2) * (yBins + 2));
  }

  /**
   * The channels of a row, without its under- and overflow.
   * @param {number} y
   */
  row(y) {
    const start = (this.is2d ? (y + 1) * (this.x.bins + 2) : 0) + 1;
    return this.cells.subarray(start, start + this.x.bins);
  }
}

/** @param {string} name */
export async function fetchCounts(name) {
  const response = await request("displayer/cells", { name });
  if (response.headers.get("Content-Type") !== "application/octet-stream") await detailOf(response);
  return new Counts(await response.arrayBuffer());
}

/**
 * The channel that holds `value`, which may lie outside the axis.
 * @param {Axis} axis
 * @param {number} value
 */
export function channelOf(axis, value) {
  return Math.floor((axis.bins * (value - axis.low)) / (axis.high - axis.low));
}

/**
 * Its low edge.
 * @param {Axis} axis
 * @param {number} channel
 */
export function placeOf(axis, channel) {
  return axis.low + (channel * (axis.high - axis.low)) / axis.bins;
}
