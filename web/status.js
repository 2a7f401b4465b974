// The run's state, its rates, and the workers' loads.
import { byId, find, format, make, tableRow } from "./dom.js";

/**
 * @typedef {object} State
 * @property {number} time_s
 * @property {boolean} analysing
 * @property {string} state
 * @property {number | null} run
 * @property {string} title
 * @property {string} source
 * @property {number} events
 * @property {number} rejected
 * @property {{source: number, totals: number[], rates: number[]}[]} scalers
 * @property {number[]} busy_s
 * @property {[number, string][]} warnings
 * @property {string} failure
 * @property {boolean} exhausted
 * @property {boolean} may_change
 * @property {number} definitions  These two change whenever what they name does.
 * @property {number} counts
 */

const AVERAGED_SECONDS = 2;

/** @type {State[]} */
let recent = [];

/** @param {string} text @param {string} kind */
function showPill(text, kind) {
  Object.assign(byId("state"), { textContent: text, className: `pill ${kind}` });
  document.body.classList.toggle("offline", kind === "lost");
}

/** @param {string} text */
export function showLost(text) {
  showPill(text, "lost");
  recent = [];
}

/** @param {State} state */
export function showState(state) {
  recent = [...recent.filter(({ time_s }) => time_s < state.time_s), state];
  while (recent.length > 2 && state.time_s - recent[1].time_s > AVERAGED_SECONDS) recent.shift();
  const before = recent[0];
  const seconds = state.analysing ? state.time_s - before.time_s || Infinity : Infinity;

  const waiting = { Paused: "Run paused", Halted: "Between runs" }[state.state];
  if (state.analysing) showPill(waiting ?? "Analysing", waiting ? "" : "good");
  else if (state.failure) showPill("Failed", "failed");
  else showPill(state.exhausted ? "End of data" : "Stopped", "");
  byId("run").textContent = state.failure || (state.run === null ? "" : `Run ${state.run}: ${state.title}`);
  byId("start").textContent = state.exhausted ? "Replay" : "Start";
  byId("events").textContent = format(state.events);
  byId("rate").textContent = format(Math.round((state.events - before.events) / seconds), 3);
  byId("source").textContent = state.source + (state.rejected ? `. Rejected events: ${format(state.rejected)}` : "");
  find("#start", HTMLButtonElement).disabled = state.analysing;
  find("#stop", HTMLButtonElement).disabled = !state.analysing;
  document.body.classList.toggle("read-only", !state.may_change);

  const scalers = state.scalers.flatMap(({ source, totals, rates }) =>
    totals.map((total, i) =>
      tableRow("td", [
        state.scalers.length > 1 ? `${source}.${i}` : `${i}`,
        format(total),
        state.analysing ? format(rates[i]) : "",
      ]),
    ),
  );
  byId("scalers").replaceChildren(
    tableRow("th", scalers.length ? ["Channel", "Total", "A second"] : ["None so far"]),
    ...scalers,
  );
  byId("workers").replaceChildren(
    ...state.busy_s.flatMap((busy, worker) => {
      const load = Math.min((busy - before.busy_s[worker]) / seconds, 1) || 0;
      return [
        make("span", `${worker}`),
        Object.assign(make("meter"), { value: load }),
        make("span", `${format(100 * load)}%`),
      ];
    }),
  );
  byId("warnings-section").hidden = !state.warnings.length;
  byId("warnings").replaceChildren(
    ...state.warnings
      .map(([time, text]) => make("p", `${new Date(time * 1000).toLocaleTimeString("en-GB")} ${text}`))
      .reverse(),
  );
}
