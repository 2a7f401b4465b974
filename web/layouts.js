// Remembering the grid, and layouts with a name.
import { byId, button, download, find, listed, make, onClick, setChildren, toast, attempt } from "./dom.js";
import { confirm } from "./dialog.js";
import { checkedLayout, parseWinFile } from "./layout_files.js";
import { is2d, model, newView, observe, update } from "./model.js";

/** @typedef {import("./model.js").Layout} Layout @typedef {{key: string, layout: Layout}} Saved */

const MOST_REMEMBERED = 20;
const LARGEST_FILE = 1 << 20;

/** Under which the grid is remembered. Each tab has its own, and another for other definitions. */
let key = "";
let remembered = "";

/** @param {Storage} storage @param {string} list @returns {Saved[]} The latest first. */
function savedIn(storage, list) {
  return JSON.parse(storage.getItem(list) ?? "[]");
}

/** @param {Storage} storage @param {string} list @param {Saved} saved @param {number} most */
function save(storage, list, saved, most) {
  const others = savedIn(storage, list).filter((other) => other.key !== saved.key);
  storage.setItem(list, JSON.stringify([saved, ...others].slice(0, most)));
}

/** @param {Layout} layout */
function namesIn(layout) {
  return layout.views.map((view) => view.spectrum).filter(Boolean);
}

/** @param {Layout} layout */
function shareDefined(layout) {
  return namesIn(layout).filter((name) => model.spectra.has(name)).length / namesIn(layout).length;
}

/**
 * The grid as the first release kept it.
 * @returns {Saved[]}
 */
function earlierGrid() {
  /** @type {{layout: string, panes: [string, boolean][]} | null} */
  const grid = JSON.parse(localStorage.getItem("grid") ?? "null");
  if (!grid) return [];
  const [columns, rows] = grid.layout.split("×").map(Number);
  return [{ key: "", layout: checkedLayout({ columns, rows, views: grid.panes.map((pane) => newView(...pane)) }) }];
}

/** This tab's last grid of these spectra, or else any tab's, or else the first spectra. */
export function recallLayout() {
  const own = savedIn(sessionStorage, "grids");
  const suited = (/** @type {Saved[]} */ list) =>
    list.find(({ layout }) => shareDefined(layout) === 1) ?? list.find(({ layout }) => shareDefined(layout) >= 0.5);
  const found = suited(own.slice(0, 1)) ?? suited(own) ?? suited([...savedIn(localStorage, "grids"), ...earlierGrid()]);
  const first = [...model.spectra.values()].slice(0, 4).map((spectrum) => newView(spectrum.name, is2d(spectrum)));
  update(model, { layout: checkedLayout(found?.layout ?? { columns: 2, rows: 2, views: first }) });
  key = found && own.includes(found) && shareDefined(found.layout) === 1 ? found.key : `${Math.random()}`;
  remembered = JSON.stringify(model.layout);
  save(sessionStorage, "grids", { key, layout: model.layout }, MOST_REMEMBERED);
}

function rememberLayout() {
  const layout = JSON.stringify(model.layout);
  if (!key || layout === remembered) return;
  remembered = layout;
  for (const storage of [sessionStorage, localStorage])
    save(storage, "grids", { key, layout: model.layout }, MOST_REMEMBERED);
}

/** @param {Layout} layout */
function open(layout) {
  update(model, { layout, sketch: null, cursor: null });
  find("#layout-dialog", HTMLDialogElement).close();
  const missing = namesIn(layout).filter((name) => !model.spectra.has(name));
  if (missing.length) toast(`These spectra of the layout are not defined: ${listed(missing)}`);
}

/** @param {File} file */
async function openFile(file) {
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is no layout: it has over 1 MiB`);
  const text = await file.text();
  try {
    open(checkedLayout(text.trimStart().startsWith("{") ? JSON.parse(text) : parseWinFile(text, model.spectra)));
  } catch (fault) {
    throw new Error(`${file.name} cannot be opened: ${fault instanceof Error ? fault.message : fault}`);
  }
}

function listNamed() {
  const named = savedIn(localStorage, "layouts");
  setChildren(byId("named-layouts"), named, ({ key: name, layout }) => {
    const forget = () =>
      confirm(`Forget the layout ${name}?`, "", ["Forget"], async () => {
        const others = savedIn(localStorage, "layouts").filter((other) => other.key !== name);
        localStorage.setItem("layouts", JSON.stringify(others));
        listNamed();
      });
    return make(
      "li",
      make("span", name),
      button("Open", () => open(checkedLayout(layout))),
      button("Forget", forget),
    );
  });
}

export function setUpLayouts() {
  const name = find("#layout-name", HTMLInputElement);
  const file = find("#layout-file", HTMLInputElement);
  const fault = find("#layout-dialog .fault", HTMLElement);
  observe(rememberLayout);
  onClick("layouts", () => {
    fault.textContent = "";
    listNamed();
    find("#layout-dialog", HTMLDialogElement).showModal();
  });
  onClick("layout-keep", () => {
    if (!name.reportValidity()) return undefined;
    const saved = { key: name.value.trim(), layout: model.layout };
    const keep = async () => [save(localStorage, "layouts", saved, Infinity), listNamed()];
    const exists = savedIn(localStorage, "layouts").some((other) => other.key === saved.key);
    return exists ? confirm(`Replace the layout ${saved.key}?`, "", ["Replace"], keep) : keep();
  });
  onClick("layout-download", () => {
    if (!name.reportValidity()) return;
    const text = JSON.stringify({ format: 1, ...model.layout }, null, 1);
    download(new Blob([text], { type: "application/json" }), `${name.value.trim()}.layout.json`);
  });
  file.onchange = () =>
    attempt(async () => {
      const [chosen] = file.files ?? [];
      await openFile(chosen).catch((error) => (fault.textContent = error.message));
      file.value = "";
    });
}
