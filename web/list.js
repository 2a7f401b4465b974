// The searchable list. Only the rows in view exist, so thousands of spectra cost nothing.
import { byId, find, format, make } from "./dom.js";

/** @typedef {import("./api.js").Spectrum} Spectrum */

const ROW_PIXELS = 24;

export class SpectrumList {
  /** @type {Spectrum[]} */
  all = [];
  /** @type {Spectrum[]} */
  found = [];
  /** @type {string | undefined} */ chosen;
  search = find("#search", HTMLInputElement);
  box = byId("list");

  /** @param {(spectrum: Spectrum) => void} pick */
  constructor(pick) {
    this.pick = pick;
    this.search.oninput = () => this.filter();
    this.box.onscroll = () => this.draw();
    this.box.onkeydown = this.search.onkeydown = (event) => this.onKey(event);
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  /** @param {Spectrum[]} spectra */
  show(spectra) {
    const order = new Intl.Collator("en", { numeric: true });
    this.all = [...spectra].sort((a, b) => order.compare(a.name, b.name));
    this.filter();
  }

  /** @param {string | undefined} name */
  highlight(name) {
    this.chosen = name;
    this.draw();
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/[\s*]+/);
    this.found = this.all.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
    byId("found").textContent =
      (this.search.value ? `${format(this.found.length)} of ` : "") + format(this.all.length) + " listed";
    byId("rows").style.height = `${this.found.length * ROW_PIXELS}px`;
    this.draw();
  }

  draw() {
    const first = Math.floor(this.box.scrollTop / ROW_PIXELS);
    const rows = this.found.slice(first, first + this.box.clientHeight / ROW_PIXELS + 2).map((spectrum, i) => {
      const row = make(
        "div",
        make("span", spectrum.name),
        make("small", /^[12]$/.test(spectrum.type) ? `${spectrum.type}-D` : spectrum.type),
      );
      row.setAttribute("role", "option");
      row.setAttribute("aria-selected", String(spectrum.name === this.chosen));
      row.style.top = `${(first + i) * ROW_PIXELS}px`;
      return Object.assign(row, { title: spectrum.name, onpointerdown: () => this.pick(spectrum) });
    });
    byId("rows").replaceChildren(...rows);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const at = this.found.findIndex(({ name }) => name === this.chosen);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Enter: Math.max(at, 0) }[event.key];
    if (next === undefined || !this.found[next]) return;
    event.preventDefault();
    this.pick(this.found[next]);
    const top = next * ROW_PIXELS;
    this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, top + ROW_PIXELS - this.box.clientHeight), top);
  }
}
