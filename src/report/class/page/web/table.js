// The table of students, with its search and its filters.

import { go, link, note, part } from "judge/address.js";
import { button, h, pressed, update } from "judge/dom.js";
import { FILTERS, failingTest, listed, onePerTeam, tags, totalOf, verdict } from "judge/roster.js";
import { canMark, data, live, refresh, watch } from "judge/store.js";

const BATCH = 120;
const LEGEND = { a: "passed", w: "wrong answer", l: "over a limit", c: "crashed", s: "not run" };

/** @param {import("judge/address.js").Changes} changes */
function show(changes) {
  note(changes);
  refresh();
}

function toolbar() {
  /** @type {HTMLInputElement} */
  const search = h("input", {
    id: "search",
    type: "search",
    value: part("q"),
    placeholder: "Search names, logins, results",
    "aria-label": "Search names, logins and results",
    oninput: () => show({ q: search.value }),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "Enter" && listed().length > 0) go({ student: listed()[0].id });
    },
  });
  const filters = live("div", { class: "filters" }, () => {
    /** @type {Child[]} */
    const chips = [];
    for (const [name, { label, fits }] of Object.entries(FILTERS)) {
      const number = (name === "left" ? onePerTeam : Array.from)(data.students.filter(fits)).length;
      const isOn = part("only") === name;
      const attributes = { "data-key": `only ${name}`, ...pressed(isOn) };
      const isOfUse = isOn || (name === "left" ? canMark : number > 0);
      chips.push(isOfUse && button([label, h("small", {}, number)], () => show({ only: name }), attributes));
    }
    const failing = failingTest();
    return [chips, failing && button(`Failing ${failing.name} ✕`, () => show({ fails: null }), pressed(true))];
  });
  const start = live("div", { class: "start" }, () => {
    const first = () => listed().find((student) => student.is_left);
    const open = () => go({ student: first()?.id ?? null, only: "left" });
    return canMark && first() && button("Start marking", open, { class: "primary" });
  });
  return h("div", { class: "toolbar" }, search, filters, start);
}

/** @param {string} column Empty for the names. @param {Child} title @param {string} style */
function heading(column, title, style) {
  const isSorted = part("sort") === column;
  const sort = () => show({ sort: column, down: part("sort") === column && !part("down") ? 1 : null });
  const order = isSorted && (part("down") ? "descending" : "ascending");
  return h("th", { class: style, "aria-sort": order }, button(title, sort, { "data-key": `sort ${column}` }));
}

/** Tests in a row with one outcome are one piece, so a large class stays quick. @param {string} tests */
function strip(tests) {
  const runs = tests.match(/(.)\1*/g) ?? [];
  const title = `${tests.replace(/[^a]/g, "").length} of ${tests.length} tests passed`;
  const pieces = runs.map((run) => h("i", { class: run[0], style: `flex:${run.length}` }));
  return tests !== "" && h("span", { class: "strip", title }, pieces);
}

/** @param {Student} student */
function row(student) {
  const { id, name, is_left } = student;
  const state =
    canMark && h("span", { class: is_left ? "state" : "state done", title: is_left ? "Left to mark" : "Marked" });
  const who = h("a", { href: `#student=${encodeURIComponent(id)}`, "data-key": `row ${id}` }, h("bdi", {}, name));
  const results = student.problems.map((result, index) =>
    h(
      "td",
      { "data-problem": index, "data-title": data.problems.length > 1 && data.problems[index].name },
      h(
        "div",
        { class: "result" },
        verdict(result.verdict),
        strip(result.tests),
        h("span", { class: "points" }, result.points ?? "–"),
      ),
    ),
  );
  const head = h(
    "th",
    { scope: "row" },
    h("div", { class: "who" }, state, who, id !== name && h("small", {}, id), tags(student)),
  );
  return h("tr", { "data-student": id }, head, h("td", { class: "total" }, totalOf(student)), results);
}

/** @param {MouseEvent} event */
function open(event) {
  if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const student = event.target.closest("tr")?.dataset.student ?? null;
  event.preventDefault();
  note({ at: student });
  go({ student, problem: event.target.closest("td")?.dataset.problem ?? null });
}

/** @param {boolean} isWhole Otherwise rows are added as the teacher scrolls, so that a large class opens at once. */
export function table(isWhole) {
  const head = live("tr", {}, () => [
    heading("", "Student", "name"),
    heading("total", ["Total ", h("small", {}, `of ${data.max}`)], "total"),
    data.problems.map(({ name, max }, index) =>
      heading(String(index), [name, " ", h("small", {}, `of ${max}`)], "problem"),
    ),
  ]);
  const body = h("tbody", { onclick: open });
  /** Rows by all that they show. @type {Map<string, HTMLElement>} */
  let rows = new Map();
  let limit = isWhole
    ? Infinity
    : BATCH +
      Math.max(
        0,
        listed().findIndex(({ id }) => id === part("at")),
      );
  watch(body, () => {
    const wanted = listed()
      .slice(0, limit)
      .map((student) => /** @type {const} */ ([JSON.stringify(student), student]));
    rows = new Map(wanted.map(([key, student]) => [key, rows.get(key) ?? row(student)]));
    const everybody = h("a", { href: link({ q: null, only: null, fails: null }) }, "Show everybody");
    const why = part("only") === "left" && !part("q") ? "Nobody is left to mark. " : "Nobody matches. ";
    update(
      body,
      rows.size > 0
        ? [...rows.values()]
        : h("tr", {}, h("td", { class: "nobody", colspan: 9, onclick: stop }, why, everybody)),
    );
  });
  const legend = Object.entries(LEGEND).map(([letter, words]) => h("span", {}, h("i", { class: letter }), words));
  const foot = h("p", { class: "legend" }, legend);
  /** @param {IntersectionObserverEntry[]} sightings */
  function grow(sightings) {
    if (!sightings.at(-1)?.isIntersecting || rows.size < limit) return;
    limit += BATCH;
    refresh();
  }
  new IntersectionObserver(grow, { rootMargin: "800px" }).observe(foot);
  const whole = h("table", { class: data.problems.length > 2 ? "many" : null }, h("thead", {}, head), body);
  return h("div", { class: "students" }, toolbar(), h("div", { class: "card sheet" }, whole), foot);
}

/** @param {Event} event */
const stop = (event) => event.stopPropagation();
