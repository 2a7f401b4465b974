// The counts of a spectrum, and arithmetic on its channels.

/**
 * @typedef {{low: number, high: number, bins: number}} Axis
 * @typedef {{x: number, y: number}} Point
 * @typedef {[number, number]} Span  Of values; or of channels, from the first to the one after the last.
 */

export const FWHM_PER_SIGMA = Math.sqrt(8 * Math.LN2);

/** A 1-D spectrum has a y axis of no bins. */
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

  /**
   * The first of these channels that has the most counts.
   * @param {Span} columns @param {Span} rows
   */
  fullest(columns, rows) {
    let best = { x: columns[0], y: rows[0], count: 0 };
    for (let y = rows[0]; y < rows[1]; ++y) {
      const row = this.row(y);
      for (let x = columns[0]; x < columns[1]; ++x)
        if (Math.abs(row[x]) > Math.abs(best.count)) best = { x, y, count: row[x] };
    }
    return best;
  }
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * How many channels lie below `value`, with the fraction.
 * @param {Axis} axis @param {number} value
 */
export function channelsBelow(axis, value) {
  const channels = (axis.bins * (value - axis.low)) / (axis.high - axis.low);
  return Math.abs(channels - Math.round(channels)) < 1e-6 ? Math.round(channels) : channels;
}

/**
 * A channel's low edge.
 * @param {Axis} axis @param {number} channel
 */
export function placeOf(axis, channel) {
  return axis.low + (channel * (axis.high - axis.low)) / axis.bins;
}

/**
 * The channels that `values` touch; at least one.
 * @param {Axis} axis @param {number[]} values @returns {Span}
 */
export function channelsIn(axis, values) {
  const first = clamp(Math.floor(channelsBelow(axis, Math.min(...values))), 0, axis.bins - 1);
  return [first, clamp(Math.ceil(channelsBelow(axis, Math.max(...values))), first + 1, axis.bins)];
}

/** @param {Axis} axis @param {Span} channels @returns {Span} */
export function edgesOf(axis, [first, end]) {
  return [placeOf(axis, first), placeOf(axis, end)];
}

/**
 * The stretches of row `y` whose channels have their centres in the polygon.
 * @param {Counts} counts @param {Point[]} corners @param {number} y
 */
function stretchesOf(counts, corners, y) {
  const level = placeOf(counts.y, y + 0.5);
  const crossings = corners.flatMap((from, i) => {
    const to = corners[(i + 1) % corners.length];
    if (from.y <= level === to.y <= level) return [];
    const x = from.x + ((to.x - from.x) * (level - from.y)) / (to.y - from.y);
    return [clamp(Math.round(channelsBelow(counts.x, x)), 0, counts.x.bins)];
  });
  crossings.sort((a, b) => a - b);
  return crossings.flatMap((first, i) => (i % 2 ? [] : [[first, crossings[i + 1]]]));
}

/**
 * Each count stands at the centre of its channel.
 * @param {Counts} counts @param {Point[]} region In 1-D, the two ends.
 */
export function integrate(counts, region) {
  const sums = [new Float64Array(counts.x.bins), new Float64Array(Math.max(counts.y.bins, 1))];
  const range = channelsIn(counts.x, [region[0].x, region[1].x]);
  for (let y = 0; y < sums[1].length; ++y) {
    const row = counts.row(y);
    for (const [first, end] of counts.is2d ? stretchesOf(counts, region, y) : [range]) {
      for (let x = first; x < end; ++x) {
        sums[0][x] += row[x];
        sums[1][y] += row[x];
      }
    }
  }
  const total = sums[1].reduce((sum, count) => sum + count, 0);
  const moments = (counts.is2d ? [counts.x, counts.y] : [counts.x]).map((axis, i) => {
    const meanOf = (/** @type {(place: number) => number} */ value) =>
      sums[i].reduce((sum, count, at) => sum + count * value(placeOf(axis, at + 0.5)), 0) / total;
    const centroid = meanOf((place) => place);
    return { centroid, fwhm: FWHM_PER_SIGMA * Math.sqrt(meanOf((place) => (place - centroid) ** 2)) };
  });
  return { total, moments };
}
