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

/**
 * Unchanged text is left alone, so that it can be selected.
 * @param {Element} element @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const shownData = new WeakMap();

/**
 * Gives it a child for each item, unless it shows those already. So an open menu or a button being pressed survives.
 * @template Item
 * @param {Element} parent @param {Item[]} items @param {(item: Item) => Node} child
 */
export function setChildren(parent, items, child) {
  const data = JSON.stringify(items);
  if (shownData.get(parent) === data) return;
  shownData.set(parent, data);
  const children = document.createDocumentFragment();
  for (const item of items) children.append(child(item));
  parent.replaceChildren(children);
}

/** @param {string} text @param {() => unknown} action A failure of it is shown. */
export function button(text, action) {
  return Object.assign(make("button", text), { type: "button", onclick: () => attempt(action) });
}

/** @param {string} id @param {() => unknown} action A failure of it is shown. */
export function onClick(id, action) {
  byId(id).onclick = () => attempt(action);
}

/** @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (fault) {
    toast(fault instanceof Error ? fault.message : String(fault));
  }
}

/** @param {number} number @param {number} [digits] Significant ones; without them it is rounded to a whole. */
export function format(number, digits) {
  return number.toLocaleString("en", digits ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 0 });
}

/**
 * With enough decimals to tell apart what is `step` apart.
 * @param {number} number @param {number} step
 */
export function formatTo(number, step) {
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(step)), 0), 20) || 0;
  return number.toLocaleString("en", { maximumFractionDigits: decimals });
}

/**
 * "a, b and 3 more".
 * @param {string[]} names
 */
export function listed(names, most = 12) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${format(names.length - most)} more` : "");
}

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const link = Object.assign(make("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const box = byId("toast");
  box.textContent = message;
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 5000 + 50 * message.length);
}
