// What the teacher types: kept in the browser, turned into grades as `judge` would, and saved as marks.csv.
"use strict";
const { students, problems, max, ceiling, words } = JSON.parse(document.getElementById("class").textContent);
const byId = new Map(students.map((student) => [student.id, student]));
const TOTAL = null;

// A field is a column of marks.csv, for one problem or for the total. A manual item's has its `most` points too.
const keyOf = ({ problem, column, most }) => JSON.stringify([problem, column, most]);
const fieldOf = (key) => {
  const [problem, column, most] = JSON.parse(key);
  return { problem, column, most: most ?? undefined };
};
const isManual = (field) => field.most !== undefined;
const cellOf = (row, field) => (isManual(field) ? row.manual[field.column] : row[field.column]) ?? null;
// With one problem, a manual item's points may stand in a row for the total.
const holds = (row, field) => row.problem === field.problem || (isManual(field) && row.problem === TOTAL);

/** The field's text according to the marks that this report was made with. */
function saved(student, field) {
  const own = student.marks.filter((row) => row.student === student.id && holds(row, field));
  const cells = own.map((row) => cellOf(row, field)).filter((cell) => cell !== null);
  if (cells.length === 0) return "";
  if (isManual(field) || field.column === "set") return show(cells[0]);
  return field.column === "add" ? show(sum(cells)) : cells.join("\n");
}

// By student and field: the text typed, the saved text that it replaces, and the report from which it was downloaded.
const STORE = `judge marks ${location.pathname} ${document.title}`;
const MADE = document.lastModified;
const edits = new Map();
let isStored = true;

function restoreEdits() {
  edits.clear();
  try {
    for (const [id, fields] of JSON.parse(localStorage.getItem(STORE) ?? "[]")) {
      // Where the marks have changed since, or were saved from an earlier report, the file has the last word.
      const student = byId.get(id);
      const standing = fields.filter(
        ([key, { before, savedFrom = MADE }]) => savedFrom === MADE && (!student || saved(student, fieldOf(key)) === before),
      );
      if (standing.length > 0) edits.set(id, new Map(standing));
    }
  } catch {
    isStored = false;
  }
}

function storeEdits() {
  try {
    localStorage.setItem(STORE, JSON.stringify([...edits].map(([id, fields]) => [id, [...fields]])));
  } catch {
    isStored = false;
  }
}

const typed = (student, field) => edits.get(student.id)?.get(keyOf(field))?.text ?? saved(student, field);

function type(student, field, text) {
  const fields = edits.get(student.id) ?? new Map();
  const before = saved(student, field);
  if (text === before) fields.delete(keyOf(field));
  else fields.set(keyOf(field), { text, before });
  if (fields.size > 0) edits.set(student.id, fields);
  else edits.delete(student.id);
}

const isComment = (field) => field.column === "comment" && !isManual(field);
const numberOf = (text) => Number(text.trim().replace(",", ".").replace("−", "-"));

/** Why `judge` would refuse this text, or "". */
function objection(field, text) {
  if (isComment(field) || text.trim() === "") return "";
  if (!/^[-+−]?(\d{1,9}([.,]\d{0,2})?|[.,]\d{1,2})$/.test(text.trim())) return "a number with at most two decimals";
  if (numberOf(text) < 0 && (isManual(field) || field.column === "set")) return "0 or more";
  const scale = problems.find((problem) => problem.name === field.problem)?.max ?? max;
  const most = field.most ?? (field.column === "set" ? scale : Infinity);
  return numberOf(text) > most ? `at most ${most}` : "";
}

/** The student's own rows, with what was typed in place of what it replaces. */
function rowsOf(student) {
  const rows = structuredClone(student.marks.filter((row) => row.student === student.id));
  for (const [key, { text }] of edits.get(student.id) ?? []) {
    const field = fieldOf(key);
    if (objection(field, text)) continue;
    const put = (row, value) => ((isManual(field) ? row.manual : row)[field.column] = value);
    const held = rows.filter((row) => holds(row, field));
    held.forEach((row) => put(row, null));
    if (text.trim() === "") continue;
    const problem = isManual(field) && problems.length === 1 ? TOTAL : field.problem;
    let row = rows.find((other) => other.problem === problem);
    if (!row) rows.push((row = { student: student.id, problem, manual: {}, others: {} }));
    put(row, isComment(field) ? text.trim() : numberOf(text));
  }
  return rows;
}

/** A member of a team has the team's rows too. */
function teamRowsOf(student) {
  const rows = student.marks.filter((row) => row.student !== student.id);
  return byId.has(rows[0]?.student) ? rowsOf(byId.get(rows[0].student)) : rows;
}

// Null is "no score", and stays so in any sum.
const sum = (numbers) => (numbers.includes(null) ? null : numbers.reduce((total, number) => total + number, 0));
const tidy = (points) => Math.round(points * 1e9) / 1e9;
const show = (points) => (points === null ? "-" : String(Math.round(points * 100) / 100));

/** The steps of grading/breakdown.rs. A test in the browser holds the two together. */
function gradeOf(student) {
  const rows = [...rowsOf(student), ...teamRowsOf(student)];
  const cells = (problem, read) => rows.filter((row) => row.problem === problem).flatMap((row) => read(row) ?? []);
  const marked = (problem, earned, lose = () => 0) => {
    const [set] = cells(problem, (row) => row.set);
    const points = sum([earned, ...cells(problem, (row) => row.add)]);
    const lost = points === null ? null : lose(points);
    return { isSet: set !== undefined, points: set ?? (lost === null ? null : tidy(Math.max(0, points - lost))) };
  };
  const parts = problems.map(({ name, manual }, index) => {
    const given = (item) => [name, TOTAL].flatMap((problem) => cells(problem, (row) => row.manual[item.name]))[0] ?? null;
    return marked(name, sum([student.tested[index], ...manual.map(given)]));
  });
  const unscaledMax = sum(problems.map((problem) => problem.max));
  const scale = unscaledMax > 0 ? max / unscaledMax : 1;
  const penalty = sum(parts.map((part, index) => (part.isSet ? 0 : student.penalties[index])));
  const spared = scale * sum(parts.map((part) => (part.isSet ? part.points : 0)));
  const earned = sum(parts.map((part) => part.points));
  const lose = (points) => (points <= spared ? 0 : penalty === null ? null : Math.min(scale * penalty, points - spared));
  const total = marked(TOTAL, earned === null ? null : earned * scale, lose);
  const hasNothing = !total.points && ![total, ...parts].some((part) => part.isSet);
  if (student.kept && (student.kept.excused || hasNothing)) return { total: student.kept.points, parts: parts.map(() => null) };
  return { total: total.points && Math.min(total.points, ceiling ?? Infinity), parts: parts.map((part) => part.points) };
}

function marksFile() {
  // The rows of a team that has no line of its own in the table stand with each of its members.
  const orphans = students.flatMap((student) => student.marks).filter((row) => !byId.has(row.student));
  const rows = [...new Map(orphans.map((row) => [row.line, row])).values(), ...students.flatMap(rowsOf)];
  const own = ["student", "problem", "due", "set", "add", "comment", "use", "team"];
  if (rows.some((row) => row.handed_in)) own.push("handed_in");
  const manual = [...new Set(problems.flatMap((problem) => problem.manual.map((item) => item.name)))];
  const others = [...new Set(rows.flatMap((row) => Object.keys(row.others)))];
  const lines = rows.map((row) => [
    ...own.map((column) => row[column]),
    ...manual.map((name) => row.manual[name]),
    ...others.map((title) => row.others[title]),
  ]);
  // The apostrophe keeps a spreadsheet from taking a text for a formula, and `judge` drops it.
  const text = (cell) => `"${cell.replace(/^[-=+@]/, "'$&").replaceAll('"', '""')}"`;
  const line = (cells) => cells.map((cell) => (typeof cell === "string" ? text(cell) : (cell ?? ""))).join(",");
  return `\ufeff${[[...own, ...manual, ...others], ...lines].map(line).join("\r\n")}\r\n`;
}

/** A student with a text that cannot be saved. */
function studentWithFault() {
  const hasFault = ([key, { text }]) => objection(fieldOf(key), text) !== "";
  return students.find((student) => [...(edits.get(student.id) ?? [])].some(hasFault));
}

function saveMarks() {
  const href = URL.createObjectURL(new Blob([marksFile()], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "marks.csv" }).click();
  for (const student of students) edits.get(student.id)?.forEach((edit) => (edit.savedFrom = MADE));
  storeEdits();
}
