// The server's routes. A failure throws an Error whose message is for the user.
import { Counts } from "./counts.js";

/** @typedef {Record<string, string | number | (string | number)[]>} Query */

const PATIENCE_MS = 35000;

/**
 * It lasts as long as the tab.
 * @param {string} token
 */
export function setToken(token) {
  sessionStorage.setItem("token", token);
}

export function hasToken() {
  return Boolean(sessionStorage.getItem("token"));
}

/** @param {string} path @param {Query} query */
async function request(path, query) {
  const pairs = Object.entries(query).flatMap(([key, values]) => [values].flat().map((value) => [key, String(value)]));
  // A header is made of bytes.
  const token = String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem("token") ?? ""));
  // A dead tunnel never answers, and must not pass for a quiet run.
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  try {
    const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
    return await fetch(`${path}?${new URLSearchParams(pairs)}`, { headers, signal: patience.signal });
  } catch {
    throw new Error("muster does not answer. It may have ended, or the tunnel to it may have closed.");
  } finally {
    clearTimeout(timer);
  }
}

/** @param {Response} response @returns {Promise<any>} */
async function detailOf(response) {
  const { status, detail } = await response.json().catch(() => ({ detail: "the answer was not muster's, or was cut" }));
  if (status === "OK") return detail;
  throw new Error(["not found", "missing parameter"].includes(status) ? `${status}: ${detail}` : detail);
}

/**
 * One of SpecTcl's routes.
 * @param {string} route @param {Query} [query]
 */
export async function call(route, query = {}) {
  return detailOf(await request(`spectcl/${route}`, query));
}

/**
 * One of the page's own.
 * @param {string} route @param {Query} [query]
 */
export async function callOwn(route, query = {}) {
  return detailOf(await request(`displayer/${route}`, query));
}

/** @param {string} name */
export async function fetchCounts(name) {
  const response = await request("displayer/cells", { name });
  if (response.headers.get("Content-Type") !== "application/octet-stream") await detailOf(response);
  return new Counts(await response.arrayBuffer());
}

/**
 * A pattern that matches this name alone.
 * @param {string} name
 */
export function exactly(name) {
  return name.replace(/[*?[\]\\]/g, "\\$&");
}

/**
 * As one element of a Tcl list.
 * @param {string} word
 */
export function tclWord(word) {
  return word.replace(/[ {}"\\]/g, "\\$&");
}
