// Shows the view that the address asks for, and hands it the keys.

import { CLOSED, go, part } from "judge/address.js";
import { drop, release } from "judge/ahead.js";
import { alerts, bar } from "judge/bar.js";
import { sendDrafts, tell, undo } from "judge/changes.js";
import { focus, h, prose } from "judge/dom.js";
import { classView } from "judge/lists.js";
import { findPair, pairView } from "judge/pairs.js";
import { byId, canMark, data, load, status, sweep, watch, workOf } from "judge/store.js";
import { endRound, studentView } from "judge/student.js";

/** @type {View} */
let view = { element: h("main", {}) };
/** Makes the open view again. @type {(isOnPaper: boolean) => View} */
let make = classView;
/** All that the open view shows and does not follow by itself. */
let basis = "";
let turn = 0;

/** @param {View} next */
function show(next) {
  sendDrafts();
  view.element.replaceWith(next.element);
  view = next;
  sweep();
}

/** @param {boolean} isNewPlace Otherwise the class was graded again, and the view stays unless that has changed it. */
async function route(isNewPlace) {
  const ownTurn = ++turn;
  const student = byId.get(part("student"));
  const pair = part("other") ? findPair() : undefined;
  const ids = pair?.students.map((at) => data.students[at].id) ?? (student ? [student.id] : []);
  // What is typed ahead must not go to the student who is being left.
  if (isNewPlace) view.element.inert = true;
  const works = await Promise.all(ids.map(workOf)).catch((error) => tell(error.message));
  if (ownTurn !== turn) return;
  const wasLeft = view.element.inert;
  view.element.inert = false;
  if (!works) return drop();

  const problems = data.problems.map(({ name, max, manual }) => [name, max, manual]);
  const found = JSON.stringify([
    problems,
    data.max,
    works,
    student?.team,
    pair?.shared,
    !student && [data.groups, data.set_up],
  ]);
  if (!wasLeft && found === basis) return;
  basis = found;
  if (pair) make = () => pairView(findPair() ?? pair, works);
  else if (student) make = (isOnPaper) => studentView(byId.get(student.id) ?? student, works[0], isOnPaper);
  else make = classView;
  if (!student) endRound();
  show(make(false));
  if (wasLeft) scrollTo(0, 0);
  view.shown?.();
  if (wasLeft) release();
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, target } = event;
  if (event.defaultPrevented || event.isComposing || event.altKey || !(target instanceof HTMLElement)) return;
  if (view.element.inert || document.querySelector(":popover-open")) return;
  if (event.repeat && !key.startsWith("Arrow")) return;
  if (target.matches("input, textarea")) {
    if (key === "Escape") target.blur();
    return;
  }
  const isCommand = event.ctrlKey || event.metaKey;
  // After a click on a button, Enter still means "next". It presses the button for one who came there by keyboard.
  const isForControl = key === "Enter" && target.matches("a, button, summary") && !isFocusByPointer;
  if (canMark && key === (isCommand ? "z" : "u")) undo();
  else if (isCommand || isForControl) return;
  else if (key === "/") search();
  else if (!view.press?.(key)) return;
  event.preventDefault();
}

function search() {
  if (part("student") || part("tab")) go({ ...CLOSED, tab: null, at: null });
  else focus(document, "#search");
}

let isFocusByPointer = false;

async function start() {
  await load();
  document.body.append(bar(), view.element, alerts());
  await route(true);
  let grading = status?.grading;
  watch(document.body, () => {
    if (grading !== status?.grading) route(false);
    grading = status?.grading;
  });

  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => route(true));
  addEventListener("keydown", press);
  addEventListener("pointerdown", () => {
    isFocusByPointer = true;
  });
  addEventListener("keyup", ({ key }) => {
    if (key === "Tab") isFocusByPointer = false;
  });
  addEventListener("hashchange", () => {
    isFocusByPointer = false;
  });
  // On paper nothing can be opened.
  addEventListener("beforeprint", () => {
    show(make(true));
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
  addEventListener("afterprint", () => show(make(false)));
}

start().catch((error) => document.body.append(h("p", { class: "empty" }, prose(error.message))));
