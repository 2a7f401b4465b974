// Keeps the grid and the panels in step with the server.
import { clearCounts, createGate, createSpectrum, integrate } from "./actions.js";
import { call, callOwn } from "./api.js";
import { byId, find, format, toast } from "./dom.js";
import { SpectrumList } from "./list.js";
import { saveCsv, savePng } from "./export.js";
import { Pane, gateLabel, gateOf } from "./pane.js";
import { showLost, showState } from "./status.js";

const POLL_MS = 250;
const SILENCE_MS = 3000;

/** @type {import("./api.js").Spectrum[]} */ let spectra = [];
/** @type {import("./api.js").Gate[]} */ let gates = [];
/** @type {Pane[]} */ const panes = [];
/** @type {Pane} */ let chosen;
/** @type {import("./status.js").State | null} */ let lastState = null;

const layout = find("#layout", HTMLSelectElement);
const applied = find("#applied", HTMLSelectElement);
const list = new SpectrumList((spectrum) => showIn(chosen, spectrum.name));

/** @type {import("./pane.js").Owner} */
const owner = {
  mode: () => find("[name=mode]:checked", HTMLInputElement).value,
  choose,
  redrawn: (pane) => pane === chosen && showIntegral(),
  marked(pane, points) {
    if (!pane.spectrum) return;
    if (owner.mode() === "integrate") showIntegral();
    else
      createGate(pane.spectrum, points, spectra, gates)
        .catch(toast)
        .finally(() => pane.abandonDrawing());
  },
};

/** Of the marked region, for as long as it is drawn. */
async function showIntegral() {
  const { spectrum, marked, plot, dragStart } = chosen;
  const wanted = spectrum && marked?.closed && !dragStart && owner.mode() === "integrate";
  const rows = wanted ? await integrate(spectrum, marked.points, plot.is2d) : [];
  if (marked === chosen.marked) byId("integral").replaceChildren(...rows);
}

function remember() {
  localStorage.setItem(
    "grid",
    JSON.stringify({ layout: layout.value, panes: panes.map(({ wanted, view }) => [wanted, view.log]) }),
  );
}

/** The grid of the last visit or, failing that, the first spectra. */
function recall() {
  /** @type {{layout?: string, panes?: [string, boolean][]}} */
  const saved = JSON.parse(localStorage.getItem("grid") ?? "{}");
  const usable = saved.panes?.some(([name]) => spectra.some((spectrum) => spectrum.name === name));
  if (usable && saved.layout) layout.value = saved.layout;
  arrange();
  panes.forEach((pane, i) => {
    const [name, log] = usable
      ? (saved.panes?.[i] ?? ["", false])
      : [list.all[i]?.name ?? "", list.all[i]?.axes.length === 2];
    pane.view.log = log;
    showIn(pane, name);
  });
}

function arrange() {
  const [columns, rows] = layout.value.split("×").map(Number);
  while (panes.length < columns * rows) panes.push(new Pane(owner));
  panes.length = columns * rows;
  byId("grid").style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
  byId("grid").replaceChildren(...panes.map((pane) => pane.element));
  choose(panes.includes(chosen) ? chosen : panes[0]);
}

/** @param {Pane} pane @param {string} name */
function showIn(pane, name) {
  pane.wanted = name;
  if (pane === chosen && pane.spectrum?.name !== name) byId("integral").replaceChildren();
  pane.show(spectra.find((spectrum) => spectrum.name === name) ?? null, gates);
  pane.refresh();
  if (pane === chosen) describeChosen();
  if (spectra.length) remember();
}

/** @param {Pane} pane */
function choose(pane) {
  if (pane === chosen) return;
  chosen?.abandonDrawing();
  byId("integral").replaceChildren();
  chosen = pane;
  for (const other of panes) other.element.classList.toggle("chosen", other === pane);
  describeChosen();
}

function describeChosen() {
  const { spectrum } = chosen;
  list.highlight(spectrum?.name);
  byId("chosen").hidden = !spectrum;
  byId("log").setAttribute("aria-pressed", String(chosen.view.log));
  const is2d = spectrum?.axes.length === 2 || ["s", "gs"].includes(spectrum?.type ?? "");
  byId("hint").textContent =
    owner.mode() === "zoom"
      ? "Drag to zoom; double-click for the whole spectrum"
      : is2d
        ? "Click each corner, and the first again to finish; Esc abandons it"
        : "Drag across the range";
  if (!spectrum) return;
  byId("chosen-name").textContent = spectrum.name;
  byId("chosen-about").textContent =
    `Type ${spectrum.type}, ${spectrum.axes.map(({ bins }) => format(bins)).join(" × ")} channels`;
  applied.replaceChildren(new Option("none", ""), ...gates.map((gate) => new Option(gateLabel(gate), gate.name)));
  applied.value = gateOf(spectrum);
}

async function poll() {
  /** @type {import("./status.js").State} */
  const state = await callOwn("state");
  showState(state);
  if (state.definitions !== lastState?.definitions) {
    const first = !spectra.length;
    [spectra, gates] = await Promise.all([call("spectrum/list"), call("gate/list")]);
    list.show(spectra);
    if (first) recall();
    for (const pane of panes) showIn(pane, pane.wanted);
  }
  // Counts reach the sink a moment after their events are tallied.
  const changed = state.analysing || lastState?.analysing || state.counts !== lastState?.counts;
  for (const pane of panes) {
    pane.stale ||= changed;
    pane.refresh();
  }
  lastState = state;
}

async function pollForEver() {
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const silence = setTimeout(() => showLost("No answer"), SILENCE_MS);
    if (!document.hidden) await poll().catch(() => [showLost("No connection"), (lastState = null)]);
    clearTimeout(silence);
    await pause;
  }
}

layout.onchange = () => [arrange(), remember()];
byId("modes").onchange = () => [chosen.abandonDrawing(), describeChosen()];
byId("log").onclick = () => [chosen.setView({ log: !chosen.view.log }), describeChosen(), remember()];
byId("whole").onclick = () => chosen.setView({ x: null, y: null });
byId("clear").onclick = () => chosen.spectrum && clearCounts(chosen.spectrum);
byId("csv").onclick = () => chosen.counts && saveCsv(chosen.counts, chosen.wanted);
byId("png").onclick = () => savePng(chosen.plot, chosen.wanted, `${chosen.wanted}  ${chosen.part("gate").textContent}`);
byId("start").onclick = () => (lastState?.exhausted ? callOwn("replay") : call("analyze/start")).catch(toast);
byId("stop").onclick = () => call("analyze/stop").catch(toast);
byId("clear-all").onclick = () => clearCounts();
byId("new").onclick = () =>
  createSpectrum()
    .then(async (name) => {
      if (name === undefined) return;
      spectra = await call("spectrum/list");
      showIn(chosen, name);
    })
    .catch(toast);
applied.onchange = () => {
  const name = chosen.spectrum?.name ?? "";
  (applied.value ? call("apply/apply", { gate: applied.value, spectrum: name }) : call("ungate", { name })).then(
    () => toast("It applies to events from now on; Clear removes the earlier counts"),
    toast,
  );
};
matchMedia("(prefers-color-scheme: dark)").onchange = () => panes.forEach((pane) => pane.draw());
arrange();
pollForEver();
