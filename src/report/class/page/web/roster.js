// Who is shown, and in which order: teams, the search, the filters and the sorting.

import { part } from "judge/address.js";
import { count, h } from "judge/dom.js";
import { data } from "judge/store.js";

/** @type {Record<Verdict, string>} */
export const VERDICTS = {
  AC: "Passed",
  WA: "Wrong answer",
  TLE: "Too slow",
  MLE: "Too much memory",
  OLE: "Too much output",
  RE: "Crashed",
  CE: "Did not compile",
  JE: "Could not be judged",
  SKIP: "Needs a look",
  MISSING: "Nothing handed in",
};

/** @type {Record<string, {label: string, fits: (student: Student) => boolean}>} */
export const FILTERS = {
  "": { label: "Everybody", fits: () => true },
  left: { label: "Left to mark", fits: (student) => student.is_left },
  late: { label: "Late", fits: (student) => student.is_late },
  missing: { label: "Missing work", fits: (student) => student.problems.some((it) => it.verdict === "MISSING") },
};

/** @param {Verdict} code */
export const verdict = (code) => h("b", { class: `verdict ${code.toLowerCase()}` }, VERDICTS[code]);

/** The same for all who share their work. @param {Student} student */
export const teamKey = (student) => (student.team === null ? `student ${student.id}` : `team ${student.team}`);

/** With the student, who may be alone in it. @param {Student} student */
export const teamOf = (student) => data.students.filter((other) => teamKey(other) === teamKey(student));

/** Those who need a row of the marks: a member who has their team's rows needs none. @param {Student[]} students */
export function holders(students) {
  const ids = new Set(students.map((student) => student.id));
  return students.filter((student) => student.part_of === null || !ids.has(student.part_of));
}

/** The first of each team, since a team is marked once. @param {Student[]} students */
export function onePerTeam(students) {
  const seen = new Set();
  return students.filter((student) => !seen.has(teamKey(student)) && seen.add(teamKey(student)));
}

/** @param {Student} student @returns {[style: string, words: string][]} */
function tagWords(student) {
  const { team, members, is_late, days_late, is_copy, notes } = student;
  /** @type {[string, string | false][]} */
  const all = [
    ["team", team !== null ? `Team ${team}` : members.length > 1 && `Team of ${members.length}`],
    ["late", is_late && (days_late ? `${count(days_late, "day")} late` : "Late")],
    ["copy", is_copy && "Possible copy"],
    ["look", notes.length > 0 && "To look into"],
  ];
  return all.flatMap(([style, words]) => (words ? [[style, words]] : []));
}

/** @param {Student} student */
export const tags = (student) => tagWords(student).map(([style, words]) => h("em", { class: `tag ${style}` }, words));

/** @param {Student} student */
export const totalOf = (student) => student.total.points ?? student.instead ?? "–";

/** These letters are no other letter with an accent, yet people type them as one. @type {Record<string, string>} */
const PLAIN = { ø: "o", æ: "ae", œ: "oe", ß: "ss", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ħ: "h" };

/** Without case, accents and punctuation, so that "obrien" finds O'Brien. @param {string} text */
function fold(text) {
  const bare = text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[^\p{L}\p{N}\s]/gu, "");
  return bare.replace(/[^ -~]/gu, (letter) => PLAIN[letter] ?? letter);
}

/** Other words for the letters in a student's `tests`. @type {Record<string, string>} */
const SYNONYMS = { w: "failed", l: "limit timeout", c: "crashed" };

/** A verdict's code in capitals means that verdict. Any other word of one or two letters must start a word. @param {Student} student @param {string} word */
function matches(student, word) {
  if (Object.hasOwn(VERDICTS, word)) return student.problems.some((result) => result.verdict === word);
  const wanted = fold(word);
  const names = fold([student.name, student.id, ...student.aliases, ...student.members].join(" "));
  const labels = [student.instead ?? "", ...tagWords(student).map(([, words]) => words)];
  for (const { verdict: code, tests } of student.problems) {
    labels.push(code, VERDICTS[code], ...[...new Set(tests)].map((letter) => SYNONYMS[letter] ?? ""));
  }
  const isStart = ` ${names} ${fold(labels.join(" "))}`.includes(` ${wanted}`);
  return isStart || ((wanted.length > 2 || /[^a-z]/.test(wanted)) && names.includes(wanted));
}

/** The test whose failures alone are shown, if the address names one. */
export function failingTest() {
  const [problem, place] = part("fails").split(".").map(Number);
  const test = data.problems[problem]?.tests[place];
  return test && { problem, place, name: test.name };
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** The students whom the address asks for, in its order. @param {string} [kept] An id to keep, whether it fits or not. */
export function listed(kept) {
  const words = part("q").split(/\s+/).filter(Boolean);
  const filter = FILTERS[part("only")] ?? FILTERS[""];
  const failing = failingTest();
  /** @param {Student} student */
  const fits = (student) =>
    filter.fits(student) &&
    (!failing || /[wlcj]/.test(student.problems[failing.problem].tests[failing.place] ?? "")) &&
    words.every((word) => matches(student, word));
  const students = data.students.filter((student) => student.id === kept || fits(student));
  students.sort((a, b) => collator.compare(a.name, b.name));

  const column = part("sort");
  /** @param {Student} student */
  const points = (student) =>
    Number((column === "total" ? student.total : student.problems[Number(column)])?.points ?? -1);
  if (column) students.sort((a, b) => points(a) - points(b));
  return part("down") ? students.reverse() : students;
}
