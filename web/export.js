// Saves what a pane shows, and the definitions, as files.
import { callOwn } from "./api.js";
import { edgesOf, placeOf } from "./counts.js";
import { download, make, toast } from "./dom.js";
import { axisTitles, latestState, visibleChannels } from "./model.js";
import { gateNote, placeLabel } from "./pane.js";

/** @typedef {import("./model.js").Spectrum} Spectrum */

/**
 * The channels in view, by their low edges: all of them in 1-D, and those with counts in 2-D. Units stand after x or y,
 * so that a spreadsheet cannot take them for a formula.
 * @param {Spectrum} spectrum @param {import("./model.js").View} view @param {import("./counts.js").Counts} counts
 */
export function saveCsv(spectrum, view, counts) {
  const [columns, rows] = visibleChannels(view, counts);
  const units = axisTitles(spectrum).map((title) => title.units);
  const heads = ["x", "y"].map((axis, i) => (units[i] ? `"${axis} (${units[i].replace(/["\s;,]+/g, " ")})"` : axis));
  const lines = [`${heads.slice(0, counts.is2d ? 2 : 1)},counts\n`];
  for (let y = rows[0]; y < rows[1]; ++y) {
    const row = counts.row(y);
    for (let x = columns[0]; x < columns[1]; ++x) {
      if (!counts.is2d) lines.push(`${placeOf(counts.x, x)},${row[x]}\n`);
      else if (row[x]) lines.push(`${placeOf(counts.x, x)},${placeOf(counts.y, y)},${row[x]}\n`);
    }
  }
  download(new Blob([lines.join("")], { type: "text/csv" }), `${spectrum.name}.csv`);
  const [low, high] = edgesOf(counts.x, columns).map((edge) => placeLabel(counts.x, edge, ""));
  if (view.x || view.y)
    toast(`The file has the part in view, with x from ${low} to ${high}. For all of it, press Whole first.`);
}

/** @param {CanvasRenderingContext2D} context @param {string} text @param {number} width */
function wrapped(context, text, width) {
  const lines = [""];
  for (const letter of text) {
    if (context.measureText(lines[lines.length - 1] + letter).width > width) lines.push("");
    lines[lines.length - 1] += letter;
  }
  return lines;
}

/** @param {Spectrum} spectrum @param {import("./plot.js").Plot} plot */
export function savePng(spectrum, plot) {
  const size = 13 * devicePixelRatio;
  const font = `bold ${size}px system-ui, sans-serif`;
  const canvas = make("canvas");
  const context = Object.assign(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), { font });
  const run = latestState()?.run ?? null;
  const title = [spectrum.name, gateNote(spectrum), run === null ? "" : `run ${run}`].filter(Boolean).join(", ");
  const lines = wrapped(context, title, plot.canvas.width - size);
  const band = Math.ceil((1.3 * lines.length + 0.7) * size);
  Object.assign(canvas, { width: plot.canvas.width, height: plot.canvas.height + band });
  context.fillStyle = plot.colour("paper");
  context.fillRect(0, 0, canvas.width, band);
  context.drawImage(plot.canvas, 0, band);
  Object.assign(context, { fillStyle: plot.colour("ink"), font });
  lines.forEach((line, i) => context.fillText(line, size / 2, (1.5 + 1.3 * i) * size));
  canvas.toBlob((blob) => blob && download(blob, `${spectrum.name}.png`));
}

export async function saveDefinitions() {
  download(new Blob([await callOwn("script")], { type: "application/x-tcl" }), "definitions.tcl");
}
