// Keeps the model in step with the server.
import { callOwn, fetchCounts } from "./api.js";
import { channelsIn } from "./counts.js";
import { recallLayout } from "./layouts.js";
import { changed, countsOf, latestState, model, observe, shownIndices, update, viewAt } from "./model.js";

const POLL_MS = 250;
const SILENCE_MS = 3000;
const AVERAGED_SECONDS = 2;

/** @template {{name: string}} Item @param {Item[]} items */
function byName(items) {
  const order = new Intl.Collator("en", { numeric: true });
  return new Map(items.sort((a, b) => order.compare(a.name, b.name)).map((item) => [item.name, item]));
}

/**
 * Which muster a revision is of.
 * @param {string} revision
 */
function processOf(revision) {
  return revision.split(".")[0];
}

async function fetchDefinitions() {
  const { revision, spectra, gates, parameters, fits } = await callOwn("definitions");
  const isNew = processOf(revision) !== processOf(model.revision) || !model.spectra.size;
  update(model, { revision, spectra: byName(spectra), gates: byName(gates), parameters: byName(parameters), fits });
  for (const [name, { id }] of model.contents)
    if (isNew || model.spectra.get(name)?.id !== id) model.contents.delete(name);
  if (isNew) update(model, { sketch: null, draft: null, cursor: null });
  if (isNew && model.spectra.size) recallLayout();
}

async function poll() {
  /** @type {import("./model.js").State} */
  const state = await callOwn("state");
  if (state.definitions !== model.revision) await fetchDefinitions();
  const before = latestState();
  // Counts reach the sink a moment after their events are tallied.
  if (model.silence || state.analysing || before?.analysing || state.counts !== before?.counts)
    for (const content of model.contents.values()) content.stale = true;
  const goesOn = !model.silence && processOf(before?.definitions ?? "") === processOf(state.definitions);
  const recent = [...(goesOn ? model.recent : []), state];
  while (recent.length > 2 && state.time_s - recent[1].time_s > AVERAGED_SECONDS) recent.shift();
  update(model, { recent, silence: "" });
}

let polling = Promise.resolve();

/** Settles once the model has news from after this call, or it is clear that there is none. */
export function refresh() {
  return (polling = polling.then(async () => {
    const timer = setTimeout(() => update(model, { silence: "No answer" }), SILENCE_MS);
    await poll().catch(() => update(model, { silence: "No connection" }));
    clearTimeout(timer);
  }));
}

/** Each spectrum goes at its own pace, so that a large one holds up no other. */
function fetchShownCounts() {
  const names = new Set(shownIndices().flatMap((i) => [viewAt(i).spectrum, ...viewAt(i).overlays]));
  for (const name of model.contents.keys()) if (!names.has(name)) model.contents.delete(name);
  for (const name of names) {
    const id = model.spectra.get(name)?.id;
    if (id === undefined || model.silence) continue;
    const content = model.contents.get(name) ?? { id, note: "", stale: true, loading: false };
    model.contents.set(name, content);
    if (!content.stale || content.loading) continue;
    Object.assign(content, { stale: false, loading: true });
    fetchCounts(name).then(
      (counts) => update(content, { counts, note: "", loading: false }),
      (fault) => update(content, { note: fault.message, loading: false }),
    );
  }
}

function fetchShownFits() {
  for (const view of shownIndices().map(viewAt)) {
    const counts = countsOf(view.spectrum);
    if (!counts || counts.is2d || !view.region || !view.peaks) {
      model.viewFits.delete(view);
      continue;
    }
    const [low, end] = channelsIn(counts.x, [view.region[0].x, view.region[1].x]);
    const query = { name: view.spectrum, low, high: end - 1, peaks: view.peaks };
    const question = JSON.stringify(query);
    const known = model.viewFits.get(view);
    const answer = known?.question === question ? known : { question, note: "Fitting…", loading: false };
    model.viewFits.set(view, answer);
    if (answer.loading || answer.counts === counts) continue;
    Object.assign(answer, { counts, loading: true });
    callOwn("fit", query).then(
      (fit) => update(answer, { fit, note: "", loading: false }),
      (fault) => update(answer, { fit: undefined, note: fault.message, loading: false }),
    );
  }
}

export async function keepInStep() {
  observe(fetchShownCounts);
  observe(fetchShownFits);
  changed();
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden) await refresh();
    await pause;
  }
}
