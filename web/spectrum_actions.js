// Making, changing, clearing and deleting spectra.
import { call, callOwn, exactly, tclWord } from "./api.js";
import { ask, confirm, offer } from "./dialog.js";
import { byId, find, format, listed, setChildren, setText } from "./dom.js";
import { gateOn, saveGate } from "./gate_actions.js";
import { gatesOn, is2d, model, show, viewAt, choose, shownIndices } from "./model.js";

/** @typedef {import("./model.js").Spectrum} Spectrum @typedef {(name: string) => string} Field */

/** What the server sends to a page: 4096 x 4096, with their under- and overflows. */
const MOST_CELLS = 4098 ** 2;

/** @param {string} name */
function checkNewName(name) {
  if (!name) throw new Error("The spectrum needs a name");
  if (model.spectra.has(name)) throw new Error(`There is a spectrum ${name} already`);
}

/**
 * As a Tcl list.
 * @param {Field} field @param {string[]} names
 */
function axesOf(field, names) {
  const axes = names.map((axis) => ["low", "high", "bins"].map((part) => Number(field(axis + part))));
  axes.forEach(([low, high], i) => {
    if (!(Math.fround(low) < Math.fround(high))) throw new Error(`Low must be below High for ${names[i]}`);
  });
  if (axes.reduce((cells, [, , bins]) => cells * (bins + 2), 1) > MOST_CELLS)
    throw new Error(
      `${axes.map(([, , bins]) => format(bins)).join(" × ")} channels are too many to show; the limit is 4,096 × 4,096`,
    );
  return axes.map((axis) => `{${axis.join(" ")}}`).join(" ");
}

/** @param {Spectrum} [old] Without one, it makes a new spectrum. */
export async function defineSpectrum(old) {
  const form = find("#spectrum-dialog form", HTMLFormElement);
  const input = (/** @type {string} */ name) => find(`[name=${name}]`, HTMLInputElement, form);
  const hasOwnParameters = !old || old.type === "1" || old.type === "2";
  /** @type {Record<string, string | number>} */
  const values = { spectrum: old?.name ?? "" };
  ["x", "y"].forEach((axis, i) => {
    const given = old?.axes[i];
    values[axis] = !given ? "" : hasOwnParameters ? old.parameters[i] : `as they are`;
    if (given)
      Object.assign(values, { [`${axis}low`]: given.low, [`${axis}high`]: given.high, [`${axis}bins`]: given.bins });
    input(axis).readOnly = !hasOwnParameters;
    byId(`${axis}-row`).hidden = !hasOwnParameters && !given;
  });
  input("spectrum").readOnly = Boolean(old);
  // A summary has only a y axis of its own.
  setText(find("#x-row span", HTMLElement), old && is2d(old) && old.axes.length === 1 ? "y" : "x");
  setText(find("h2", HTMLElement, form), old ? "Edit the spectrum" : "New spectrum");
  setText(byId("spectrum-about"), old ? "Saving clears its counts." : "");
  offer("parameter-names", model.parameters.keys());
  let name = old?.name ?? "";
  const saved = await ask("spectrum-dialog", values, async (field) => {
    if (!old) checkNewName((name = field("spectrum")));
    else if (Object.entries(values).every(([key, value]) => field(key) === String(value).trim())) return;
    const axes = ["x", "y"].filter((axis) => axis === "x" || field(axis));
    // The server would make one, and the spectrum would stay empty.
    const unknown = axes.map(field).find((parameter) => !model.parameters.has(parameter));
    if (hasOwnParameters && unknown !== undefined) throw new Error(`There is no parameter ${unknown}`);
    const parameters = axes.map((axis) => tclWord(field(axis))).join(" ");
    const query = { name, type: axes.length, parameters, axes: axesOf(field, axes) };
    await (old ? callOwn("spectrum", { ...query, id: old.id }) : call("spectrum/create", query));
  });
  if (saved) show(name);
}

/** @param {Spectrum} spectrum @param {import("./counts.js").Point[] | null} region */
export async function projectSpectrum(spectrum, region) {
  const contours = gatesOn(spectrum).filter(({ type }) => type.endsWith("c"));
  const choices = [
    ...(region && spectrum.type !== "m2" ? [["region", "the marked region"]] : []),
    ["whole", "the whole spectrum"],
    ...contours.map(({ name }) => [`=${name}`, `the gate ${name}`]),
  ];
  setChildren(find("#project-dialog [name=inside]", HTMLElement), choices, ([value, text]) => new Option(text, value));
  // Events would fill a projection of pairs by another rule: each parameter once, if any pair passes.
  const canFollow = spectrum.type === "2";
  Object.assign(find("#project-dialog [name=snapshot]", HTMLInputElement), {
    defaultChecked: !canFollow,
    disabled: !canFollow,
  });
  let name = "";
  const saved = await ask("project-dialog", { spectrum: `${spectrum.name}.projection` }, async (field) => {
    checkNewName((name = field("spectrum")));
    const isMarked = region && field("inside") === "region";
    const contour = isMarked ? `${name}.region` : field("inside") === "whole" ? "" : field("inside").slice(1);
    if (isMarked && !(await saveGate(gateOn(spectrum.name, contour, region)))) return false;
    const query = { source: spectrum.name, newname: name, direction: field("direction"), contour };
    return call("project", { ...query, snapshot: field("snapshot") || !canFollow ? 1 : 0 });
  });
  if (!saved) return;
  const empty = shownIndices().find((i) => !viewAt(i).spectrum);
  if (empty !== undefined) choose(empty);
  show(name);
}

/** @param {Spectrum} spectrum */
export function canProject(spectrum) {
  return is2d(spectrum) && ["2", "g2", "m2"].includes(spectrum.type);
}

/** @param {Spectrum} spectrum */
export function deleteSpectrum({ name }) {
  return confirm(`Delete the spectrum ${name}?`, "Its counts and fits go with it.", ["Delete"], () =>
    call("spectrum/delete", { name }),
  );
}

/** @param {string[]} [names] Without them, all. */
export function clearCounts(names) {
  const patterns = names?.map(exactly) ?? ["*"];
  return confirm(`Clear the counts of ${names ? listed(names) : "every spectrum"}?`, "", ["Clear"], async () => {
    for (const pattern of patterns) await call("spectrum/zero", { pattern });
  });
}
