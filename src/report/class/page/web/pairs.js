// Similar work: the list of pairs, and two submissions side by side with what they share marked.

import { CLOSED, go, link, part } from "judge/address.js";
import { change, setTo, tell } from "judge/changes.js";
import { button, h, pressed } from "judge/dom.js";
import { field } from "judge/field.js";
import { comment, listing } from "judge/source.js";
import { byId, canMark, data, entriesAt, live } from "judge/store.js";

/** @param {Pair} pair */
export function likeness({ is_same, similarity }) {
  if (is_same) return "The same program";
  return similarity === null ? "Similar" : `${Math.round(similarity * 100)}% alike`;
}

/** @param {Pair} pair */
const studentsOf = (pair) => pair.students.map((at) => data.students[at]);

/** A pair's mark may stand with either of the two. @param {string[]} ids @param {number} problem @param {"checked" | "private"} field @returns {Spot[]} */
function spotsOf([one, other], problem, field) {
  const { name } = data.problems[problem];
  return [name, undefined].flatMap((scope) => [
    { student: one, field, problem: scope, name: other },
    { student: other, field, problem: scope, name: one },
  ]);
}

/** @param {Pair} pair */
function placeOf(pair) {
  const [one, other] = studentsOf(pair);
  return { student: one.id, other: other.id, problem: pair.problem };
}

export function pairList() {
  return live("div", { class: "pairs" }, () => [
    data.pairs.length > 0 &&
      h(
        "p",
        { class: "none" },
        "Likeness is a reason to look, and no proof. It changes no grade, and no student is told.",
      ),
    data.pairs.map((pair) => {
      const students = studentsOf(pair);
      const notes = spotsOf(
        students.map(({ id }) => id),
        pair.problem,
        "private",
      ).flatMap(entriesAt);
      return h(
        "a",
        { class: pair.is_cleared ? "card pair cleared" : "card pair", href: link(placeOf(pair)) },
        h("b", {}, h("bdi", {}, students[0].name), h("span", {}, " and "), h("bdi", {}, students[1].name)),
        data.problems.length > 1 && h("em", { class: "tag" }, data.problems[pair.problem].name),
        h(
          "em",
          { class: pair.is_same && !pair.is_cleared ? "tag copy" : "tag" },
          pair.is_cleared ? "Cleared" : likeness(pair),
        ),
        notes.map(({ value }) => h("small", {}, value)),
      );
    }),
  ]);
}

/** The pair that the address names. */
export function findPair() {
  const wanted = [part("student"), part("other")];
  return data.pairs.find(
    (pair) => pair.problem === Number(part("problem")) && studentsOf(pair).every(({ id }) => wanted.includes(id)),
  );
}

/** @param {Pair} pair @param {Work[]} works Those of its two students. @returns {View} */
export function pairView(pair, works) {
  const students = studentsOf(pair);
  const ids = students.map(({ id }) => id);
  const names = `${students[0].name} and ${students[1].name}`;
  const place = data.pairs.indexOf(pair);
  const close = () => go(part("tab") === "similar" ? { ...CLOSED, at: ids[0] } : { other: null });
  /** @param {1 | -1} by */
  const step = (by) =>
    data.pairs[place + by] ? go(placeOf(data.pairs[place + by])) : tell("There are no more pairs.");

  function clear() {
    const spots = spotsOf(ids, pair.problem, "checked");
    change(`clearing ${names}`, () => {
      const given = spots.flatMap(entriesAt);
      const others = given.find(({ by }) => by !== null);
      if (others) tell(`Only ${others.by} can take back what ${others.by} gave.`);
      return given.length > 0 ? spots.map((spot) => setTo(spot, "")) : [setTo(spots[0], "yes")];
    });
  }
  const verdict = live("div", { class: "clearing" }, () => {
    const isCleared = findPair()?.is_cleared ?? false;
    if (!canMark) return isCleared && h("em", { class: "tag" }, "Cleared");
    return button(isCleared ? "Cleared: not a copy" : "Clear this pair", clear, {
      id: "clear",
      "data-key": "clear",
      ...pressed(isCleared),
    });
  });
  const noteSpots = spotsOf(ids, pair.problem, "private");
  const ownSpot = noteSpots.find((spot) => entriesAt(spot).some(({ by }) => by === null)) ?? noteSpots[0];
  const note =
    canMark &&
    field({
      label: "Private note",
      about: `the note on ${names}`,
      spots: [ownSpot],
      isText: true,
      placeholder: "No student sees this",
    });
  const notes = live("div", {}, () =>
    noteSpots
      .flatMap(entriesAt)
      .filter(({ by }) => by !== null)
      .map(comment),
  );

  const sides = students.map((student, side) => {
    const files = works[side].problems[pair.problem].files.map((source, file) => {
      const passages = pair.shared[side].filter((passage) => passage.file === file);
      /** @param {number} line */
      const isShared = (line) =>
        (pair.is_same && pair.shared[side].length === 0) ||
        passages.some((it) => it.first_line <= line && line <= it.last_line);
      return listing(source, (line) => (isShared(line) ? "shared" : "")).element;
    });
    const title = h(
      "a",
      { href: link({ student: student.id, other: null }) },
      h("bdi", {}, byId.get(student.id)?.name),
    );
    return h("div", { class: "source" }, h("h3", {}, title), files);
  });
  const stepper = h(
    "nav",
    { class: "stepper", "aria-label": "Pairs" },
    button("‹", () => step(-1), { "aria-label": "Previous pair", disabled: place === 0 }),
    h("span", { id: "position" }, `${place + 1} of ${data.pairs.length}`),
    button("›", () => step(1), { "aria-label": "Next pair", disabled: place === data.pairs.length - 1 }),
  );
  const meaning = pair.is_same ? "The same but for layout, comments and names." : "The marked lines are in both.";
  const who = h(
    "div",
    { class: "who" },
    h("h2", {}, names),
    h("em", { class: "tag copy" }, likeness(pair)),
    h("small", {}, meaning),
  );
  const element = h(
    "main",
    { class: "comparison" },
    h("header", {}, button("← Back", close, { id: "close" }), who, stepper),
    h("div", { class: "finding" }, note, verdict, notes),
    h("div", { class: "sides" }, sides),
  );
  /** @type {Record<string, () => void>} */
  const keys = { Escape: close, ArrowLeft: () => step(-1), ArrowRight: () => step(1) };
  /** @param {string} key */
  function press(key) {
    keys[key]?.();
    return key in keys;
  }
  return { element, press };
}
