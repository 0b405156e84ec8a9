// The list of sessions: searching as the user types, staying true, and acting on a row.
"use strict";

const STEP = 100;
const POLL_MS = 2000;
const form = one("#search");
const rows = one("#rows");
const more = one("#more");
let count = STEP;
let version = "";
let latest = 0;
let timer;
let wantsFirstRow = false; // Enter or ↓ was pressed in the box before the rows came.

const chosen = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
const address = () => `/?${chosen()}`.replace(/\?$/, "");
const focusedRow = () => document.activeElement.closest(".row");
const rowsInView = () => all(".row").filter(isInView);

function neighboursOf(row) {
  const every = all(".row");
  return [-1, 1].map((by) => every[every.indexOf(row) + by]);
}

function later(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(() => (document.hidden ? later(POLL_MS) : load()), milliseconds);
}

// Until its rows come, those on the screen belong to another query, and take no key or click.
function startSearch() {
  latest++;
  [count, version, wantsFirstRow] = [STEP, "", false];
  rows.inert = more.inert = true;
  one("#summary").textContent = "Searching…";
  history.replaceState(null, "", address());
  later(form.mode.value ? 350 : 90);
}

function showTrouble(error) {
  for (const field of form.elements) field.ariaInvalid = field.name === error?.field ? "true" : null;
  Object.assign(one("#trouble"), { hidden: !error, textContent: error?.message ?? "" });
  if (error && rows.inert) {
    one("#summary").textContent = "No search was made.";
    rows.replaceChildren();
    more.hidden = true;
  }
}

function show(found) {
  const isNew = rows.inert;
  const held = [focusedRow(), one(".row:hover")].filter((row) => row && isInView(row));
  const anchors = isNew ? [] : [...held, ...(scrollY ? rowsInView() : [])];
  const before = new Map(anchors.map((row) => [row, neighboursOf(row)]));
  // A row that a new turn or a pin has taken elsewhere must not take the view along.
  const hasStayed = (row) => neighboursOf(row).some((other, nth) => other && other === before.get(row)?.[nth]);
  const change = () => {
    update(rows, found.rows);
    update(one("#summary"), (found.indexing ? "Indexing… " : "") + found.summary);
    more.hidden = !found.more;
  };
  keeping(anchors, change, hasStayed);
  rows.inert = more.inert = false;
  if (isNew) scrollTo(0, 0);
  if (isNew && wantsFirstRow) focusRow(one(".row"));
  version = found.version;
}

async function load() {
  const turn = ++latest;
  clearTimeout(timer);
  try {
    const response = await request(`/sessions?${chosen()}&${new URLSearchParams({ count, version })}`);
    const found = response.status === 200 && (await response.json());
    if (turn !== latest) return;
    showTrouble();
    if (found) show(found);
    later(found.indexing ? 700 : POLL_MS);
  } catch (error) {
    if (turn !== latest) return;
    showTrouble(error);
    if (!error.field) later(POLL_MS);
  }
}

function loadMore() {
  [count, version] = [all(".row").length + STEP, ""];
  return load();
}

function focusRow(row) {
  if (!row) return;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

async function step(row, by) {
  const beside = () => neighboursOf(row)[by > 0 ? 1 : 0];
  if (by > 0 && !beside() && !more.hidden && version) await loadMore();
  if (focusedRow() !== row) return;
  if (by < 0 && !beside()) form.q.focus();
  else focusRow(beside());
}

const hasState = (row, state) => row.dataset.states.split(" ").includes(state);
const pinAction = (row) => (hasState(row, "pinned") ? "unpin" : "pin");
const hideAction = (row) => (hasState(row, "hidden") ? "unhide" : "hide");

function labelsFor(row) {
  const [pin, hide] = [pinAction(row), hideAction(row)];
  const capital = (word) => word[0].toUpperCase() + word.slice(1);
  return { [pin]: capital(pin), name: "Name", [hide]: capital(hide), handOff: "Hand off", export: "Export" };
}

async function actOn(row, name) {
  const [, neighbour] = neighboursOf(row);
  await act(name, row.dataset.session, ...(name === "name" ? [row.dataset.name] : []));
  await load();
  if (!row.isConnected) focusRow(neighbour);
}

const ROW_KEYS = {
  ArrowDown: (row) => step(row, 1),
  ArrowUp: (row) => step(row, -1),
  Enter: (row) => actOn(row, "resume"),
  v: (row) => one(".title", row).click(),
  p: (row) => actOn(row, pinAction(row)),
  n: (row) => actOn(row, "name"),
  h: (row) => actOn(row, hideAction(row)),
  a: (row) => actOn(row, "handOff"),
  e: (row) => actOn(row, "export"),
};

addEventListener("keydown", (event) => {
  const row = event.target.closest(".row");
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const isIdle = event.target === document.body;
  if (event.target === form.q && (key === "ArrowDown" || key === "Enter")) {
    if (rows.inert) wantsFirstRow = true;
    else focusRow(one(".row"));
  } else if (!isPlainKey(event) || (key === "Enter" && event.target !== row)) return;
  else if (key === "/") form.q.focus();
  else if (isIdle && key.match(/^Arrow(Up|Down)$/)) focusRow(rowsInView()[0]);
  else if (!row || !ROW_KEYS[key]) return;
  else if (!event.repeat || key.startsWith("Arrow")) ROW_KEYS[key](row);
  event.preventDefault();
});
rows.addEventListener("click", async (event) => {
  const row = event.target.closest(".row");
  if (event.target.closest(".title") && event.detail && !getSelection().isCollapsed) event.preventDefault();
  if (event.target.matches(".resume") && event.detail < 2) actOn(row, "resume");
  if (event.target.matches(".actions-menu")) {
    const name = await choose(one(".title", row).textContent, labelsFor(row));
    if (name) actOn(row, name);
  }
});
form.addEventListener("input", startSearch);
form.addEventListener("reset", () => setTimeout(startSearch));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", loadMore);
new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${form.offsetHeight}px`)).observe(form);

// This tab's last list is kept, for Back, a reload and "All sessions" alike.
async function begin() {
  for (const [name, value] of new URLSearchParams(location.search)) {
    const field = form.elements.namedItem(name);
    if (field) field[field.type === "checkbox" ? "checked" : "value"] = value;
  }
  const saved = JSON.parse(sessionStorage.list ?? "{}");
  const last = saved.address === address() ? saved : { count, places: [] };
  count = last.count;
  rows.inert = true;
  await load();
  last.places.some(returnTo);
  document.getElementById(last.focus)?.focus({ preventScroll: true });
  whenPlaceChanges(() => {
    const places = scrollY ? rowsInView().map(placeOf) : [];
    if (!rows.inert) sessionStorage.list = JSON.stringify({ address: address(), count, places, focus: focusedRow()?.id });
  });
}
begin();
