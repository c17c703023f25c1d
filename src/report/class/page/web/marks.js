// The panel beside the source: what a marker gives, and how the total comes about.

import { change, setTo } from "judge/changes.js";
import { button, h, pressed, signed } from "judge/dom.js";
import { field } from "judge/field.js";
import { holders, totalOf } from "judge/roster.js";
import { rubricForTeam } from "judge/rubric.js";
import { placeOf } from "judge/source.js";
import { byId, canMark, data, entriesAt, keyOf, live, ownValue } from "judge/store.js";

/** @typedef {{team: Student[], name: string, problem: Problem, work: Work, next: () => void}} Sitting Whom the panel is for. */

/** The student as they are now. @param {Student} student */
const fresh = (student) => byId.get(student.id) ?? student;

/** @param {string[]} steps */
function stepRows(steps) {
  return steps.map((step) => {
    const at = step.lastIndexOf(": ");
    const value = step
      .slice(at + 2)
      .replace(/^-/, "−")
      .replace("not graded yet", "to come");
    return h("div", { class: "step" }, h("span", {}, step.slice(0, at)), h("b", {}, value));
  });
}

/** @param {Student} student */
function breakdown(student) {
  return live("section", { class: "steps" }, () => {
    const now = fresh(student);
    const isAlone = data.problems.length === 1;
    const problems = now.problems.map(({ steps, points }, index) => {
      const { name, max } = data.problems[index];
      if (isAlone) return stepRows(steps);
      const own = h("div", { class: "within" }, stepRows(steps));
      return [stepRows([`${name}: ${points === null ? "to come" : `${points} / ${max}`}`]), steps.length > 1 && own];
    });
    // The sum of a single step says nothing new.
    const total = now.total.steps.slice(isAlone && now.problems[0].steps.length === 1 ? 1 : 0);
    const end = now.total.points === null ? (now.instead ?? "to come") : `${now.total.points} / ${data.max}`;
    return [
      h("h3", {}, "How the total comes about"),
      now.instead === null && [problems, stepRows(total)],
      h("div", { class: "step sum" }, h("span", {}, "Total"), h("b", {}, end)),
    ];
  });
}

/** @param {Entry} entry */
function describe({ spot, value }) {
  const place = [spot.file, spot.line && `line ${spot.line}`].filter(Boolean).join(", ");
  const problem = data.problems.length > 1 && spot.problem ? `${spot.problem}: ` : "";
  /** @type {Partial<Record<Cell["field"], string>>} */
  const words = {
    add: `${signed(value)} points`,
    set: value === "EX" ? "Excused" : `Points set to ${value}`,
    days_late: `Days late: ${value}`,
    comment: place ? `${place}: ${value}` : value,
    private: `Private note: ${value}`,
    use: `Judge the file ${value}`,
  };
  return words[spot.field] && `${problem}${words[spot.field]}`;
}

/** All that is given, and that no field or line on the page shows. @param {Sitting} sitting @param {Set<string>} cells Those with a field. */
function others({ team, name, work }, cells) {
  return live("section", { class: "given" }, () => {
    const rows = new Map();
    for (const student of team) {
      for (const entry of fresh(student).entries) {
        const { spot, by } = entry;
        const text = describe(entry);
        const isAboutPair = spot.field === "private" && spot.name !== undefined;
        if (!text || isAboutPair || placeOf(spot, work, data.problems) || (by === null && cells.has(keyOf(spot))))
          continue;
        const isShared = team.every(({ id }) =>
          entriesAt({ ...spot, student: id }).some((it) => it.value === entry.value),
        );
        const spots = (isShared ? team : [student]).map(({ id }) => ({ ...spot, student: id }));
        const remove = () => change(`a mark of ${name}`, () => spots.map((it) => setTo(it, "")));
        const whose = [by, !isShared && `for ${student.name}`].filter(Boolean).join(", ");
        const style = spot.field === "private" ? "comment-by private" : "comment-by";
        const end = by === null && button("Remove", remove, { class: "quiet" });
        rows.set(JSON.stringify([text, whose]), h("p", { class: style }, text, h("small", {}, whose), end));
      }
    }
    return rows.size > 0 && [h("h3", {}, canMark ? "Also given" : "Given by hand"), [...rows.values()]];
  });
}

/** @param {Student} student */
function excuse(student) {
  /** @type {Spot} */
  const spot = { student: student.id, field: "set" };
  const toggle = () => change(`excusing ${student.name}`, () => [setTo(spot, ownValue(spot) === "EX" ? "" : "EX")]);
  return live("div", { class: "excuse" }, () => {
    const isSettled = entriesAt(spot).some(({ by }) => by !== null);
    const isExcused = ownValue(spot) === "EX";
    return (
      !isSettled &&
      button(isExcused ? "Excused" : "Excuse", toggle, { "data-key": `excuse ${student.id}`, ...pressed(isExcused) })
    );
  });
}

/** Which of several files is to be judged. Only a new grading can act on it. @param {Sitting} sitting */
function choice({ team, name, problem, work }) {
  /** @type {Spot} */
  const spot = { student: team[0].id, field: "use", problem: problem.name };
  /** @param {string} file */
  const choose = (file) => change(`the file for ${name}`, () => [setTo(spot, ownValue(spot) === file ? "" : file)]);
  return live("section", { class: "items" }, () => [
    h("h3", {}, "Which file is meant?"),
    work.candidates.map((file) =>
      button(h("span", {}, file), () => choose(file), {
        class: "item",
        "data-key": file,
        ...pressed(ownValue(spot) === file),
      }),
    ),
    h("p", { class: "none" }, "It is judged when you grade this folder again."),
  ]);
}

/** @param {Student} student @param {Sitting} sitting */
export function marks(student, sitting) {
  const { team, name, problem, work, next } = sitting;
  /** @type {Set<string>} */
  const cells = new Set();
  if (!canMark) return h("aside", { class: "marks" }, breakdown(student), others(sitting, cells));

  /** @param {string} label @param {Cell} cell @param {Partial<import("judge/field.js").Options>} [options] @param {Student[]} [students] */
  function fieldFor(label, cell, options = {}, students = holders(team)) {
    cells.add(keyOf(cell));
    const spots = students.map(({ id }) => ({ ...cell, student: id }));
    const about = `“${label}” for ${students.length === 1 ? students[0].name : name}`;
    return field({ label, about, spots, entered: options.isText ? undefined : next, ...options });
  }

  const scope = data.problems.length > 1 ? problem.name : undefined;
  const manual = problem.manual.map(({ name: item, points }) =>
    fieldFor(item, { field: "manual", problem: problem.name, name: item }, { most: points, after: `of ${points}` }),
  );
  const comment = fieldFor(
    scope ? `Comment on ${scope}` : "Comment",
    { field: "comment", problem: scope },
    { isText: true, placeholder: "Goes into their feedback" },
  );
  const note = fieldFor("Private note", { field: "private" }, { isText: true, placeholder: "No student sees this" });
  note.classList.add("private");
  const days =
    (data.penalty !== null || student.is_late) &&
    fieldFor("Days late", { field: "days_late" }, { placeholder: String(student.days_late ?? "") });
  const ofProblem = scope && [
    fieldFor(`Adjust ${scope} by`, { field: "add", problem: scope }, { placeholder: "±" }),
    fieldFor(
      `Set ${scope} to`,
      { field: "set", problem: scope },
      { most: Number(problem.max), after: `of ${problem.max}` },
    ),
  ];
  const ofMembers = team.map((member) => [
    team.length > 1 && live("h4", {}, () => [h("bdi", {}, member.name), h("b", {}, totalOf(fresh(member)))]),
    fieldFor("Adjust the total by", { field: "add" }, { placeholder: "±" }, [member]),
    fieldFor("Set the total to", { field: "set" }, { most: Number(data.max), after: `of ${data.max}` }, [member]),
    excuse(member),
  ]);
  const index = data.problems.findIndex((other) => other.name === problem.name);
  const isHeld = student.problems[index].verdict === "SKIP";
  const isUndecided = isHeld && work.candidates.length > 0;
  if (isUndecided) cells.add(keyOf({ field: "use", problem: problem.name }));

  const adjusting = h(
    "details",
    { class: "adjust" },
    h("summary", {}, "Adjust, set or excuse"),
    !student.needs_days && days,
    ofProblem,
    ofMembers,
  );
  const isAdjusted = team.some(({ entries }) =>
    entries.some(({ spot, by }) => by === null && ["add", "set", "days_late"].includes(spot.field)),
  );
  adjusting.open = isAdjusting || isAdjusted || isHeld || student.problems[index].verdict === "JE";
  adjusting.firstChild?.addEventListener("click", () => {
    isAdjusting = !adjusting.open;
  });
  return h(
    "aside",
    { class: "marks" },
    isUndecided && choice(sitting),
    (manual.length > 0 || student.needs_days) &&
      h("section", { class: "by-hand" }, h("h3", {}, "Points by hand"), manual, student.needs_days && days),
    rubricForTeam(team, problem),
    h("section", {}, comment, note),
    others(sitting, cells),
    adjusting,
    breakdown(student),
  );
}

/** Whoever has unfolded the adjustments for one student wants them for the next too. */
let isAdjusting = false;
