// The class, from the report's own file or from `judge mark`, and the parts of the page that follow it.

import { h, update } from "judge/dom.js";

const POLL_MS = 1000;

/** @param {string} id */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** A report has the class in it. The marking page asks for it. */
export const canMark = document.getElementById("class") === null;

/** @type {Class} */
export let data;
/** @type {Map<string, Student>} */
export let byId;
/** @type {Status | null} */
export let status = null;
/** Whether `judge mark` has stopped answering. */
export let isCutOff = false;

/** @type {Map<string, Promise<Work>>} */
const works = new Map();
/** @type {Map<Element, () => void>} */
const watchers = new Map();

/** Throws an error whose message is for the teacher. @param {string} path @param {RequestInit} [request] */
export async function ask(path, request) {
  const response = await fetch(path, request).catch(() => null);
  isCutOff = response === null || response.status === 403;
  if (!response || isCutOff) throw new Error("the page has lost its connection to `judge mark`");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Replies can overtake each other, so an older one is passed over. @param {{class: Class, status: Status | null}} reply */
export function take(reply) {
  if (reply.status && status && reply.status.version < status.version) return;
  if (reply.status?.grading !== status?.grading) works.clear();
  data = reply.class;
  status = reply.status;
  byId = new Map(data.students.map((student) => [student.id, student]));
  refresh();
}

export async function load() {
  take(canMark ? await ask("class") : { class: embedded("class"), status: null });
  if (canMark) setTimeout(poll, POLL_MS);
}

async function poll() {
  const before = JSON.stringify([status, isCutOff]);
  try {
    /** @type {Status} */
    const now = await ask("status");
    if (now.version > (status?.version ?? 0)) take(await ask("class"));
    else if (now.version === status?.version) status = now;
  } catch {
    // `isCutOff` says so, and the next poll tries again.
  }
  if (JSON.stringify([status, isCutOff]) !== before) refresh();
  setTimeout(poll, POLL_MS);
}

/** @param {string} id @returns {Promise<Work>} */
export async function workOf(id) {
  if (!canMark) return embedded(`work-${data.students.findIndex((student) => student.id === id)}`);
  const work = works.get(id) ?? ask(`work?${encodeURIComponent(id)}`);
  works.set(id, work);
  work.catch(() => works.delete(id));
  return work;
}

/** Runs `render` now, and after each change for as long as the element is on the page. @param {Element} element @param {() => void} render */
export function watch(element, render) {
  watchers.set(element, render);
  render();
}

/**
 * An element whose children follow the class.
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {Record<string, string | boolean>} attributes
 * @param {() => Child} children
 */
export function live(tag, attributes, children) {
  const element = h(tag, attributes);
  watch(element, () => update(element, children()));
  return element;
}

export function refresh() {
  for (const [element, render] of [...watchers]) if (element.isConnected) render();
}

/** Forgets the parts of a view that has been left. */
export function sweep() {
  for (const element of watchers.keys()) if (!element.isConnected) watchers.delete(element);
}

/** One key for each cell. @param {Cell} cell */
export const keyOf = (cell) => JSON.stringify([cell.field, cell.problem, cell.name, cell.file, cell.line]);

/** Everybody's entries in a spot. @param {Spot} spot @returns {Entry[]} */
export function entriesAt(spot) {
  if (spot.student === "") {
    const item = data.rubric.find((other) => other.name === spot.name);
    const words = item?.words === item?.name ? null : item?.words;
    const value = spot.field === "add" ? item?.points : words;
    return item && value ? [{ spot, value, by: item.by }] : [];
  }
  return byId.get(spot.student)?.entries.filter((entry) => keyOf(entry.spot) === keyOf(spot)) ?? [];
}

/** What this marker has given in a spot, or "". @param {Spot} spot */
export const ownValue = (spot) => entriesAt(spot).find((entry) => entry.by === null)?.value ?? "";
