// A source file with its line numbers, and the comments on its lines.

import { change, drafts, failures, setTo } from "judge/changes.js";
import { colour } from "judge/colour.js";
import { button, focus, h, update } from "judge/dom.js";
import { field } from "judge/field.js";
import { byId, canMark, keyOf, refresh, watch } from "judge/store.js";

/** @param {Source} source @param {(line: number) => string} styleOf */
export function listing(source, styleOf) {
  const lines = colour(source.name, source.text).map((pieces, index) => {
    const code = h(
      "code",
      {},
      pieces.map(([style, text]) => (style ? h("span", { class: style }, text) : text)),
    );
    return h("div", { class: `line ${styleOf(index + 1)}`, "data-line": index + 1 }, code);
  });
  const code = h("div", { class: "code" }, lines);
  const element = h(
    "section",
    { class: "file" },
    h("h3", {}, source.name),
    code,
    source.lack && h("p", { class: "none" }, source.lack),
  );
  return { element, code, lines };
}

/** The file and the line on which a comment is shown, if there is such a line. @param {Spot} spot @param {Work} work @param {Problem[]} problems */
export function placeOf(spot, work, problems) {
  if (spot.field !== "comment" || !spot.line) return null;
  for (const [index, { files }] of work.problems.entries()) {
    const isMeant =
      spot.problem === undefined ? spot.file || problems.length === 1 : spot.problem === problems[index].name;
    const source = spot.file === undefined ? files[0] : files.find((file) => file.name === spot.file);
    if (isMeant && source && spot.line <= source.text.replace(/\n$/, "").split("\n").length)
      return { source, line: spot.line };
  }
  return null;
}

/** @param {Entry} entry */
export const comment = ({ value, by }) => h("p", { class: "comment-by" }, value, by && h("small", {}, by));

/**
 * A listing on whose lines a click adds a comment.
 * @param {Source} source
 * @param {(line: number) => string} styleOf
 * @param {{ids: string[], name: string, problem: string, locate: (spot: Spot) => ReturnType<typeof placeOf>}} owner
 */
export function commented(source, styleOf, { ids, name, problem, locate }) {
  const { element, code, lines } = listing(source, styleOf);
  /** By line: where its comments stand, and this marker's field. @type {Map<number, {slot: HTMLElement, editor?: HTMLElement}>} */
  const open = new Map();

  /** @param {number} line */
  function at(line) {
    const found = open.get(line) ?? { slot: h("div", { class: "comments" }) };
    if (!open.has(line)) lines[line - 1].after(found.slot);
    open.set(line, found);
    return found;
  }

  /** @param {number} line @param {Cell} cell */
  function editor(line, cell) {
    const spots = ids.map((student) => ({ ...cell, student }));
    const about = `the comment on line ${line} for ${name}`;
    const placeholder = "The student gets this with the line";
    const text = field({ label: `Comment on line ${line}`, about, spots, isText: true, placeholder });
    const remove = () => change(about, () => spots.map((spot) => setTo(spot, "")));
    const box = h("div", { class: "editor" }, text, button("Remove", remove, { class: "quiet" }));
    box.addEventListener("focusout", () => setTimeout(refresh));
    return box;
  }

  /** @param {Element | null} row */
  function start(row) {
    if (!(row instanceof HTMLElement) || !row.dataset.line) return;
    const line = Number(row.dataset.line);
    const place = at(line);
    place.editor ??= editor(line, { field: "comment", problem, file: source.name, line });
    if (!place.editor.isConnected) place.slot.append(place.editor);
    focus(place.editor, "textarea");
  }

  watch(element, () => {
    /** @type {Map<number, Map<string, Entry>>} */
    const given = new Map();
    for (const entry of ids.flatMap((id) => byId.get(id)?.entries ?? [])) {
      const place = locate(entry.spot);
      if (place?.source !== source) continue;
      // Each member of a team has the same comment.
      const here = given.get(place.line) ?? new Map();
      given.set(place.line, here.set(JSON.stringify([keyOf(entry.spot), entry.by, entry.by && entry.value]), entry));
      const { student: _, ...cell } = entry.spot;
      if (canMark && entry.by === null) at(place.line).editor ??= editor(place.line, cell);
      else at(place.line);
    }
    for (const [line, place] of open) {
      const entries = [...(given.get(line)?.values() ?? [])];
      const isUnsaved =
        (drafts.size > 0 || failures.size > 0 || !entries.length) &&
        place.editor?.querySelector("textarea")?.value.trim();
      const isInUse =
        entries.some((entry) => entry.by === null) ||
        isUnsaved ||
        document.activeElement === place.editor?.querySelector("textarea");
      if (!isInUse) place.editor = undefined;
      update(place.slot, [entries.filter((entry) => entry.by !== null).map(comment), place.editor]);
    }
  });

  if (canMark) {
    code.classList.add("open");
    // A drag selects code, and is no click on a line.
    code.addEventListener("click", ({ target }) => {
      if (target instanceof Element && getSelection()?.isCollapsed !== false) start(target.closest(".line"));
    });
    for (const line of lines) line.tabIndex = line === lines[0] ? 0 : -1;
    code.addEventListener("keydown", (event) => {
      const row = event.target;
      if (!(row instanceof HTMLElement) || !row.dataset.line || !["Enter", "ArrowUp", "ArrowDown"].includes(event.key))
        return;
      event.preventDefault();
      if (event.key === "Enter") start(row);
      else lines[Number(row.dataset.line) + (event.key === "ArrowUp" ? -2 : 0)]?.focus();
    });
  }
  return element;
}
