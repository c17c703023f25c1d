// The table of students: its points, its order, and who is shown.
const body = document.querySelector("tbody");
const heads = [...document.querySelectorAll("thead th")];
const rows = [...body.rows];
const search = document.getElementById("search");
const filter = document.getElementById("filter");
const place = (element) => [...element.parentNode.children].indexOf(element);
const studentOf = (row) => students[row.dataset.student];

/** Writes the grades that follow from what was typed, for these students and for any who share their team's marks. */
function showEdits(changed) {
  const ids = new Set(changed.map((student) => student.id));
  students.forEach((student, index) => {
    if (!ids.has(student.id) && !student.marks.some((row) => ids.has(row.student))) return;
    const { total, parts } = gradeOf(student);
    const cells = rows[index].querySelectorAll(".points");
    [total, ...parts].forEach((points, column) => (cells[column].textContent = show(points)));
    rows[index].classList.toggle("edited", edits.has(student.id));
  });
  const count = students.filter((student) => edits.has(student.id)).length;
  const advice = isStored ? "Save, and grade again with --marks." : "This browser does not keep them: save before you leave.";
  const whose = count === 1 ? "1 student has" : `${count} students have`;
  document.querySelector(".unsaved").textContent = count > 0 ? `${whose} new marks. ${advice}` : "";
}

const collator = new Intl.Collator(undefined, { numeric: true });
const byName = [...rows].sort((a, b) => collator.compare(studentOf(a).name, studentOf(b).name));

function sortBy(head) {
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  const keyed = byName.map((row, rank) => [head.cellIndex === 0 ? rank : pointsIn(row, head.cellIndex), row]);
  body.replaceChildren(...keyed.sort(([a], [b]) => sign * (a - b)).map(([, row]) => row));
  heads.forEach((other) => (other.ariaSort = null));
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  document.querySelector(".map").scrollTop = 0;
}

function pointsIn(row, column) {
  const text = row.querySelectorAll(".points")[column - 1].textContent;
  return text === "-" ? -1 : Number(text);
}

// These letters are no other letter with an accent, yet people type them as one.
const PLAIN = { ø: "o", æ: "ae", œ: "oe", ß: "ss", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ħ: "h" };
const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/./gu, (letter) => PLAIN[letter] ?? letter);

/** A verdict's code in capitals means that verdict alone. Any other word of one or two letters must start a word. */
function matches(student, word) {
  if (Object.hasOwn(words, word)) return student.verdicts.includes(word);
  const wanted = fold(word);
  const name = fold(`${student.name} ${student.id}`);
  const labels = [...student.tags, ...student.verdicts.map((code) => `${code} ${words[code]}`)];
  const starts = fold(`${name} ${labels.join(" ")}`).split(/\s+/).some((part) => part.startsWith(wanted));
  return starts || ((wanted.length > 2 || /[^a-z]/.test(wanted)) && name.includes(wanted));
}

// The test whose failures alone are shown, as its problem and its place.
let failing = null;

function applyFilters() {
  const wanted = search.value.split(/\s+/).filter(Boolean);
  const fails = (row) => row.cells[failing.problem + 2].querySelectorAll("i")[failing.place]?.matches(":not(.ac, .skip)");
  for (const row of rows) {
    row.hidden = !wanted.every((word) => matches(studentOf(row), word)) || (failing !== null && !fails(row));
  }
  const count = rows.filter((row) => !row.hidden).length;
  document.getElementById("nobody").hidden = count > 0;
  filter.hidden = failing === null;
  if (failing) filter.textContent = `${count} failing ${problems[failing.problem].tests[failing.place]}: show all`;
  document.querySelector(".map").scrollTop = 0;
}

const testOf = (square) => problems[square.closest("td").cellIndex - 2].tests[place(square)];

search.addEventListener("input", applyFilters);
body.addEventListener("mouseover", ({ target }) => {
  if (target.matches("i")) target.title = `${testOf(target)}: ${target.className.toUpperCase()}`;
});
document.addEventListener("click", ({ target }) => {
  const test = target.closest("[data-place]");
  if (target.closest(".sort")) sortBy(target.closest("th"));
  if (!test && target !== filter) return;
  failing = test && { problem: Number(test.dataset.problem), place: Number(test.dataset.place) };
  applyFilters();
  document.getElementById("students").scrollIntoView();
});

// On paper nothing can be opened.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
