// The address holds the whole place: the tab, the search, the order and who is open. So Back and reloading keep it.

/** @typedef {Record<string, string | number | null>} Changes Null takes a part out. */

/** @param {string} name */
export const part = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** The present address with these changes. @param {Changes} changes */
export function link(changes) {
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") parts.delete(name);
    else parts.set(name, String(value));
  }
  return `#${parts}`;
}

/** @param {Changes} changes */
export function go(changes) {
  history.pushState(null, "", link(changes));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Notes a change of place that needs no new view, and no step of Back. @param {Changes} changes */
export const note = (changes) => history.replaceState(null, "", link(changes));

/** The changes that leave a student or a pair. */
export const CLOSED = { student: null, other: null, problem: null, list: null };
