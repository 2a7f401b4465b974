import { byId, find, setChildren, setText } from "./dom.js";
import { refresh } from "./sync.js";

/**
 * Shows a dialog until `act` succeeds and does not give false, or the user cancels. `act` gets the fields, trimmed,
 * and the value of the button.
 * @param {string} id @param {Record<string, string | number>} values For the fields.
 * @param {(field: (name: string) => string, button: string) => Promise<unknown>} act
 * @returns {Promise<boolean>} Whether it succeeded.
 */
export async function ask(id, values, act) {
  const dialog = find(`#${id}`, HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const fault = find(".fault", HTMLElement, dialog);
  if (dialog.open) return false;
  form.reset();
  for (const [name, value] of Object.entries(values)) Object.assign(form.elements.namedItem(name) ?? {}, { value });
  fault.textContent = "";
  // The second click of a double one was meant for what lay here before.
  form.onmousedown = form.onclick = (event) => !(event.detail > 1 && event.target instanceof HTMLButtonElement);
  form.onkeydown = (event) => !(event.repeat && event.key === "Enter");
  dialog.showModal();
  let busy = false;
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || busy || resolve(false);
    form.onsubmit = async (event) => {
      const button = event.submitter?.getAttribute("value");
      if (!button) return;
      event.preventDefault();
      if (busy) return;
      busy = true;
      const fields = new FormData(form);
      const outcome = await act((name) => String(fields.get(name) ?? "").trim(), button).catch((error) => {
        fault.textContent = error.message;
        return false;
      });
      if (outcome !== false) await refresh();
      busy = false;
      if (outcome === false && dialog.open) return;
      dialog.close();
      resolve(outcome !== false);
    };
  });
}

/**
 * Asks before what cannot be undone. Cancel has the focus.
 * @param {string} question @param {string} detail @param {string[]} answers
 * @param {(answer: string) => Promise<unknown>} act
 */
export function confirm(question, detail, answers, act) {
  setText(find("#confirm-dialog h2", HTMLElement), question);
  setText(byId("confirm-detail"), detail);
  setChildren(byId("confirm-answers"), answers, (answer) =>
    Object.assign(document.createElement("button"), { textContent: answer, value: answer }),
  );
  return ask("confirm-dialog", {}, (_, answer) => act(answer));
}

/**
 * Fills a list of suggestions.
 * @param {string} id @param {Iterable<string>} names
 */
export function offer(id, names) {
  setChildren(byId(id), [...names], (name) => new Option("", name));
}
