// The class in figures, beside the table.

import { note } from "judge/address.js";
import { button, count, h } from "judge/dom.js";
import { data, live, refresh } from "judge/store.js";

const HARDEST = 5;

/** @param {string} title @param {Figures} figures */
function summary(title, figures) {
  const { mean, median, max, bins } = figures;
  const tallest = Math.max(1, ...bins);
  /** @param {string} label @param {Child} value */
  const figure = (label, value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  const bars = bins.map((number) =>
    h("div", {}, number || "", h("b", { style: `height:${(number * 56) / tallest}px` })),
  );
  return h(
    "section",
    { class: "card summary" },
    h("h3", {}, title, " ", h("small", {}, `out of ${max}`)),
    h("dl", {}, figure("Mean", mean ?? "–"), figure("Median", median ?? "–"), figure("Students", figures.count)),
    figures.count > 0 && [
      h("div", { class: "bins", role: "img", "aria-label": `Students in each tenth: ${bins.join(", ")}` }, bars),
      h("div", { class: "axis" }, h("span", {}, "0"), h("span", {}, max)),
    ],
  );
}

function hardest() {
  const tests = data.problems.flatMap(({ name, tests }, problem) =>
    tests.map((test, place) => ({ ...test, key: `${problem}.${place}`, problem: name })),
  );
  const failed = tests.filter((test) => test.failed > 0).sort((a, b) => b.failed - a.failed);
  const buttons = failed.slice(0, HARDEST).map((test) => {
    const name = data.problems.length > 1 ? `${test.problem}: ${test.name}` : test.name;
    const filter = () => {
      note({ fails: test.key });
      refresh();
    };
    const style = `--failed:${(test.failed * 100) / test.ran}%`;
    return button([h("span", {}, name), h("b", {}, `${test.failed} of ${test.ran}`)], filter, {
      style,
      "data-key": test.key,
    });
  });
  return buttons.length > 0 && h("section", { class: "card hardest" }, h("h3", {}, "Tests that fail most"), buttons);
}

export function figures() {
  return live("aside", { class: "figures" }, () => {
    const waiting = data.students.filter((student) => student.total.points === null && student.instead === null).length;
    return [
      (data.totals.count > 0 || !data.tested) && summary(waiting > 0 ? "Totals so far" : "Totals", data.totals),
      data.tested && summary("From the tests alone", data.tested),
      waiting > 0 && h("p", { class: "waiting" }, `No total yet for ${count(waiting, "student")}.`),
      hardest(),
    ];
  });
}
