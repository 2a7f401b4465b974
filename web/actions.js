// What the user can ask of the server, with the dialogs for it.
import { call, exactly, tclWord } from "./api.js";
import { byId, find, format, tableRow } from "./dom.js";

/** @typedef {import("./api.js").Spectrum} Spectrum @typedef {import("./api.js").Point} Point */

/**
 * Shows a dialog until `act` succeeds, or the user cancels.
 * @param {string} id @param {(field: (name: string) => string) => Promise<unknown>} act
 * @returns {Promise<boolean>} Whether it succeeded.
 */
function ask(id, act) {
  const dialog = find(`#${id}`, HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const fault = find(".fault", HTMLElement, dialog);
  fault.textContent = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(false);
    form.onsubmit = (event) => {
      if (event.submitter?.getAttribute("value") !== "ok") return;
      event.preventDefault();
      act((name) => String(new FormData(form).get(name))).then(
        () => [resolve(true), dialog.close()],
        (error) => (fault.textContent = error.message),
      );
    };
  });
}

/** @param {string} id @param {string[]} names */
function offer(id, names) {
  byId(id).replaceChildren(...names.map((name) => new Option("", name)));
}

/**
 * No more digits than a pointer can place, so that a long contour fits a URL.
 * @param {Point[]} points
 * @param {boolean} is2d
 */
function regionQuery(points, is2d) {
  const [xs, ys] = /** @type {const} */ (["x", "y"]).map((axis) =>
    points.map((point) => Number(point[axis].toPrecision(8))),
  );
  return /** @type {import("./api.js").Query} */ (
    is2d ? { xcoord: xs, ycoord: ys } : { low: Math.min(...xs), high: Math.max(...xs) }
  );
}

/**
 * @param {Spectrum} spectrum @param {Point[]} points
 * @param {Spectrum[]} spectra @param {import("./api.js").Gate[]} gates
 */
export async function createGate(spectrum, points, spectra, gates) {
  const type = { 1: "s", 2: "c", g1: "gs", g2: "gc" }[spectrum.type];
  if (!type) throw new Error("Gates can be drawn on spectra of type 1, 2, g1 and g2");
  const [xparameter, yparameter = ""] = spectrum.parameters;
  const where = {
    parameter: spectrum.parameters,
    xparameter,
    yparameter,
    ...regionQuery(points, spectrum.axes.length === 2),
  };
  offer(
    "spectrum-names",
    spectra.map(({ name }) => name),
  );
  find("#gate-dialog form", HTMLFormElement).reset();
  let warnedOf = "";
  await ask("gate-dialog", async (field) => {
    const name = field("gate");
    const target = field("spectrum");
    if (target && !spectra.some((other) => other.name === target)) throw new Error(`There is no spectrum ${target}`);
    if (gates.some((gate) => gate.name === name) && warnedOf !== name) {
      warnedOf = name;
      throw new Error("That gate exists. Save again to replace it.");
    }
    await call("gate/edit", { name, type, ...where });
    if (target) await call("apply/apply", { gate: name, spectrum: target });
  });
}

/**
 * Gives the rows of a table.
 * @param {Spectrum} spectrum @param {Point[]} points @param {boolean} is2d
 */
export async function integrate(spectrum, points, is2d) {
  const region = regionQuery(points, is2d);
  const figures = (/** @type {unknown} */ values) =>
    [values]
      .flat()
      .map((value) => format(Number(value), 5))
      .join("; ");
  const rows = await call("integrate", { spectrum: spectrum.name, ...region }).then(
    ({ counts, centroid, fwhm }) => [
      ["Counts", format(counts)],
      ["Centroid", figures(centroid)],
      ["FWHM", figures(fwhm)],
    ],
    (fault) => [["Counts", fault.message]],
  );
  const range = is2d ? [] : [["Range", `${figures(region.low)} to ${figures(region.high)}`]];
  return [...range, ...rows].map((texts) => tableRow("td", texts));
}

/** @returns {Promise<string | undefined>} Its name. */
export async function createSpectrum() {
  const parameters = /** @type {{name: string}[]} */ (await call("parameter/list")).map(({ name }) => name);
  offer("parameter-names", parameters);
  let name = "";
  const created = await ask("spectrum-dialog", async (field) => {
    const axes = ["x", "y"].filter(field);
    // The server would make one, and the spectrum would stay empty.
    const unknown = axes.map(field).find((parameter) => !parameters.includes(parameter));
    if (unknown) throw new Error(`There is no parameter ${unknown}`);
    await call("spectrum/create", {
      name: (name = field("spectrum")),
      type: axes.length,
      parameters: axes.map((axis) => tclWord(field(axis))).join(" "),
      axes: axes.map((axis) => `{${field(`${axis}low`)} ${field(`${axis}high`)} ${field(`${axis}bins`)}}`).join(" "),
    });
  });
  return created ? name : undefined;
}

/** @param {Spectrum} [spectrum] Without one, all. */
export function clearCounts(spectrum) {
  find("#confirm-dialog h2", HTMLElement).textContent = spectrum
    ? `Clear the counts of ${spectrum.name}?`
    : "Clear the counts of every spectrum?";
  return ask("confirm-dialog", () => call("spectrum/zero", { pattern: spectrum ? exactly(spectrum.name) : "*" }));
}
