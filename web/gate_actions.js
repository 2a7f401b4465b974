// Making, changing, applying and deleting gates.
import { call, callOwn } from "./api.js";
import { ask, confirm, offer } from "./dialog.js";
import { byId, find, listed, setText } from "./dom.js";
import { cornersOf, model, update } from "./model.js";
import { refresh } from "./sync.js";

/** @typedef {import("./model.js").Gate} Gate @typedef {import("./counts.js").Point} Point */

/** @param {Gate} gate @returns {import("./api.js").Query} */
function queryOf({ name, type, parameters = [], low = 0, high = 0, points = [], gates = [], value = 0 }) {
  const [xparameter = "", yparameter = ""] = parameters;
  const [xcoord, ycoord] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return { name, type, parameter: parameters, xparameter, yparameter, low, high, xcoord, ycoord, gate: gates, value };
}

/**
 * The server says if that would replace a gate, and does so only for the version that the user has agreed to.
 * @param {Gate} gate @param {Gate} [seen] What the user began to change.
 * @returns {Promise<boolean>} Whether it was saved.
 */
export async function saveGate(gate, seen) {
  /** @type {{version: string, gate: Gate, spectra: string[]} | undefined} */
  let existing = await callOwn("gate", queryOf(gate));
  const verb = gate.type === "F" ? "Delete" : "Replace";
  const changedNote = "Someone has just changed it, and their change would be lost. ";
  const isAsSeen = !seen || !existing || JSON.stringify(queryOf(seen)) === JSON.stringify(queryOf(existing.gate));
  for (let news = isAsSeen ? "" : changedNote; existing; news = changedNote) {
    const { version, gate: old, spectra } = existing;
    const about = `It is of type ${old.type}, on ${listed(old.parameters ?? old.gates ?? ["nothing"], 4)}. `;
    const effect = gate.type === "F" ? "These spectra will stop filling" : "This changes what fills these spectra";
    const wholes = [...model.gates.values()].filter(({ gates }) => gates?.includes(gate.name)).map(({ name }) => name);
    const affected =
      (spectra.length ? `${effect}: ${listed(spectra)}.` : "No spectrum uses it.") +
      (wholes.length ? ` It is part of ${listed(wholes)}.` : "");
    const agreed = await confirm(`${verb} the gate ${gate.name}?`, news + about + affected, [verb], async () => {
      existing = await callOwn("gate", { ...queryOf(gate), replaces: version });
    });
    if (!agreed) return false;
  }
  return true;
}

/**
 * On the spectrum's own parameters.
 * @param {string} spectrum @param {string} name @param {Point[]} points @returns {Gate}
 */
export function gateOn(spectrum, name, points) {
  const { type: spectrumType = "", parameters } = model.spectra.get(spectrum) ?? {};
  const type = { 1: "s", 2: "c", g1: "gs", g2: "gc" }[spectrumType];
  if (!type) throw new Error("Gates can be drawn on spectra of type 1, 2, g1 and g2");
  return { name, type, parameters, ...(type.endsWith("s") ? { low: points[0].x, high: points[1].x } : { points }) };
}

/** @param {string} spectrum @param {Point[]} points */
export async function createGate(spectrum, points) {
  const gate = gateOn(spectrum, "", points);
  offer("spectrum-names", model.spectra.keys());
  await ask("gate-dialog", {}, async (field) => {
    const [name, target] = [field("gate"), field("spectrum")];
    if (!name) throw new Error("The gate needs a name");
    if (target && !model.spectra.has(target)) throw new Error(`There is no spectrum ${target}`);
    if (!(await saveGate({ ...gate, name }))) return false;
    return target && call("apply/apply", { gate: name, spectrum: target });
  });
}

export async function saveDraft() {
  if (!model.draft || !(await saveGate(model.draft, model.draft.seen))) return;
  await refresh();
  update(model, { draft: null });
}

/** @param {string} line @param {number} count */
function numbersOf(line, count) {
  const numbers = line.split(/\s+/).map(Number);
  if (numbers.length === count && numbers.every(Number.isFinite)) return numbers;
  throw new Error(
    `“${line}” is not ${count === 1 ? "a number" : "two numbers with a blank between"}; the decimal mark is a point`,
  );
}

/**
 * How a gate is edited as text.
 * @param {Gate} gate @returns {[string, string[], (lines: string[]) => Partial<Gate>]}
 */
function textFormOf(gate) {
  if (gate.gates) return ["Its gates, one on each line", gate.gates, (gates) => ({ gates })];
  if (gate.value !== undefined)
    return ["Its mask", [`0x${gate.value.toString(16)}`], (lines) => ({ value: numbersOf(lines.join(" "), 1)[0] })];
  if (gate.points) {
    const read = (/** @type {string[]} */ lines) => lines.map((line) => numbersOf(line, 2)).map(([x, y]) => ({ x, y }));
    return [
      "Its corners: x and y on each line",
      gate.points.map(({ x, y }) => `${x} ${y}`),
      (lines) => ({ points: read(lines) }),
    ];
  }
  if (gate.low === undefined) throw new Error(`${gate.name} is always true, and has nothing to edit`);
  const read = (/** @type {string[]} */ lines) => numbersOf(lines.join(" "), 2);
  return [
    "Its low and high limits",
    cornersOf(gate).map(({ x }) => `${x}`),
    (lines) => ({ low: read(lines)[0], high: read(lines)[1] }),
  ];
}

/** @param {Gate} gate */
export function editGate(gate) {
  const [about, lines, read] = textFormOf(gate);
  setText(find("#gate-text-dialog h2", HTMLElement), `Edit the gate ${gate.name}`);
  setText(byId("gate-text-about"), about);
  return ask("gate-text-dialog", { text: lines.join("\n") }, async (field) => {
    const typed = field("text")
      .split("\n")
      .map((line) => line.trim());
    return saveGate({ ...gate, ...read(typed.filter(Boolean)) }, gate);
  });
}

/** @param {Gate} gate */
export function deleteGate({ name }) {
  return saveGate({ name, type: "F" });
}

/** @param {string} gate Empty for none. @param {string} spectrum */
export async function applyGate(gate, spectrum) {
  await (gate ? call("apply/apply", { gate, spectrum }) : call("ungate", { name: spectrum }));
  await refresh();
}
