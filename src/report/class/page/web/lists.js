// The class as a whole, in tabs: its students, their common mistakes, similar work, and what to look into.

import { link, part } from "judge/address.js";
import { count, h, prose } from "judge/dom.js";
import { evidence, message } from "judge/evidence.js";
import { figures } from "judge/figures.js";
import { pairList } from "judge/pairs.js";
import { rubricForGroup } from "judge/rubric.js";
import { canMark, data, live } from "judge/store.js";
import { table } from "judge/table.js";

/** Each note with the students who have it, since one cause may be a whole class's. */
export function concerns() {
  /** @type {Map<string, Student[]>} */
  const alike = new Map();
  for (const student of data.students) {
    for (const text of student.notes) alike.get(text)?.push(student) ?? alike.set(text, [student]);
  }
  return [...alike];
}

/** @param {Student[]} students @param {import("judge/address.js").Changes} place */
function names(students, place) {
  const links = students.map((student) =>
    h("a", { href: link({ ...place, student: student.id }) }, h("bdi", {}, student.name)),
  );
  return h("p", { class: "names" }, links);
}

/** @param {Group} group @param {number} index */
function groupCard(group, index) {
  const students = group.students.map((at) => data.students[at]);
  const problem = data.problems.findIndex(({ name }) => name === group.problem);
  return h(
    "section",
    { class: group.is_suspect ? "card group suspect" : "card group" },
    h("h3", {}, prose(group.headline), data.problems.length > 1 && h("em", { class: "tag" }, group.problem)),
    h(
      "div",
      {},
      group.message && message(group.message),
      group.example && evidence(group.example),
      names(students, { list: `group ${index}`, problem }),
    ),
    canMark && rubricForGroup(students, data.problems[problem]),
  );
}

function review() {
  return live("div", { class: "stack" }, () => [
    concerns().map(([text, students], index) =>
      h("section", { class: "card concern" }, h("p", {}, prose(text)), names(students, { list: `concern ${index}` })),
    ),
    data.unmatched.length > 0 &&
      h(
        "section",
        { class: "card" },
        h("h3", {}, `${count(data.unmatched.length, "file")} that no student owns`),
        h(
          "ul",
          {},
          data.unmatched.map(([file, why]) => h("li", {}, h("code", {}, file), `: ${why}`)),
        ),
      ),
  ]);
}

/** @type {{name: string, title: string, size: () => number, body: (isOnPaper: boolean) => Child, none: string}[]} */
const TABS = [
  {
    name: "",
    title: "Students",
    size: () => data.students.length,
    body: (isOnPaper) => h("div", { class: "class" }, table(isOnPaper), figures()),
    none: "",
  },
  {
    name: "mistakes",
    title: "Common mistakes",
    size: () => data.groups.length,
    body: () => h("div", { class: "stack" }, data.groups.map(groupCard)),
    none: "No two students fail in the same way.",
  },
  {
    name: "similar",
    title: "Similar work",
    size: () => data.pairs.filter((pair) => !pair.is_cleared).length,
    body: pairList,
    none: "No similar work is left to look at.",
  },
  {
    name: "review",
    title: "To look into",
    size: () => concerns().length,
    body: review,
    none: "No student needs a second look.",
  },
];

/** @param {boolean} isOnPaper Paper has no tabs, so all of them follow one another. @returns {View} */
export function classView(isOnPaper) {
  const open = TABS.find((tab) => tab.name === part("tab")) ?? TABS[0];
  const tabs = live("nav", { class: "tabs", "aria-label": "Parts of the report" }, () =>
    TABS.map((tab) =>
      h(
        "a",
        { href: link({ tab: tab.name, at: null }), "aria-current": tab === open && "page" },
        tab.title,
        h("small", {}, tab.size()),
      ),
    ),
  );
  const sections = (isOnPaper ? TABS.filter((tab) => tab.size() > 0) : [open]).map((tab) => [
    h("h2", { class: "on-paper" }, tab.title),
    live("p", { class: "none" }, () => tab.size() === 0 && tab.none),
    tab.body(isOnPaper),
  ]);
  const setUp =
    data.set_up.length > 0 &&
    h(
      "section",
      { class: "card set-up" },
      h("h3", {}, "Probably the set-up's fault"),
      data.set_up.map((text) => h("p", {}, prose(text))),
    );
  const warning =
    !canMark &&
    h("p", { class: "none" }, "This report shows secret tests. Give students their own feedback files instead.");
  const element = h("main", { class: "overview" }, setUp, tabs, sections, warning);

  function shown() {
    const id = CSS.escape(encodeURIComponent(part("at")));
    const place = part("at") && element.querySelector(`a[href$="student=${id}"], a[href*="student=${id}&"]`);
    const target = place || element.querySelector("#search");
    // A phone would cover the table with its keyboard.
    if (target instanceof HTMLElement && (place || !matchMedia("(pointer: coarse)").matches))
      target.focus({ preventScroll: true });
    if (place) place.scrollIntoView({ block: "center" });
  }
  return { element, shown };
}
