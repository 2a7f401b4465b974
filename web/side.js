// The panel about the chosen pane, and that of the gates.
import { integrate } from "./counts.js";
import { offer } from "./dialog.js";
import { attempt, button, byId, find, format, formatTo, listed, make, onClick } from "./dom.js";
import { setChildren, setText, tableRow } from "./dom.js";
import { applyGate, deleteGate, editGate, saveDraft } from "./gate_actions.js";
import { MOST_OVERLAYS, MOST_PEAKS } from "./layout_files.js";
import { axisTitles, changed, chosenView, countsOf, gateLabel, gateOf, is2d, model, observe, update } from "./model.js";
import { fitsOf, placeLabel, regionOf } from "./pane.js";
import { canProject, defineSpectrum, deleteSpectrum, projectSpectrum } from "./spectrum_actions.js";

/**
 * @typedef {import("./counts.js").Counts} Counts
 * @typedef {import("./model.js").Spectrum} Spectrum
 * @typedef {import("./model.js").View} View
 */

const applied = find("#applied", HTMLSelectElement);
const gateMenu = find("#gates", HTMLSelectElement);
const numberFields = /** @type {const} */ (["floor", "ceiling", "peaks"]);

/**
 * On the chosen pane.
 * @param {string} name
 */
export function overlay(name) {
  const view = chosenView();
  const spectra = [view.spectrum, name].map((one) => model.spectra.get(one));
  if (!spectra[1]) throw new Error(`There is no spectrum ${name}`);
  if (spectra.some((one) => !one || is2d(one))) throw new Error("Only 1-D spectra can be laid over each other");
  if (view.overlays.length === MOST_OVERLAYS) throw new Error(`A pane has at most ${MOST_OVERLAYS} overlays`);
  if (name !== view.spectrum && !view.overlays.includes(name)) update(view, { overlays: [...view.overlays, name] });
}

/** @param {Spectrum} spectrum */
function hintFor(spectrum) {
  if (model.mode === "zoom") return "Drag to zoom; double-click for the whole spectrum.";
  const how = is2d(spectrum) ? "Drag a box, or click each corner and the first again." : "Drag across the range.";
  return model.mode === "gate" ? `${how} Drag a gate's handle to move it.` : `${how} Esc removes it.`;
}

/** @type {{counts?: Counts, region?: unknown, result?: ReturnType<typeof integrate>}} Summing a large region takes a while. */
let integrated = {};

/** @param {View} view @param {Counts} counts @param {string[]} units */
function integralRows(view, counts, units) {
  const region = regionOf(view, counts);
  if (!region) return [];
  if (integrated.counts !== counts || integrated.region !== view.region) integrated = { counts, region: view.region };
  const { total, moments } = (integrated.result ??= integrate(counts, region));
  const range = ["Range", `${placeLabel(counts.x, region[0].x, "")} to ${placeLabel(counts.x, region[1].x, units[0])}`];
  const each = (/** @type {"centroid" | "fwhm"} */ figure) =>
    moments.map((moment, i) => `${formatTo(moment[figure], moment.fwhm / 100 || 0.1)} ${units[i]}`.trim()).join("; ");
  return [
    ...(counts.is2d ? [] : [range]),
    ["Counts", format(total)],
    ...(total > 0 && (!view.peaks || counts.is2d)
      ? [
          ["Centroid", each("centroid")],
          ["FWHM", each("fwhm")],
        ]
      : []),
  ];
}

/** @param {import("./model.js").Fit} fit @param {string} units */
function fitRows({ name, type, results, gaussians }, units) {
  const measured = (/** @type {string} */ key) =>
    [results[key], results[`${key}_error`]].map((number) => formatTo(number, results[`${key}_error`])).join(" ± ");
  const head = name === undefined ? [] : [["Fit", type === "peaks" ? name : `${name}, in channels`]];
  if (type !== "peaks") return [...head, ...Object.entries(results).map(([key, value]) => [key, format(value, 6)])];
  const peaks = gaussians.flatMap((_, i) => [
    [`Centroid ${i + 1}`, `${measured(`centroid${i + 1}`)} ${units}`.trim()],
    [`FWHM ${i + 1}`, `${measured(`fwhm${i + 1}`)} ${units}`.trim()],
    [`Area ${i + 1}`, measured(`area${i + 1}`)],
  ]);
  return [...head, ...peaks, ["χ² / dof", format(results.chisquare, 3)]];
}

/** @param {View} view @param {Spectrum} spectrum */
function drawChosen(view, spectrum) {
  const counts = countsOf(spectrum.name);
  const units = axisTitles(spectrum).map((title) => title.units);
  const channels = spectrum.axes.map(({ bins }) => format(bins)).join(" × ");
  setText(byId("chosen-name"), spectrum.name);
  setText(
    byId("chosen-about"),
    `${spectrum.snapshot ? "A snapshot of type" : "Type"} ${spectrum.type}, ${channels} channels, of ${listed(spectrum.parameters, 4)}`,
  );
  setText(byId("hint"), hintFor(spectrum));
  const offered = [...model.gates.values()].filter(({ name, type }) => type !== "F" || name === spectrum.gate);
  const options = [["", "none"], ...offered.map(({ name }) => [name, gateLabel(name)])];
  setChildren(applied, options, ([value, text]) => new Option(text, value));
  if (applied.value !== gateOf(spectrum)) applied.value = gateOf(spectrum);
  for (const name of numberFields) {
    const input = find(`#${name}`, HTMLInputElement);
    if (input !== document.activeElement) input.value = String(view[name] ?? "");
  }
  byId("project").hidden = !canProject(spectrum);
  byId("overlay-part").hidden = is2d(spectrum);
  byId("peaks-part").hidden = !view.peaks || is2d(spectrum);
  byId("edit").hidden = spectrum.snapshot;
  setChildren(byId("overlays"), view.overlays, (name) => {
    const remove = () => update(chosenView(), { overlays: chosenView().overlays.filter((other) => other !== name) });
    return make("li", make("span", name), button("Remove", remove));
  });
  setChildren(byId("integral"), counts ? integralRows(view, counts, units) : [], (row) => tableRow("td", row));
  setChildren(
    byId("fit"),
    fitsOf(view).flatMap((fit) => fitRows(fit, units[0])),
    (row) => tableRow("td", row),
  );
  setText(byId("fit-note"), model.viewFits.get(view)?.note ?? "");
}

function drawSide() {
  const spectrum = model.spectra.get(chosenView().spectrum);
  byId("chosen").hidden = !spectrum;
  if (spectrum) drawChosen(chosenView(), spectrum);
  const names = [...model.gates.values()].filter(({ type }) => type !== "F").map(({ name }) => name);
  const selected = gateMenu.value;
  setChildren(gateMenu, names, (name) => new Option(name, name, false, name === selected));
  byId("gates-section").hidden = !names.length;
  byId("draft").hidden = !model.draft;
  setText(byId("draft-text"), `The changes to the gate ${model.draft?.name} are not saved.`);
}

export function setUpSide() {
  const onChosen = (/** @type {string} */ id, /** @type {(spectrum: Spectrum) => unknown} */ act) =>
    onClick(id, () => [model.spectra.get(chosenView().spectrum)].map((spectrum) => spectrum && act(spectrum))[0]);
  const onGate = (/** @type {string} */ id, /** @type {(gate: import("./model.js").Gate) => unknown} */ act) =>
    onClick(id, () => [model.gates.get(gateMenu.value)].map((gate) => gate && act(gate))[0]);
  onChosen("edit", defineSpectrum);
  onChosen("delete", deleteSpectrum);
  onChosen("project", (spectrum) => projectSpectrum(spectrum, chosenView().region));
  onGate("edit-gate", editGate);
  onGate("delete-gate", deleteGate);
  onClick("save-draft", saveDraft);
  onClick("discard-draft", () => update(model, { draft: null }));
  applied.onchange = () => attempt(() => applyGate(applied.value, chosenView().spectrum).finally(changed));
  // In a closed menu, keys would apply each gate that they pass. Space opens it.
  applied.onkeydown = ({ key, altKey }) => altKey || ["Tab", " ", "Enter", "Escape"].includes(key);
  find("#peaks", HTMLInputElement).max = String(MOST_PEAKS);
  for (const name of numberFields) {
    const input = find(`#${name}`, HTMLInputElement);
    input.oninput = () =>
      input.checkValidity() && update(chosenView(), { [name]: input.value ? Number(input.value) : null });
  }
  const other = find("#overlay", HTMLInputElement);
  other.onfocus = () => offer("spectrum-names", model.spectra.keys());
  other.onchange = () => attempt(() => [overlay(other.value.trim()), (other.value = "")]);
  observe(drawSide);
}
