// The run's state and controls, its rates, and the workers' loads.
import { call, callOwn, hasToken, setToken } from "./api.js";
import { confirm } from "./dialog.js";
import { byId, find, format, listed, make, onClick, setChildren, setText, tableRow } from "./dom.js";
import { latestState, model, observe } from "./model.js";
import { clearCounts } from "./spectrum_actions.js";
import { refresh } from "./sync.js";

/** @typedef {import("./model.js").State} State */

/**
 * Its text and its style.
 * @param {State | undefined} state
 */
function pillOf(state) {
  if (model.silence || !state) return [model.silence, state ? "lost" : ""];
  const waiting = { Paused: "Run paused", Halted: "Between runs" }[state.state];
  if (state.analysing) return [waiting ?? "Analysing", waiting ? "" : "good"];
  return state.failure ? ["Failed", "failed"] : [state.exhausted ? "End of data" : "Stopped", ""];
}

/** @param {State} state */
function drawRates(state) {
  const [before] = model.recent;
  const seconds = state.analysing && !model.silence ? state.time_s - before.time_s || Infinity : Infinity;
  setText(byId("events"), format(state.events));
  setText(byId("rate"), format(Math.round((state.events - before.events) / seconds), 3));
  const scalers = state.scalers.flatMap(({ source, totals, rates }) =>
    totals.map((total, i) => [state.scalers.length > 1 ? `${source}.${i}` : `${i}`, format(total), format(rates[i])]),
  );
  const head = scalers.length ? ["Channel", "Total", "A second"] : ["None so far"];
  setChildren(byId("scalers"), [head, ...scalers], (row) => tableRow(row === head ? "th" : "td", row));
  const loads = state.busy_s.map((busy, worker) => [
    worker,
    Math.min((busy - before.busy_s[worker]) / seconds, 1) || 0,
  ]);
  setChildren(byId("workers"), loads, ([worker, value]) =>
    make(
      "div",
      make("span", `${worker}`),
      Object.assign(make("meter"), { value }),
      make("span", `${format(100 * value)}%`),
    ),
  );
}

/** @param {State} state */
function drawNotices(state) {
  byId("failure").hidden = !state.failure;
  setText(byId("failure"), state.failure);
  byId("earlier").hidden = !state.earlier_counts.length;
  setText(byId("earlier-text"), `Counts from before a gate changed are still in ${listed(state.earlier_counts, 4)}.`);
  byId("read-only").hidden = state.may_change;
  byId("token-part").hidden = !state.takes_token;
  const why = hasToken() ? "that is not muster's token" : "changes need the --token that muster was given";
  const reason = state.takes_token ? why : "muster was started with --listen, and with neither --token nor --open";
  setText(byId("read-only-text"), `Read-only: ${reason}.`);
  byId("warnings-section").hidden = !state.warnings.length;
  setChildren(byId("warnings"), [...state.warnings].reverse(), ([time, text]) =>
    make("p", `${new Date(time * 1000).toLocaleTimeString("en-GB")} ${text}`),
  );
}

function drawStatus() {
  const state = latestState();
  const [text, kind] = pillOf(state);
  setText(byId("state"), text);
  byId("state").className = `pill ${kind}`;
  document.body.classList.toggle("offline", kind === "lost");
  if (!state) return;
  setText(byId("run"), state.run === null ? "" : `Run ${state.run}: ${state.title}`);
  setText(byId("start"), state.exhausted && state.replayable ? "Replay" : "Start");
  setText(byId("source"), state.source + (state.rejected ? `. Rejected events: ${format(state.rejected)}` : ""));
  drawRates(state);
  drawNotices(state);
}

function start() {
  if (!latestState()?.exhausted) return call("analyze/start").then(refresh);
  const answers = ["Clear and replay", "Add to the counts"];
  return confirm(
    "Analyse the source again?",
    "Its events are in the spectra already, unless you have cleared them.",
    answers,
    (answer) => callOwn("replay", { clear: answer === answers[0] ? 1 : 0 }),
  );
}

/** It comes after the #, so that it stays out of Referer headers; and is then taken out of the address. */
function takeTokenFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (given === null) return;
  setToken(given);
  history.replaceState(null, "", location.pathname);
}

export function setUpStatus() {
  onClick("start", start);
  onClick("stop", () => call("analyze/stop").then(refresh));
  onClick("clear-all", () => clearCounts());
  onClick("clear-earlier", () => clearCounts(latestState()?.earlier_counts));
  find("#read-only", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    setToken(find("#token", HTMLInputElement).value.trim());
  };
  addEventListener("hashchange", takeTokenFromAddress);
  takeTokenFromAddress();
  observe(drawStatus);
}
