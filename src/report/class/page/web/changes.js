// Sends changes to `judge mark`, one after another, and keeps what is needed to undo them or to try them again.

import { ask, ownValue, refresh, take } from "judge/store.js";

/** A browser finishes a request after its page has gone only if it is smaller than this. */
const MOST_KEPT_ALIVE = 16000;
const NOTICE_MS = 5000;

/** What has been typed and not yet sent. Each can be made to send it. @type {Set<() => unknown>} */
export const drafts = new Set();
/** By a key for their place. @type {Map<string, {label: string, error: string, edits: Edit[]}>} */
export const failures = new Map();
/** @type {{label: string, edits: Edit[], burst?: object}[]} */
export const done = [];
export let waiting = 0;
/** A passing message. */
export let notice = "";

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let noticeTimer = 0;

/** @param {string} text */
export function tell(text) {
  notice = text;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(() => tell(""), NOTICE_MS);
  refresh();
}

/** @param {Spot} spot @param {string} after @returns {Edit} */
export const setTo = (spot, after) => ({ spot, before: ownValue(spot), after });

/** Gives why the edits were not saved, or "". @param {Edit[]} edits */
async function send(edits) {
  const body = JSON.stringify(edits);
  try {
    take(await ask("edits", { method: "POST", body, keepalive: body.length < MOST_KEPT_ALIVE }));
    return "";
  } catch (error) {
    // The page may have been behind the files.
    await ask("class").then(take, () => {});
    return error instanceof Error ? error.message : String(error);
  }
}

/** @template T @param {() => Promise<T>} job */
function inTurn(job) {
  waiting += 1;
  refresh();
  const result = queue.then(job).finally(() => {
    waiting -= 1;
    refresh();
  });
  queue = result.catch(() => {});
  return result;
}

/**
 * Gives why the change was not saved, or "".
 * @param {string} label Says what is changed, as in "design for Ada".
 * @param {() => Edit[]} plan Called when the changes before this one are done, so that it sees them.
 * @param {{key?: string, burst?: object, saved?: () => void}} [options] Changes of one burst are undone as one.
 */
export function change(label, plan, { key = label, burst, saved } = {}) {
  return inTurn(async () => {
    const edits = plan().filter((edit) => edit.before !== edit.after);
    const error = edits.length > 0 ? await send(edits) : "";
    if (error) {
      failures.set(key, { label, error, edits });
      return error;
    }
    failures.delete(key);
    saved?.();
    const last = done.at(-1);
    if (burst && last?.burst === burst && last.edits.length === edits.length) {
      last.edits = edits.map((edit, index) => ({ ...edit, before: last.edits[index].before }));
    } else if (edits.length > 0) {
      done.push({ label, edits, burst });
    }
    return "";
  });
}

/** In place of whatever stands there now. @param {string} key */
export function tryAgain(key) {
  const failure = failures.get(key);
  if (failure) change(failure.label, () => failure.edits.map((edit) => setTo(edit.spot, edit.after)), { key });
}

export function sendDrafts() {
  for (const sendDraft of [...drafts]) sendDraft();
}

export function undo() {
  sendDrafts();
  return inTurn(async () => {
    const last = done.pop();
    if (!last) return tell("There is nothing to undo.");
    const error = await send(last.edits.map(({ spot, before, after }) => ({ spot, before: after, after: before })));
    tell(error ? `Could not undo ${last.label}: ${error}` : `Undid ${last.label}.`);
  });
}

/** Waits until all that was typed or sent has had its turn. */
export function settled() {
  sendDrafts();
  return queue;
}

addEventListener("pagehide", sendDrafts);
addEventListener("beforeunload", (event) => {
  sendDrafts();
  // One request outlives the page. Those behind it would not be made.
  if (waiting > 1 || failures.size > 0) event.preventDefault();
});
