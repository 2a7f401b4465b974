// The searchable list. Only the rows in view exist, so thousands of spectra cost nothing.
import { attempt, byId, find, format, make, setChildren, setText } from "./dom.js";
import { changed, chosenView, model, observe, show } from "./model.js";
import { overlay } from "./side.js";

const ROW_PIXELS = 24;

const search = find("#search", HTMLInputElement);
const box = byId("list");

function found() {
  const words = search.value.toLowerCase().split(/[\s*]+/);
  return [...model.spectra.values()].filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
}

function drawList() {
  const spectra = found();
  setText(byId("found"), `${search.value ? `${format(spectra.length)} of ` : ""}${format(model.spectra.size)} listed`);
  byId("rows").style.height = `${spectra.length * ROW_PIXELS}px`;
  const first = Math.floor(box.scrollTop / ROW_PIXELS);
  const rows = spectra.slice(first, first + box.clientHeight / ROW_PIXELS + 2).map(({ name, type }, i) => ({
    name,
    type,
    top: (first + i) * ROW_PIXELS,
    chosen: name === chosenView().spectrum,
  }));
  setChildren(byId("rows"), rows, ({ name, type, top, chosen }) => {
    const row = make("div", make("span", name), make("small", /^[12]$/.test(type) ? `${type}-D` : type));
    row.setAttribute("role", "option");
    row.setAttribute("aria-selected", String(chosen));
    row.style.top = `${top}px`;
    // A click, since a finger that scrolls makes none.
    row.onclick = (event) => attempt(() => (event.shiftKey ? overlay(name) : show(name)));
    return Object.assign(row, { title: name });
  });
}

/** @param {KeyboardEvent} event */
function step(event) {
  const spectra = found();
  const at = spectra.findIndex(({ name }) => name === chosenView().spectrum);
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Enter: Math.max(at, 0) }[event.key];
  if (next === undefined || !spectra[next]) return;
  event.preventDefault();
  show(spectra[next].name);
  const top = next * ROW_PIXELS;
  box.scrollTop = Math.min(Math.max(box.scrollTop, top + ROW_PIXELS - box.clientHeight), top);
}

export function setUpList() {
  search.oninput = box.onscroll = changed;
  box.onkeydown = search.onkeydown = step;
  new ResizeObserver(changed).observe(box);
  observe(drawList);
}
