// One student, opened. The address says who, so that links, reloading and Back all work.
const dialog = document.querySelector("dialog");
const article = dialog.querySelector("article");
const inputs = () => [...dialog.querySelectorAll("[name]")];
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

// The open student, and the list that they were opened from: a group, or with none the table as it stands.
let shown = null;
let list = null;

function listed() {
  const group = [...document.querySelectorAll("[data-list]")].find((holder) => holder.dataset.list === list);
  const members = [...(group?.querySelectorAll("[data-student]") ?? [])].map(studentOf);
  if (members.includes(shown)) return members;
  return [...body.rows].filter((row) => !row.hidden || studentOf(row) === shown).map(studentOf);
}

function openStudent(student, from) {
  const address = new URLSearchParams({ student: student.id, ...(from ? { list: from } : {}) });
  history.pushState(null, "", `#${address}`);
  followAddress();
}

function closePanel() {
  history.pushState(null, "", location.href.split("#")[0]);
  followAddress();
}

function step(by) {
  const members = listed();
  openStudent(members.at((members.indexOf(shown) + by) % members.length), list);
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  shown = byId.get(address.get("student")) ?? null;
  list = address.get("list");
  if (!shown) return dialog.close();
  const focused = dialog.contains(document.activeElement) ? document.activeElement.name : undefined;
  // Every text in there was escaped when the page was written.
  article.innerHTML = document.getElementById(`student-${students.indexOf(shown)}`).textContent;
  for (const source of article.querySelectorAll(".source")) {
    source.replaceChildren(...source.textContent.replace(/\n$/, "").split("\n").map((line) => element("span", {}, line)));
  }
  addFields(shown);
  const members = listed();
  document.getElementById("position").textContent = `${members.indexOf(shown) + 1} of ${members.length}`;
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  showGrade();
  // The teacher goes on in the field that they were in.
  const field = inputs().find((input) => input.name === focused);
  field?.focus();
  if (field?.tagName === "INPUT") field.select();
}

function showGrade() {
  const { total, parts } = gradeOf(shown);
  const id = shown.id === shown.name ? [] : [element("small", {}, shown.id), " "];
  const tags = shown.tags.flatMap((tag) => [element("em", { className: tag }, tag), " "]);
  const points = element("span", { id: "total" }, total === null ? "no score yet" : `${show(total)} / ${show(max)}`);
  dialog.querySelector("h2").replaceChildren(element("bdi", {}, shown.name), " ", ...id, ...tags, points);
  article.querySelectorAll("h3 .points").forEach((cell, index) => (cell.textContent = show(parts[index])));
  // The steps are those of the grading, which has not seen what was typed.
  article.classList.toggle("edited", edits.has(shown.id));
  for (const input of inputs()) {
    input.setCustomValidity(objection(fieldOf(input.name), input.value));
    input.nextSibling.textContent = input.validationMessage;
  }
}

/** The total's fields stand at the top. A problem has its own where there are several, or where they are in use. */
function addFields(student) {
  const usual = (problem) => ["add", "set", "comment"].map((column) => ({ problem, column }));
  const manual = (problem) => problem.manual.map((item) => ({ problem: problem.name, column: item.name, most: item.points }));
  const fieldset = (fields) => element("fieldset", {}, ...fields.map((field) => labelled(student, field)));
  const isAlone = problems.length === 1;
  document.getElementById("marks").replaceChildren(fieldset([...(isAlone ? manual(problems[0]) : []), ...usual(TOTAL)]));
  article.querySelectorAll("h3").forEach((heading, index) => {
    const own = usual(problems[index].name);
    if (!isAlone) heading.after(fieldset([...manual(problems[index]), ...own]));
    else if (own.some((field) => typed(student, field) !== "")) heading.after(fieldset(own));
  });
}

function labelled(student, field) {
  const titles = { add: "Add points", set: "Set points", comment: "Comment" };
  const title = isManual(field) ? `${field.column}, of ${field.most}` : titles[field.column];
  const properties = { name: keyOf(field), value: typed(student, field), autocomplete: "off", placeholder: " " };
  const input = isComment(field) ? element("textarea", { ...properties, rows: 1 }) : element("input", properties);
  return element("label", { className: isComment(field) ? "comment" : "" }, title, input, element("output"));
}

dialog.addEventListener("input", ({ target }) => {
  type(shown, fieldOf(target.name), target.value);
  storeEdits();
  showEdits([shown]);
  showGrade();
});

function commentOnAll(groupForm) {
  const field = { problem: problems.length > 1 ? groupForm.dataset.name : TOTAL, column: "comment" };
  const text = groupForm.querySelector("input").value.trim();
  const members = [...groupForm.closest("[data-list]").querySelectorAll("[data-student]")].map(studentOf);
  for (const student of members) {
    const lines = typed(student, field).split("\n").filter(Boolean);
    if (text && !lines.includes(text)) type(student, field, [...lines, text].join("\n"));
  }
  storeEdits();
  showEdits(members);
  groupForm.reset();
  groupForm.querySelector("output").value = `Added for ${members.length}`;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.matches(".for-all")) commentOnAll(event.target);
});

function openFrom(event) {
  const { target } = event;
  event.preventDefault();
  openStudent(studentOf(target.closest("[data-student]")), target.closest("[data-list]")?.dataset.list);
  if (!target.matches("i")) return;
  const problem = article.querySelectorAll("section")[target.closest("td").cellIndex - 2];
  for (const failure of problem.querySelectorAll("details")) {
    failure.open = failure.dataset.test === testOf(target);
    if (failure.open) failure.scrollIntoView({ block: "nearest" });
  }
}

function saveOrShowFault() {
  const student = studentWithFault();
  if (!student) return saveMarks();
  openStudent(student);
  inputs().find((input) => !input.validity.valid)?.focus();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (target.closest("[data-student]") && !wantsNewTab) openFrom(event);
  else if (target.matches(".save")) saveOrShowFault();
  else if (target.id === "previous") step(-1);
  else if (target.id === "next") step(1);
  else if (target.id === "close") closePanel();
});

// The panel closes when the press is over, or else the tap would go on to whatever lies beneath.
let isPressOutside = false;
dialog.addEventListener("pointerdown", ({ clientX }) => (isPressOutside = clientX < dialog.getBoundingClientRect().left));
dialog.addEventListener("click", ({ target }) => isPressOutside && target === dialog && closePanel());
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  closePanel();
});

document.addEventListener("keydown", (event) => {
  if (!shown || event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  const isTyping = inputs().includes(event.target);
  const by = isTyping ? { Enter: event.shiftKey ? 0 : 1 }[event.key] : { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  if (!isTyping || event.target.validity.valid) step(by);
});

addEventListener("popstate", followAddress);
addEventListener("beforeunload", (event) => !isStored && edits.size > 0 && event.preventDefault());
// Another tab of this page has the same store.
addEventListener("storage", ({ key }) => {
  if (key !== STORE) return;
  restoreEdits();
  showEdits(students);
  if (shown) followAddress();
});

restoreEdits();
sortBy(heads[0]);
showEdits(students.filter((student) => edits.has(student.id)));
followAddress();
