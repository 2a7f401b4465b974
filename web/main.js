// The grid and the tools above it. model.js has all the state.
import { byId, find, onClick, setChildren } from "./dom.js";
import { saveCsv, saveDefinitions, savePng } from "./export.js";
import { goBack, showWhole, toggleEnlarged } from "./gestures.js";
import { setUpLayouts } from "./layouts.js";
import { setUpList } from "./list.js";
import { changed, choose, chosenView, countsOf, latestState, mayChange } from "./model.js";
import { model, observe, shownIndices, update } from "./model.js";
import { Pane } from "./pane.js";
import { setUpSide } from "./side.js";
import { clearCounts, defineSpectrum } from "./spectrum_actions.js";
import { setUpStatus } from "./status.js";
import { keepInStep } from "./sync.js";

const GRIDS = ["1 × 1", "2 × 1", "2 × 2", "3 × 2", "3 × 3", "4 × 4"];

const gridMenu = find("#layout", HTMLSelectElement);
/** @type {Pane[]} */
const panes = [];

/** @param {number} index */
function paneAt(index) {
  return (panes[index] ??= new Pane(index));
}

function drawGrid() {
  const { columns, chosen, enlarged } = model.layout;
  const grid = byId("grid");
  const hadFocus = grid.contains(document.activeElement);
  grid.style.setProperty("--columns", String(enlarged ? 1 : columns));
  grid.style.setProperty("--narrow-columns", String(enlarged ? 1 : Math.min(columns, 2)));
  setChildren(grid, shownIndices(), (index) => paneAt(index).element);
  for (const index of shownIndices()) paneAt(index).draw();
  if (hadFocus && document.activeElement !== paneAt(chosen).element) paneAt(chosen).element.focus();
}

function drawTools() {
  const { columns, rows, enlarged } = model.layout;
  const state = latestState();
  const hasCounts = Boolean(countsOf(chosenView().spectrum));
  setChildren(gridMenu, [...new Set([...GRIDS, `${columns} × ${rows}`])], (text) => new Option(text));
  if (gridMenu.value !== `${columns} × ${rows}`) gridMenu.value = `${columns} × ${rows}`;
  byId("log").setAttribute("aria-pressed", String(chosenView().log));
  byId("enlarge").setAttribute("aria-pressed", String(enlarged));
  if (model.mode === "gate" && state && !state.may_change) update(model, { mode: "zoom", sketch: null });
  find(`[name=mode][value=${model.mode}]`, HTMLInputElement).checked = true;
  /** @type {Record<string, unknown>} */
  const isPointless = {
    start: state?.analysing || (state?.exhausted && !state.replayable),
    stop: !state?.analysing,
    clear: !hasCounts,
    png: !hasCounts,
    csv: !hasCounts,
  };
  for (const control of document.querySelectorAll(".changes, #png, #csv"))
    control.toggleAttribute(
      "disabled",
      Boolean(isPointless[control.id]) || (control.matches(".changes") && !mayChange()),
    );
}

function setUpTools() {
  const shown = () => ({ spectrum: model.spectra.get(chosenView().spectrum), counts: countsOf(chosenView().spectrum) });
  gridMenu.onchange = () => {
    const [columns, rows] = gridMenu.value.split("×").map(Number);
    update(model.layout, { columns, rows, enlarged: false });
    choose(model.layout.chosen);
  };
  byId("modes").onchange = () =>
    update(model, { mode: find("[name=mode]:checked", HTMLInputElement).value, sketch: null });
  onClick("log", () => update(chosenView(), { log: !chosenView().log }));
  onClick("whole", () => showWhole(chosenView()));
  onClick("enlarge", toggleEnlarged);
  onClick("clear", () => clearCounts([chosenView().spectrum]));
  onClick("new", () => defineSpectrum());
  onClick("save-definitions", saveDefinitions);
  onClick("csv", () => {
    const { spectrum, counts } = shown();
    if (spectrum && counts) saveCsv(spectrum, chosenView(), counts);
  });
  onClick("png", () => {
    const { spectrum } = shown();
    if (spectrum) savePng(spectrum, paneAt(model.layout.chosen).plot);
  });
}

observe(drawGrid);
observe(drawTools);
setUpTools();
setUpList();
setUpSide();
setUpStatus();
setUpLayouts();
matchMedia("(prefers-color-scheme: dark)").onchange = changed;
// Paper is laid out at once, with no turn of the event loop.
matchMedia("print").onchange = drawGrid;
addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && target instanceof Element && !target.closest("dialog, #search")) goBack();
});
addEventListener("beforeunload", (event) => model.draft && event.preventDefault());
keepInStep();
