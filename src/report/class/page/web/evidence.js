// What the tests say of a submission: its failures, and a fix if one was found.

import { h, prose } from "judge/dom.js";
import { verdict } from "judge/roster.js";

const SIDES = { both: "", expected: "expected", output: "got" };

/** What a tool printed. If that is a patch, its lines are coloured. @param {string} text */
export function message(text) {
  const lines = text.trimEnd().split("\n");
  const start = lines.findIndex((line) => line.startsWith("@@ "));
  if (start < 0) return h("pre", {}, text.trimEnd());
  /** @param {string} line */
  const style = (line) => ({ "+": "expected", "-": "output" })[line.charAt(0)];
  const changes = lines
    .slice(start + 1)
    .map((line) => h("code", { class: style(line) }, line.startsWith("@@ ") ? "…" : line));
  return h("div", { class: "diff patch" }, changes);
}

/** @param {Failure} failure @returns {Child} */
export function evidence({ hint, diff, exhibits }) {
  const lines = diff.map(({ side, number, pieces }) => {
    const text = pieces.map((piece, index) => (index % 2 === 1 ? h("mark", {}, piece) : piece));
    return h("div", { class: side }, h("span", {}, SIDES[side] || `line ${number}`), h("code", {}, text));
  });
  return [
    hint && h("p", { class: "hint" }, prose(hint)),
    lines.length > 0 && h("div", { class: "diff" }, lines),
    exhibits?.map(([title, text]) => [h("h5", {}, title), h("pre", {}, text)]) ??
      h("p", { class: "none" }, "The details are in results.json."),
  ];
}

/** @param {Submission} submission @param {Result} result @returns {Child} */
export function tests(submission, result) {
  const { summary, groups, fix, failures } = submission;
  const said = submission.message;
  return [
    h("h3", {}, verdict(result.verdict), h("small", {}, summary)),
    said && (result.verdict === "SKIP" ? h("p", { class: "hint" }, prose(said)) : h("pre", {}, said.trimEnd())),
    groups.map((text) => h("p", { class: "subtask" }, text)),
    fix &&
      h(
        "section",
        { class: "fix private" },
        h("h4", {}, `A change at line ${fix.line} passes all tests`),
        message(fix.diff),
      ),
    failures.map((failure, index) =>
      h(
        "details",
        { open: index === 0 },
        h("summary", {}, h("span", {}, failure.name), verdict(failure.verdict)),
        failure.message && h("p", { class: "said" }, failure.message),
        evidence(failure),
      ),
    ),
  ];
}
