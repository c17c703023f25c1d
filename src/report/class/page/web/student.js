// One student or team: the source, what the tests say beside it, and the marks.

import { CLOSED, go, link, part } from "judge/address.js";
import { hold } from "judge/ahead.js";
import { change, failures, sendDrafts, setTo, settled, tell } from "judge/changes.js";
import { button, focus, h, prose } from "judge/dom.js";
import { tests } from "judge/evidence.js";
import { concerns } from "judge/lists.js";
import { marks } from "judge/marks.js";
import { likeness } from "judge/pairs.js";
import { holders, listed, onePerTeam, tags, teamKey, teamOf, verdict } from "judge/roster.js";
import { pressItem } from "judge/rubric.js";
import { commented, placeOf } from "judge/source.js";
import { byId, canMark, data, live, workOf } from "judge/store.js";

/** The students whom Next goes through. They keep their order while marks change who fits a filter. */
let round = { key: "", ids: /** @type {string[]} */ ([]) };
/** The cell in which Enter was pressed, so that the teacher goes on in the same one of the next student. */
let cellToFocus = "";

export function endRound() {
  round = { key: "", ids: [] };
}

/** @param {Student} student */
function roundOf(student) {
  const key = link({ student: null, problem: null, at: null });
  /** @param {string} id */
  const isHere = (id) => byId.has(id) && teamKey(/** @type {Student} */ (byId.get(id))) === teamKey(student);
  if (round.key !== key || !round.ids.some(isHere)) {
    const [kind, index] = part("list").split(" ");
    const group = kind === "group" ? data.groups[Number(index)]?.students.map((at) => data.students[at]) : undefined;
    const chosen = kind === "concern" ? concerns()[Number(index)]?.[1] : group;
    round = { key, ids: onePerTeam(chosen?.includes(student) ? chosen : listed(student.id)).map(({ id }) => id) };
  }
  return { ids: round.ids, place: round.ids.findIndex(isHere) };
}

/** Going on, it passes over those whom another marker has finished meanwhile. @param {Student} student @param {1 | -1} by */
function neighbour(student, by) {
  const { ids, place } = roundOf(student);
  const others = (by > 0 ? ids.slice(place + 1) : ids.slice(0, place).reverse()).flatMap((id) => byId.get(id) ?? []);
  const wantsLeft = by > 0 && part("only") === "left" && !part("list");
  return others.find((other) => !wantsLeft || teamOf(other).some((member) => member.is_left));
}

/** @param {Student} student @param {1 | -1} by */
async function step(student, by) {
  const other = neighbour(student, by);
  if (other && cellToFocus) hold();
  if (other) return go({ student: other.id });
  cellToFocus = "";
  await settled();
  const left = onePerTeam(data.students.filter(({ is_left }) => is_left)).length;
  const rest = left > 0 ? ` ${left} left to mark in all.` : " Everybody is marked.";
  tell(by > 0 ? `That was the last one.${canMark ? rest : ""}` : "This is the first one.");
}

/** @param {Student} student @param {number} problem @param {string | null} said What the tests' pane says in any case. */
function notes(student, problem, said) {
  return live("div", { class: "notes private" }, () => {
    const at = data.students.findIndex(({ id }) => id === student.id);
    const pairs = data.pairs.filter(
      (pair) => pair.problem === problem && pair.students.includes(at) && !pair.is_cleared,
    );
    const links = pairs.slice(0, 3).map((pair) => {
      const other = data.students[pair.students[0] === at ? pair.students[1] : pair.students[0]];
      return h("a", { href: link({ other: other.id, problem }) }, `${other.name} (${likeness(pair).toLowerCase()})`);
    });
    return [
      data.students[at]?.notes.map((text) => !(said && text.endsWith(said)) && h("p", { class: "hint" }, prose(text))),
      links.length > 0 && h("p", { class: "names" }, "Compare with ", links),
    ];
  });
}

/** @param {Work} work */
function handling({ repairs, unused }) {
  /** @param {string} title @param {Child[]} items */
  const list = (title, items) =>
    items.length > 0 &&
    h(
      "details",
      {},
      h("summary", {}, title),
      h(
        "ul",
        {},
        items.map((item) => h("li", {}, item)),
      ),
    );
  return [
    list("What was done before judging", repairs.map(prose)),
    list(
      "Files that were not used",
      unused.map(([file, why]) => [h("code", {}, file), `: ${why}`]),
    ),
  ];
}

/** @param {Student} student @param {Work} work @param {number} index @param {string} name */
function panes(student, work, index, name) {
  const submission = work.problems[index];
  const { files, fix } = submission;
  const owner = {
    ids: holders(teamOf(student)).map(({ id }) => id),
    name,
    problem: data.problems[index].name,
    locate: (/** @type {Spot} */ spot) => placeOf(spot, work, data.problems),
  };
  const sources = files.map((source) => {
    /** A hint does not name its file. @param {number} line */
    function styleOf(line) {
      if (fix?.file === source.name && fix.line === line) return "fixed";
      return files.length === 1 && submission.failures.some((failure) => failure.line === line) ? "blamed" : "";
    }
    return commented(source, styleOf, owner);
  });
  const result = student.problems[index];
  const none = h(
    "p",
    { class: "empty" },
    result.verdict === "MISSING" ? "Nothing was handed in." : "No file was judged.",
  );
  const hint = canMark && files.length > 0 && h("p", { class: "none tip" }, "Click a line to comment on it.");
  return [
    h(
      "div",
      { class: "source" },
      h("h2", { class: "on-paper" }, data.problems[index].name),
      files.length > 0 ? sources : none,
      hint,
    ),
    h("div", { class: "tests" }, notes(student, index, submission.message), tests(submission, result), handling(work)),
  ];
}

/** The one that the address names, or else the first with points to give by hand. */
function openProblem() {
  if (part("problem") && data.problems[Number(part("problem"))]) return Number(part("problem"));
  const byHand = data.problems.findIndex(({ manual }) => manual.length > 0);
  return Math.max(byHand, 0);
}

/** @param {Student} student @param {Work} work @param {boolean} isOnPaper Paper has all the problems. @returns {View} */
export function studentView(student, work, isOnPaper) {
  const team = teamOf(student);
  const now = () => byId.get(student.id) ?? student;
  const name = team.length > 1 ? `Team ${student.team}` : student.name;
  const index = openProblem();
  const problem = data.problems[index];
  const close = () => go({ ...CLOSED, at: student.id });

  /** Does not wait for what is being saved, but stays while anything could not be. */
  function next() {
    sendDrafts();
    if (failures.size > 0) return tell("Mend or discard what is not saved before you go on.");
    cellToFocus = document.activeElement?.getAttribute("data-cell") ?? "";
    step(student, 1);
  }
  function finish() {
    const waiting = () =>
      holders(team).filter(({ id }) => byId.get(id)?.is_left && byId.get(id)?.total.points !== null);
    change(`marking ${name} as done`, () => waiting().map(({ id }) => setTo({ student: id, field: "checked" }, "yes")));
    next();
  }

  const who = live("div", { class: "who" }, () => {
    const members = team.length > 1 ? team.map((member) => member.name) : now().members;
    return [
      h("h2", {}, h("bdi", {}, name)),
      members.length > 1 ? h("small", {}, members.join(" · ")) : student.id !== name && h("small", {}, student.id),
      tags(team.length > 1 ? { ...now(), team: null, members: [] } : now()),
    ];
  });
  const total = live("div", { id: "total" }, () => {
    const {
      total: { points },
      instead,
    } = now();
    return points === null ? h("small", {}, instead ?? "No total yet") : [points, h("small", {}, ` / ${data.max}`)];
  });
  const { ids, place } = roundOf(student);
  const stepper = h(
    "nav",
    { class: "stepper", "aria-label": "Students" },
    button("‹", () => step(student, -1), {
      id: "previous",
      "aria-label": "Previous student",
      title: "Previous student (←)",
      disabled: place === 0,
    }),
    h("span", { id: "position" }, `${place + 1} of ${ids.length}`),
    button("›", () => step(student, 1), {
      id: "next",
      "aria-label": "Next student",
      title: "Next student (→)",
      disabled: place === ids.length - 1,
    }),
    canMark && button(["Done, next ", h("kbd", {}, "Enter")], finish, { id: "done", class: "primary" }),
  );
  const problems = live("nav", { class: "tabs", "aria-label": "Problems" }, () =>
    data.problems.map((other, at) => {
      const result = now().problems[at];
      const attributes = { href: link({ problem: at }), "aria-current": at === index && "page" };
      return (
        result &&
        h(
          "a",
          attributes,
          other.name,
          verdict(result.verdict),
          h("span", { class: "points" }, `${result.points ?? "–"} / ${other.max}`),
        )
      );
    }),
  );
  const shownProblems = isOnPaper ? data.problems.map((_, at) => at) : [index];
  const element = h(
    "main",
    { class: "student" },
    h(
      "header",
      {},
      button("← Class", close, { id: "close", title: "Back to the class (Escape)" }),
      who,
      total,
      stepper,
    ),
    data.problems.length > 1 && problems,
    h(
      "div",
      { class: "panes" },
      shownProblems.map((at) => panes(student, work, at, name)),
      marks(student, { team, name, problem, work, next }),
    ),
  );

  function shown() {
    const input = cellToFocus && element.querySelector(`[data-cell="${CSS.escape(cellToFocus)}"]`);
    cellToFocus = "";
    if (input instanceof HTMLInputElement) {
      input.focus();
      input.select();
    }
    const following = neighbour(student, 1);
    if (following && canMark) workOf(following.id).catch(() => {});
  }

  /** @type {Record<string, (() => void) | false>} */
  const keys = {
    Escape: close,
    ArrowLeft: () => step(student, -1),
    ArrowRight: () => step(student, 1),
    Enter: canMark ? finish : () => step(student, 1),
    c: () => focus(element, '.marks [data-field="comment"]'),
    m: () => focus(element, ".by-hand input"),
    n: () => focus(element, "[data-new-item]"),
  };
  /** @param {string} key */
  function press(key) {
    const act = keys[key];
    if (act) act();
    return Boolean(act) || (canMark && pressItem(key, team, problem));
  }
  return { element, shown, press };
}
