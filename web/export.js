// Saves a spectrum as a file.
import { placeOf } from "./api.js";
import { make } from "./dom.js";

/** @param {Blob} blob @param {string} name */
function download(blob, name) {
  const link = Object.assign(make("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/**
 * Channels by their low edges: all of them in 1-D, and those with counts in 2-D. It holds only numbers.
 * @param {import("./api.js").Counts} counts @param {string} name
 */
export function saveCsv(counts, name) {
  const lines = [counts.is2d ? "x,y,counts\n" : "x,counts\n"];
  for (let y = 0; y < Math.max(counts.y.bins, 1); ++y) {
    counts.row(y).forEach((count, x) => {
      if (!counts.is2d) lines.push(`${placeOf(counts.x, x)},${count}\n`);
      else if (count) lines.push(`${placeOf(counts.x, x)},${placeOf(counts.y, y)},${count}\n`);
    });
  }
  download(new Blob([lines.join("")], { type: "text/csv" }), `${name}.csv`);
}

/** @param {import("./plot.js").Plot} plot @param {string} name @param {string} title */
export function savePng(plot, name, title) {
  const band = 26 * devicePixelRatio;
  const canvas = Object.assign(make("canvas"), { width: plot.canvas.width, height: plot.canvas.height + band });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = plot.colour("paper");
  context.fillRect(0, 0, canvas.width, band);
  context.drawImage(plot.canvas, 0, band);
  Object.assign(context, { fillStyle: plot.colour("ink"), font: `bold ${band / 2}px system-ui, sans-serif` });
  context.fillText(title, band / 3, band * 0.75);
  canvas.toBlob((blob) => blob && download(blob, `${name}.png`));
}
