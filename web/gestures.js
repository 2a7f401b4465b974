// What the pointer and the keyboard do in a pane.
import { channelsIn, clamp, edgesOf, placeOf } from "./counts.js";
import { attempt, toast } from "./dom.js";
import { createGate } from "./gate_actions.js";
import { choose, chosenView, cornersOf, driftOf, gatesOn, model, update, visibleChannels } from "./model.js";

/**
 * @typedef {import("./counts.js").Counts} Counts
 * @typedef {import("./counts.js").Point} Point
 * @typedef {import("./counts.js").Span} Span
 * @typedef {import("./model.js").View} View
 * @typedef {import("./pane.js").Pane} Pane
 */

const NEAR_PIXELS = 7;

/** @param {View} view */
export function showWhole(view) {
  update(view, { x: null, y: null, floor: null, ceiling: null });
}

export function toggleEnlarged() {
  update(model.layout, { enlarged: !model.layout.enlarged });
}

/** @param {View} view @param {Counts} counts @param {Span} columns @param {Span} rows */
function zoomTo(view, counts, columns, rows) {
  const [low, high] = edgesOf(counts.x, columns).map((edge) => edge - driftOf(view, counts));
  update(view, {
    x: columns[1] - columns[0] < counts.x.bins ? [low, high] : null,
    y: rows[1] - rows[0] < counts.y.bins ? edgesOf(counts.y, rows) : null,
  });
}

/**
 * Does what the mode says with a range or a polygon.
 * @param {View} view @param {Counts} counts @param {Point[]} points
 */
function finish(view, counts, points) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  update(model, { sketch: null });
  if (model.mode === "zoom")
    return zoomTo(view, counts, channelsIn(counts.x, xs), counts.is2d ? channelsIn(counts.y, ys) : [0, 1]);
  if (model.mode === "fit" && counts.is2d) return toast("Peaks are fitted in 1-D; project this spectrum first");
  if (model.mode !== "gate") return update(view, { region: points, peaks: model.mode === "fit" ? view.peaks || 1 : 0 });
  update(model, { sketch: { view, points, closed: true } });
  attempt(() => createGate(view.spectrum, points).finally(() => update(model, { sketch: null })));
}

/**
 * One to integrate is of whole channels, so that a projection or a gate of it has the same counts.
 * @param {Counts} counts @param {Point} from @param {Point} to
 */
function boxOf(counts, from, to) {
  if (!counts.is2d) return [from, to];
  const [xs, ys] = /** @type {const} */ (["x", "y"]).map((axis) => {
    const ends = [from[axis], to[axis]];
    return model.mode === "integrate" ? edgesOf(counts[axis], channelsIn(counts[axis], ends)) : ends;
  });
  return [0, 1, 1, 0].map((column, i) => ({ x: xs[column], y: ys[i >> 1] }));
}

/**
 * The corners placed so far.
 * @param {View} view
 */
function cornersIn(view) {
  return model.sketch?.view === view && !model.sketch.closed ? model.sketch.points : [];
}

/** @param {Pane} pane @param {Point} a @param {Point} b */
function isNear({ plot: { x, y, is2d } }, a, b, reach = NEAR_PIXELS) {
  return Math.hypot(x.pixel(a.x) - x.pixel(b.x), is2d ? y.pixel(a.y) - y.pixel(b.y) : 0) <= reach;
}

/** @param {Pane} pane @param {Counts} counts @param {Point} point @param {number} [reach] Of an end, in pixels. */
function addCorner(pane, counts, point, reach) {
  const { view } = pane;
  const corners = cornersIn(view);
  if (corners.length === 1 && (!counts.is2d || model.mode === "zoom"))
    return finish(view, counts, boxOf(counts, corners[0], point));
  if (!corners.length || ![corners[0], corners[corners.length - 1]].some((end) => isNear(pane, end, point, reach)))
    return update(model, { sketch: { view, points: [...corners, point], closed: false } });
  if (corners.length >= 3) finish(view, counts, corners);
}

/**
 * If a gate has a corner there, gives what moves it.
 * @param {Pane} pane @param {Point} point
 */
function grabCorner(pane, point) {
  const spectrum = model.spectra.get(pane.view.spectrum);
  for (const gate of spectrum && model.mode === "gate" ? gatesOn(spectrum) : []) {
    const grabbed = cornersOf(gate).findIndex((corner) => isNear(pane, corner, point));
    if (grabbed < 0) continue;
    return (/** @type {Point} */ to) => {
      if (model.draft && model.draft.name !== gate.name)
        return toast(`Save or discard the changes to ${model.draft.name} first`);
      const points = cornersOf(gate).map((corner, i) => (i === grabbed ? to : corner));
      const moved = gate.points ? { points } : { low: points[0].x, high: points[1].x };
      update(model, { draft: { ...gate, ...moved, seen: model.draft?.seen ?? gate } });
    };
  }
  return undefined;
}

/** @param {Pane} pane */
function listenToPointer(pane) {
  const { canvas } = pane.plot;
  /** @type {{from: Point, move?: (to: Point) => void, isDrag: boolean} | null} */
  let press = null;
  const pointOf = (/** @type {MouseEvent} */ event) => ({
    x: pane.plot.x.value(event.offsetX),
    y: pane.plot.y.value(event.offsetY),
  });
  const follow = (/** @type {MouseEvent} */ event) =>
    update(model, { cursor: { view: pane.view, pixel: { x: event.offsetX, y: event.offsetY } } });
  canvas.onpointerdown = (event) => {
    if (!pane.counts || event.button !== 0) return;
    press = { from: pointOf(event), move: grabCorner(pane, pointOf(event)), isDrag: false };
    canvas.setPointerCapture(event.pointerId);
    follow(event);
  };
  canvas.onpointermove = (event) => {
    const { view, counts } = pane;
    follow(event);
    if (!press || !counts || cornersIn(view).length) return;
    press.isDrag ||= !isNear(pane, press.from, pointOf(event));
    if (press.isDrag && press.move) press.move(pointOf(event));
    else if (press.isDrag)
      update(model, { sketch: { view, points: boxOf(counts, press.from, pointOf(event)), closed: true } });
  };
  canvas.onpointerup = (event) => {
    const { view, counts } = pane;
    const released = press;
    press = null;
    if (!released || !counts) return;
    if (!released.isDrag) {
      if (counts.is2d && (model.mode === "gate" || model.mode === "integrate")) addCorner(pane, counts, released.from);
    } else if (isNear(pane, released.from, pointOf(event))) {
      update(model, { sketch: null });
    } else if (!released.move && model.sketch) {
      finish(view, counts, model.sketch.points);
    }
  };
  canvas.onpointercancel = () => {
    press = null;
    update(model, { sketch: null });
  };
  // A finger's last place stays readable.
  canvas.onpointerleave = (event) =>
    event.pointerType !== "touch" && model.cursor?.pixel && update(model, { cursor: null });
  canvas.ondblclick = () => model.mode === "zoom" && showWhole(pane.view);
}

/**
 * What each key does.
 * @param {Pane} pane @param {Counts} counts @param {boolean} fast @returns {Record<string, () => void>}
 */
function plotKeys(pane, counts, fast) {
  const { view } = pane;
  const spans = visibleChannels(view, counts);
  const sizes = [counts.x.bins, Math.max(counts.y.bins, 1)];
  const { x, y } = pane.cursorChannel(counts) ?? counts.fullest(...spans);
  /** Scales the view about a channel, and moves it as little as brings that in. */
  const goTo = (/** @type {number[]} */ channel, scale = 1) => {
    const at = channel.map((one, i) => clamp(one, 0, sizes[i] - 1));
    const [columns, rows] = spans.map(([first, end], i) => {
      const width = clamp(Math.ceil((end - first) * scale), 1, sizes[i]);
      const wanted = scale === 1 ? clamp(first, at[i] + 1 - width, at[i]) : at[i] - Math.floor(width / 2);
      const start = clamp(wanted, 0, sizes[i] - width);
      return /** @type {Span} */ ([start, start + width]);
    });
    zoomTo(view, counts, columns, rows);
    update(model, { cursor: { view, channel: { x: at[0], y: at[1] } } });
  };
  const [dx, dy] = spans.map(([first, end]) =>
    !pane.cursorChannel(counts) ? 0 : fast ? Math.ceil((end - first) / 20) : 1,
  );
  return {
    ArrowLeft: () => goTo([x - dx, y]),
    ArrowRight: () => goTo([x + dx, y]),
    ArrowDown: () => goTo([x, y - dy]),
    ArrowUp: () => goTo([x, y + dy]),
    "+": () => goTo([x, y], 0.5),
    "=": () => goTo([x, y], 0.5),
    "-": () => goTo([x, y], 2),
    0: () => showWhole(view),
    l: () => update(view, { log: !view.log }),
    " ": () =>
      addCorner(pane, counts, { x: placeOf(counts.x, x + 0.5), y: counts.is2d ? placeOf(counts.y, y + 0.5) : 0 }, 0),
    Enter: () => cornersIn(view).length >= 3 && finish(view, counts, cornersIn(view)),
    Backspace: () =>
      update(model, {
        sketch: cornersIn(view).length > 1 ? { view, points: cornersIn(view).slice(0, -1), closed: false } : null,
      }),
  };
}

/** Undoes the latest of what is in hand. */
export function goBack() {
  if (model.sketch) update(model, { sketch: null });
  else if (chosenView().region) update(chosenView(), { region: null, peaks: 0 });
  else update(model.layout, { enlarged: false });
}

/** @param {Pane} pane */
export function listenTo(pane) {
  const { element } = pane;
  listenToPointer(pane);
  element.addEventListener("pointerdown", () => choose(pane.index), true);
  element.querySelector("figcaption")?.addEventListener("dblclick", toggleEnlarged);
  element.onkeydown = (event) => {
    /** @type {Record<string, () => void>} */
    const keys = {
      ...(pane.counts ? plotKeys(pane, pane.counts, event.shiftKey) : {}),
      PageUp: () => choose(pane.index - 1),
      PageDown: () => choose(pane.index + 1),
      e: toggleEnlarged,
    };
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault(); // Else Enter would reach the dialog that it opens.
    keys[event.key]();
  };
}
