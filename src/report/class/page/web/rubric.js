// The rubric: items with words and points, which are given to students with one key, or to a whole group.

import { change, setTo, tell } from "judge/changes.js";
import { button, count, focus, h, pressed, signed } from "judge/dom.js";
import { field } from "judge/field.js";
import { holders } from "judge/roster.js";
import { byId, data, live, refresh } from "judge/store.js";

const KEYS = "1234567890qwertyiop";

/** The items' names as this page first saw them, so that no key moves when another marker adds one. @type {string[]} */
const order = [];

/** Those for this problem or for the total. @param {Problem} problem */
function itemsFor(problem) {
  for (const { name } of data.rubric) if (!order.includes(name)) order.push(name);
  const items = data.rubric.filter((item) => item.problem === null || item.problem === problem.name);
  return items.sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
}

/** @param {Student} student @param {string} name */
const givings = (student, name) =>
  byId.get(student.id)?.entries.filter(({ spot }) => spot.field === "rubric" && spot.name === name) ?? [];

/** @param {Student} student @param {string} name */
function has(student, name) {
  const team = student.part_of === null ? undefined : byId.get(student.part_of);
  return givings(student, name).length > 0 || (team !== undefined && givings(team, name).length > 0);
}

/** @param {Student[]} students @param {string} name */
const takeBack = (students, name) =>
  students
    .flatMap((student) => givings(student, name))
    .flatMap(({ spot, by }) => (by === null ? [setTo(spot, "")] : []));

/** @param {Student[]} students @param {string} name @param {string | null} problem */
function give(students, name, problem) {
  const lacking = holders(students).filter((student) => !has(student, name));
  return lacking.map(({ id }) => setTo({ student: id, field: "rubric", name, problem: problem ?? undefined }, "yes"));
}

/** @param {Student[]} students */
const whom = (students) => (students.length === 1 ? students[0].name : count(students.length, "student"));

/** Gives the item to those who lack it. If all have it, takes it back. @param {Student[]} students @param {Item} item */
function toggle(students, { name, words, problem }) {
  change(`“${words}” for ${whom(students)}`, () => {
    if (!students.every((student) => has(student, name))) return give(students, name, problem);
    const others = students.flatMap((student) => givings(student, name)).find(({ by }) => by !== null);
    if (others) tell(`Only ${others.by} can take back what ${others.by} gave.`);
    return takeBack(students, name);
  });
}

/** Tells whether the key is an item's. @param {string} key @param {Student[]} students @param {Problem} problem */
export function pressItem(key, students, problem) {
  const item = key.length === 1 && itemsFor(problem)[KEYS.indexOf(key)];
  if (item) toggle(students, item);
  return Boolean(item);
}

/** @param {Item} item @param {Student[]} students @param {Child} start @param {Child} remark */
function itemButton(item, students, start, remark) {
  const isGain = item.points !== null && !item.points.startsWith("-");
  const points = item.points !== null && h("b", { class: isGain ? "gain" : "loss" }, signed(item.points));
  const attributes = {
    class: "item",
    "data-key": `item ${item.name}`,
    ...pressed(students.every((it) => has(it, item.name))),
  };
  return button([start, h("span", {}, item.words, remark), points], () => toggle(students, item), attributes);
}

/** A new item goes at once to these students. With one problem, its points are those of the total. @param {Student[]} students @param {Problem} problem */
function newItem(students, problem) {
  const scope = data.problems.length > 1 ? problem.name : null;
  const words = h("input", {
    required: true,
    placeholder: "New item",
    "aria-label": "What the new item tells students",
    "data-new-item": true,
  });
  const points = h("input", {
    class: "number",
    placeholder: "−1",
    pattern: String.raw`\s*[+\-−]?(\d+([.,]\d+)?|[.,]\d+)\s*`,
    title: "Points, such as -1 or 0.5",
    "aria-label": "Its points",
  });
  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    // Markers on two copies of a folder must not hit on one name.
    const name = `${data.marker}-${Math.random().toString(36).slice(2, 7)}`;
    const [text, worth] = [words.value.trim(), points.value.trim()];
    if (!text) return;
    /** @param {"comment" | "add"} field @param {string} value */
    const define = (field, value) => setTo({ student: "", field, name, problem: scope ?? undefined }, value);
    form.reset();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    await change(`the new item “${text}”`, () => [
      define("comment", text),
      define("add", worth),
      ...give(students, name, scope),
    ]);
  }
  const form = h("form", { class: "new-item", onsubmit: submit }, words, points, h("button", {}, "Add"));
  return form;
}

/** @param {Item} item */
function itemEditor({ name, words, problem }) {
  /** @param {"comment" | "add"} field @returns {Spot} */
  const spot = (field) => ({ student: "", field, name, problem: problem ?? undefined });
  const about = `the item “${words}”`;
  function remove() {
    const others = data.students.flatMap((student) => givings(student, name)).find(({ by }) => by !== null);
    if (others) return tell(`This item stays, as ${others.by} has given it too.`);
    change(`deleting ${about}`, () => [
      ...takeBack(data.students, name),
      setTo(spot("comment"), ""),
      setTo(spot("add"), ""),
    ]);
  }
  return h(
    "div",
    { class: "item-editor" },
    field({ label: "Words", about, spots: [spot("comment")], isText: true, isRequired: true }),
    field({ label: "Points", about: `the points of ${about}`, spots: [spot("add")] }),
    live(
      "small",
      {},
      () => `Given to ${count(data.students.filter((student) => has(student, name)).length, "student")}`,
    ),
    button("Delete", remove, { class: "quiet" }),
  );
}

/** @param {Problem} problem */
const scale = (problem) => `out of ${data.problems.length > 1 ? problem.max : data.max}`;

/** @param {Student[]} team @param {Problem} problem */
export function rubricForTeam(team, problem) {
  /** While the items are being edited. @type {Map<string, HTMLElement> | null} */
  let editors = null;
  function switchMode() {
    editors = editors ? null : new Map();
    refresh();
    if (editors) focus(items, "textarea");
  }
  const title = live("h3", {}, () => [
    h("span", {}, "Rubric ", h("small", {}, scale(problem))),
    (editors || itemsFor(problem).length > 0) &&
      button(editors ? "Finish" : "Edit", switchMode, { class: "quiet", "data-key": "edit" }),
  ]);
  const items = live("div", { class: "items" }, () => [
    itemsFor(problem).map((item, index) => {
      if (editors && item.by === null) {
        if (!editors.has(item.name)) editors.set(item.name, itemEditor(item));
        return editors.get(item.name);
      }
      const giver = team.flatMap((student) => givings(student, item.name)).find(({ by }) => by !== null)?.by;
      const remark = editors ? `Only ${item.by} can change this item` : giver && `Given by ${giver}`;
      return itemButton(item, team, h("kbd", {}, KEYS[index]), remark && h("small", {}, remark));
    }),
    itemsFor(problem).length === 0 &&
      h("p", { class: "none" }, "Write a remark once, and give it to others with one key."),
  ]);
  return h("section", { class: "rubric" }, title, items, newItem(team, problem));
}

/** @param {Student[]} students @param {Problem} problem */
export function rubricForGroup(students, problem) {
  const items = live("div", { class: "items" }, () =>
    itemsFor(problem).map((item) => {
      const number = students.filter((student) => has(student, item.name)).length;
      return itemButton(item, students, null, number > 0 && h("small", {}, `${number} of ${students.length} have it`));
    }),
  );
  const title = h("h4", {}, `Give to all ${students.length} `, h("small", {}, scale(problem)));
  return h("div", { class: "rubric" }, title, items, newItem(students, problem));
}
