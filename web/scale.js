import { clamp } from "./counts.js";

/** @typedef {import("./counts.js").Span} Span */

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
    const share = clamp(this.share(value), -1e5, 1e5); // A slice may be open-ended.
    return this.pixels[0] + share * (this.pixels[1] - this.pixels[0]);
  }

  /**
   * On a linear scale, and within it.
   * @param {number} pixel
   */
  value(pixel) {
    const share = clamp((pixel - this.pixels[0]) / (this.pixels[1] - this.pixels[0]), 0, 1);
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
      const decades = Math.log10(high / low);
      const every = Math.ceil(decades / wanted);
      const powers = Array.from({ length: Math.floor(Math.log10(high) / every) + 1 }, (_, i) => 10 ** (i * every));
      const factors = decades * 3 <= wanted || decades < 2 ? [1, 2, 5] : [1];
      const ticks = powers.flatMap((power) => factors.map((factor) => power * factor));
      return this.twoOrMore(ticks.filter((tick) => tick >= low && tick <= high));
    }
    const rough = Math.max((high - low) / wanted, finest);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
    const first = Math.ceil(low / step);
    const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step + 0);
    return ticks.length > 1 || step <= finest
      ? this.twoOrMore(ticks)
      : this.ends(decade * (step > 2 * decade ? 1 : 0.5));
  }

  /**
   * The outermost multiples of `step`.
   * @param {number} step
   */
  ends(step) {
    return this.twoOrMore([
      ...new Set([Math.ceil(this.values[0] / step) * step + 0, Math.floor(this.values[1] / step) * step]),
    ]);
  }

  /**
   * One label alone gives no scale.
   * @param {number[]} ticks
   */
  twoOrMore(ticks) {
    return ticks.length > 1 ? ticks : this.values;
  }
}
