"use strict";
const body = document.querySelector("tbody");
const heads = [...document.querySelectorAll("thead th")];
const rows = [...body.rows];
const dialog = document.querySelector("dialog");
const place = (element) => [...element.parentNode.children].indexOf(element);
let shown = null;

// A click on a title sorts by that column, and one on a test brings those who failed it to the top.
document.querySelector("thead").addEventListener("click", ({ target }) => {
  const head = target.closest("th");
  const test = target.matches("i") ? place(target) : null;
  const sign = test === null && head.ariaSort === "ascending" ? -1 : 1;
  const key = (row) => {
    const cell = row.cells[head.cellIndex];
    if (test !== null) {
      const tone = cell.querySelectorAll("i")[test]?.className;
      return tone === undefined ? 2 : Number(tone === "ac");
    }
    if (head.cellIndex === 0) return Number(row.dataset.student);
    return cell.dataset.score === "-" ? -1 : Number(cell.dataset.score);
  };
  heads.forEach((other) => (other.ariaSort = null));
  if (test === null) head.ariaSort = sign > 0 ? "ascending" : "descending";
  const keyed = rows.map((row) => [key(row), row]).sort(([a], [b]) => sign * (a - b));
  body.replaceChildren(...keyed.map(([, row]) => row));
});

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const texts = rows.map((row) => fold(row.textContent));
document.getElementById("search").addEventListener("input", ({ target }) => {
  const words = fold(target.value).split(/\s+/);
  rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
  document.getElementById("nobody").hidden = rows.some((row) => !row.hidden);
});

const testOf = (square) => heads[square.closest("td").cellIndex].querySelectorAll("i")[place(square)].dataset.test;
body.addEventListener("mouseover", ({ target }) => {
  if (target.matches("i")) target.title = `${testOf(target)}: ${target.className.toUpperCase()}`;
});

function show(row, square) {
  shown = row;
  const article = dialog.querySelector("article");
  // Every text in there was escaped when the page was written.
  article.innerHTML = document.getElementById(`student-${row.dataset.student}`).textContent;
  for (const source of article.querySelectorAll(".source")) {
    const lines = source.textContent.replace(/\n$/, "").split("\n");
    source.replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("span"), { textContent })));
  }
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  if (!square) return;
  const problem = article.querySelectorAll("section")[square.closest("td").cellIndex - 2];
  for (const failure of problem.querySelectorAll("details")) {
    failure.open = failure.dataset.test === testOf(square);
    if (failure.open) failure.scrollIntoView({ block: "nearest" });
  }
}

function step(by) {
  const listed = [...body.rows].filter((row) => !row.hidden || row === shown);
  show(listed.at((listed.indexOf(shown) + by) % listed.length));
}

document.addEventListener("click", ({ target }) => {
  const student = target.closest("[data-student]");
  if (student) show(rows[student.dataset.student], target.matches("i") && target);
  else if (target.id === "previous" || target.id === "next") step(target.id === "next" ? 1 : -1);
  else if (target.id === "close") dialog.close();
});
dialog.addEventListener("pointerdown", ({ clientX }) => {
  if (clientX < dialog.getBoundingClientRect().left) dialog.close();
});
