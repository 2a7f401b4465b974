// Names are users' text, so elements are made here, and never from markup.

/**
 * @template {Element} T
 * @param {string} selector @param {new () => T} kind @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} id */
export function byId(id) {
  return find(`#${id}`, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {(Node | string)[]} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** @param {"td" | "th"} tag @param {string[]} texts */
export function tableRow(tag, texts) {
  return make("tr", ...texts.map((text) => make(tag, text)));
}

/** @param {number} number @param {number} [digits] Significant ones; without them it is rounded to a whole. */
export function format(number, digits) {
  return number.toLocaleString("en", digits ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 0 });
}

let toastTimer = 0;

/** @param {unknown} message */
export function toast(message) {
  const box = byId("toast");
  box.textContent = message instanceof Error ? message.message : String(message);
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 6000);
}
