// The list of sessions: searching as the user types, and resuming.
"use strict";

const form = one("#search");
const rows = one("#rows");
const more = one("#more");
let latest = 0;
let timer;

function later(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(load, milliseconds);
}

async function load(from = 0) {
  const turn = ++latest;
  const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", `/?${chosen}`.replace(/\?$/, ""));
  try {
    const found = await (await request(`/sessions?${chosen}&from=${from}`)).json();
    if (turn !== latest) return;
    const focused = document.activeElement.dataset.session;
    if (!from) rows.replaceChildren();
    rows.insertAdjacentHTML("beforeend", found.rows);
    all(".row").find((row) => row.dataset.session === focused)?.focus();
    one("#summary").innerHTML = (found.indexing ? "Indexing… " : "") + found.summary;
    Object.assign(more, { hidden: !found.next, value: found.next });
    if (found.indexing) later(700);
  } catch (error) {
    if (turn === latest) one("#summary").textContent = error.message;
  }
}

async function resume(row) {
  try {
    const outcome = await (await request(`/${row.dataset.session}/resume`, { method: "POST" })).json();
    if (outcome.opened) return (one("#summary").textContent = "Opened in a terminal.");
    one("#by-hand code").textContent = outcome.command;
    one("#by-hand").showModal();
  } catch (error) {
    one("#summary").textContent = error.message;
  }
}

form.addEventListener("input", () => later(form.mode.value ? 350 : 90));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => load(more.value));
rows.addEventListener("click", (event) => {
  if (event.target.matches(".resume") && event.detail < 2) resume(event.target.closest(".row"));
});
rows.addEventListener("dblclick", ({ target }) => {
  if (target.closest(".row") && !target.closest("a, button")) resume(target.closest(".row"));
});
addEventListener("keydown", (event) => {
  const row = event.target.closest(".row");
  const inBox = event.target === form.q;
  if (event.key === "ArrowDown" && (row || inBox)) (row ? row.nextElementSibling : one(".row"))?.focus();
  else if (event.key === "Enter" && inBox) one(".row")?.focus();
  else if (event.key === "ArrowUp" && row) (row.previousElementSibling ?? form.q).focus();
  else if (event.key === "Enter" && event.target === row) resume(row);
  else if (event.key.toLowerCase() === "v" && row && isPlainKey(event)) one(".read", row).click();
  else if (event.key === "/" && isPlainKey(event)) form.q.focus();
  else return;
  event.preventDefault();
});

for (const [name, value] of new URLSearchParams(location.search)) {
  const field = form.elements.namedItem(name);
  if (field) field[field.type === "checkbox" ? "checked" : "value"] = value;
}
load();
