// Keeps what a marker types while the next student is on the way, and types it into that student's field.

import { tell } from "judge/changes.js";

/** @type {string[]} */
const keys = [];
let isHolding = false;

addEventListener(
  "keydown",
  (event) => {
    const isTyping = event.key.length === 1 || ["Enter", "Backspace"].includes(event.key);
    if (!isHolding || !isTyping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.repeat) keys.push(event.key);
  },
  true,
);

export function hold() {
  isHolding = true;
}

/** An Enter among the keys leads on to another student, for whom the rest is held again. */
export function release() {
  isHolding = false;
  while (keys.length > 0 && !isHolding) {
    const input = document.activeElement;
    if (!(input instanceof HTMLInputElement) || input.readOnly) return drop();
    const key = keys.shift() ?? "";
    if (key === "Enter") {
      input.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
      if (!isHolding) return drop();
    } else {
      const [start, end] = [input.selectionStart ?? 0, input.selectionEnd ?? 0];
      if (key === "Backspace") input.setRangeText("", start === end ? Math.max(start - 1, 0) : start, end, "end");
      else input.setRangeText(key, start, end, "end");
      input.dispatchEvent(new Event("input"));
    }
  }
}

/** For keys that have no field to go to. */
export function drop() {
  isHolding = false;
  const typed = keys.splice(0).map((key) => (key.length === 1 ? key : " "));
  if (typed.join("").trim()) tell(`This was typed ahead and went to nobody: ${typed.join("")}`);
}
