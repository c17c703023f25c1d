// A field for one cell of the marks. It saves itself shortly after each keystroke, and when it is left.

import { change, drafts, failures } from "judge/changes.js";
import { h, prose, update } from "judge/dom.js";
import { entriesAt, keyOf, ownValue, refresh, watch } from "judge/store.js";

const PAUSE_MS = 500;
/** Two markers cannot both give these. */
const SINGLE = ["manual", "set", "days_late"];

/**
 * @typedef {object} Options
 * @property {Child} label
 * @property {string} about Names the change, as in "design for Ada".
 * @property {Spot[]} spots One for each member of a team.
 * @property {boolean} [isText]
 * @property {number} [most]
 * @property {string} [after] Stands after the field.
 * @property {string} [placeholder]
 * @property {boolean} [isRequired]
 * @property {() => void} [entered] Called after Enter, unless the value is plainly wrong.
 */

/** Why a text is not worth sending, or "". @param {string} text @param {Options} options */
function objection(text, { isText, most, isRequired, spots }) {
  if (text === "") return isRequired ? "this cannot be empty" : "";
  const { field } = spots[0];
  if (isText || (field === "set" && /^ex(cused)?$/i.test(text))) return "";
  if (field === "days_late") return /^\d+$/.test(text) ? "" : "write a whole number of days";
  if (!/^[-+−]?(\d+([.,]\d+)?|[.,]\d+)$/.test(text)) return "write a number, such as 7 or 7.5";
  if (field !== "add" && /^[-−]/.test(text)) return "write 0 or more";
  return most !== undefined && Number(text.replace(",", ".")) > most ? `at most ${most}` : "";
}

/** @param {Options} options */
export function field(options) {
  const { label, about, spots, isText, placeholder, entered } = options;
  const key = JSON.stringify([spots[0].student, keyOf(spots[0])]);
  const attributes = { placeholder, autocomplete: "off", "data-cell": keyOf(spots[0]), "data-field": spots[0].field };
  const input = isText
    ? h("textarea", { ...attributes, rows: 1 })
    : h("input", { ...attributes, inputmode: spots[0].field === "add" ? null : "decimal", enterkeyhint: "next" });
  const remark = h("small", { class: "remark", role: "status" });
  const after = options.after && h("span", { class: "after" }, options.after);
  const element = h("label", { class: isText ? "field text" : "field" }, h("span", {}, label), input, after, remark);

  // What the teacher saw in each spot before typing. A change is refused if the file no longer holds that.
  let seen = spots.map(() => "");
  let shown = "";
  let burst = {};
  let timer = 0;
  let sending = 0;
  let hasFailed = false;

  /** @param {Spot} spot */
  const taken = (spot) => SINGLE.includes(spot.field) && entriesAt(spot).find((entry) => entry.by !== null);
  /** @param {Spot} spot */
  const isOpen = (spot) => !taken(spot) || ownValue(spot) !== "";

  async function save() {
    clearTimeout(timer);
    if (!drafts.delete(save)) return;
    const text = input.value.trim();
    const plan = () =>
      spots.map((spot, at) => ({ spot, before: seen[at], after: text })).filter((it) => isOpen(it.spot));
    const error = objection(text, options);
    hasFailed = true;
    if (error) {
      failures.set(key, { label: about, error, edits: plan() });
      return refresh();
    }
    failures.delete(key);
    const saved = () => {
      seen = spots.map(ownValue);
      shown = current();
      hasFailed = false;
    };
    sending += 1;
    await change(about, plan, { key, burst, saved });
    sending -= 1;
    refresh();
  }

  function current() {
    const others = spots.map(taken).find(Boolean);
    return spots.map(ownValue).find(Boolean) ?? (others && !spots.some(isOpen) ? others.value : "");
  }

  input.addEventListener("focus", () => {
    burst = {};
  });
  input.addEventListener("input", () => {
    const isFirst = !drafts.has(save);
    drafts.add(save);
    clearTimeout(timer);
    // Half a number is not yet a mistake.
    if (!objection(input.value.trim(), options)) timer = setTimeout(save, PAUSE_MS);
    if (isFirst) refresh();
  });
  input.addEventListener("blur", save);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (event.repeat) return;
    if (failures.has(key)) drafts.add(save);
    save();
    if (failures.has(key)) return;
    if (entered) entered();
    else input.blur();
  });

  watch(element, () => {
    const failure = failures.get(key);
    if (!drafts.has(save) && sending === 0) {
      seen = spots.map(ownValue);
      // What could not be saved stays for the teacher to mend, until it is given up.
      if (failure && !hasFailed) input.value = failure.edits[0]?.after ?? "";
      else if (!failure && (hasFailed || shown !== current())) input.value = current();
      hasFailed = failure !== undefined;
      shown = current();
    }
    const others = spots.map(taken).find(Boolean);
    input.readOnly = !spots.some(isOpen);
    input.ariaInvalid = String(failure !== undefined);
    update(remark, failure ? prose(`not saved: ${failure.error}`) : others && `${others.value} given by ${others.by}`);
  });
  return element;
}
