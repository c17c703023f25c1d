// What stands on every view: who is left, whether all is saved, and whatever has gone wrong.

import { CLOSED, link } from "judge/address.js";
import { done, drafts, failures, notice, tryAgain, undo, waiting } from "judge/changes.js";
import { button, count, h, prose } from "judge/dom.js";
import { onePerTeam } from "judge/roster.js";
import { canMark, data, isCutOff, live, refresh, status } from "judge/store.js";

const KEYS = [
  ["1 2 3 …", "Give an item of the rubric, or take it back"],
  ["Enter", "Done, and on to the next student"],
  ["← →", "The previous or the next student"],
  ["M", "Points by hand. There, Enter goes on to the same field of the next student"],
  ["C", "Write a comment"],
  ["N", "Write a new item"],
  ["U", "Undo"],
  ["/", "Search the class"],
  ["Escape", "Leave the field, and then the student"],
];

function progress() {
  const all = onePerTeam(data.students).length;
  const left = onePerTeam(data.students.filter(({ is_left }) => is_left)).length;
  const meter = h("span", { class: "meter" }, h("i", { style: `width:${100 - (left * 100) / Math.max(all, 1)}%` }));
  return h("span", { id: "left" }, meter, left > 0 ? `${left} of ${all} left` : "All marked");
}

function saving() {
  if (failures.size > 0) return h("span", { id: "saving", class: "failed" }, "Not saved");
  if (waiting > 0 || drafts.size > 0) return h("span", { id: "saving", class: "busy" }, "Saving…");
  const title = status?.is_behind
    ? "The grade sheets and the feedback are being written"
    : "The grade sheets and the feedback are up to date";
  return h("span", { id: "saving", class: status?.is_behind ? "behind" : "saved", title }, "Saved");
}

export function bar() {
  const title = live("div", { class: "title" }, () => {
    const shard = data.shard ? `, part ${data.shard[0]} of ${data.shard[1]}` : "";
    const about = `${count(data.students.length, "student")} from ${data.platform}${shard}`;
    return [h("h1", {}, data.title), h("small", {}, canMark ? `${about} · marking as ${data.marker}` : about)];
  });
  const tools = live("div", { class: "tools" }, () => {
    const last = done.at(-1);
    return [
      progress(),
      saving(),
      button("Undo", undo, { id: "undo", "data-key": "undo", disabled: !last, title: last && `Undo ${last.label}` }),
    ];
  });
  const keys = h(
    "dl",
    { id: "keys", class: "card", popover: true },
    KEYS.map(([key, does]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)]),
  );
  return h(
    "header",
    { class: "bar" },
    title,
    canMark && [tools, h("button", { class: "keys", popovertarget: "keys" }, "Keys"), keys],
  );
}

/** @param {Child[]} children */
const trouble = (...children) => h("div", { class: "alert trouble" }, ...children);

export function alerts() {
  return live("div", { class: "alerts", role: "alert" }, () => [
    isCutOff &&
      trouble(
        h(
          "p",
          {},
          prose(
            "`judge mark` has stopped. All that was shown as saved is saved. Start it again, and use the page that it opens.",
          ),
        ),
      ),
    status?.bad_marks && trouble(h("p", {}, "Marking waits until this is mended. ", prose(status.bad_marks))),
    status?.bad_reports &&
      trouble(h("p", {}, "The grade sheets and the feedback are behind the marks. ", prose(status.bad_reports))),
    [...failures].map(([key, { label, error, edits }]) => {
      const discard = () => {
        failures.delete(key);
        refresh();
      };
      const [{ spot, after }] = edits;
      const typed = !["rubric", "checked"].includes(spot.field) && after && h("q", {}, after);
      const place = spot.student && h("a", { href: link({ ...CLOSED, student: spot.student }) }, "Show");
      const text = h("p", {}, h("b", {}, `Not saved: ${label}. `), prose(error), typed);
      return trouble(
        text,
        place,
        button("Try again", () => tryAgain(key)),
        button("Discard", discard),
      );
    }),
    status?.is_unfinished &&
      h("div", { class: "alert" }, "A new grading is under way, or was cut short. You can go on marking."),
    notice && h("div", { class: "alert", id: "notice" }, prose(notice)),
  ]);
}
