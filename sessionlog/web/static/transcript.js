// Loads a transcript's pages as they come into view, and follows it as it grows.
"use strict";

const POLL_MS = 1000;
const { session, agent } = document.body.dataset;
const pages = one("#pages");
const loads = new WeakMap();
let state = JSON.parse(one("#state").textContent);
let pinnedToEnd = false;

function ask(path, parameters = {}) {
  return request(`/${session}/${path}?${new URLSearchParams({ agent, ...parameters })}`);
}

const atEnd = () => innerHeight + scrollY >= document.documentElement.scrollHeight - 40;
const keepToEnd = () => pinnedToEnd && scrollTo(0, document.documentElement.scrollHeight);

// The server renders and escapes every fragment. What the reader had opened stays open.
function replaceContent(element, html) {
  const opened = all("details[open]", element).map((details) => details.id);
  const kept = all(".record, .current", element).map((part) => [part.closest(".event").id, part]);
  element.innerHTML = html;
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  for (const [id, part] of kept) {
    if (part.matches(".record")) document.getElementById(id)?.append(part);
    else document.getElementById(id)?.classList.add("current");
  }
  applyFilters(element);
  element.dispatchEvent(new Event("filled", { bubbles: true }));
}

function loadPage(section) {
  const version = state.pages[section.dataset.page];
  if (section.dataset.version !== version) {
    section.dataset.version = version;
    const load = async () => {
      const html = await (await ask(`page/${section.dataset.page}`)).text();
      if (section.dataset.version !== version) return loads.get(section);
      replaceContent(section, html);
      section.classList.remove("pending");
      keepToEnd();
    };
    loads.set(section, load().catch(() => delete section.dataset.version));
  }
  return loads.get(section);
}

const inView = new Set();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) inView.delete(target);
      else if (inView.add(target)) loadPage(target);
    }
  },
  { rootMargin: "2000px 0px" },
);

function show(next) {
  state = next;
  drawPane(state);
  if (state.header) replaceContent(one("#header"), state.header);
  while (pages.children.length > Math.max(1, state.pages.length)) pages.lastElementChild.remove();
  for (let page = pages.children.length; page < state.pages.length; page++) {
    const section = pages.appendChild(make("section", { className: "page pending" }));
    section.dataset.page = page;
    watcher.observe(section);
  }
  for (const section of inView) if (section.isConnected) loadPage(section);
  one("#status").textContent = state.loading ? "Reading…" : "";
  keepToEnd();
}

async function catchUp() {
  const response = await ask("state", { since: state.version });
  if (response.status === 200) {
    pinnedToEnd ||= atEnd() && scrollY > 0;
    show(await response.json());
  }
}

async function poll() {
  try {
    await catchUp();
  } catch (error) {
    one("#status").textContent = error instanceof TypeError ? "The server has stopped." : error.message;
    state = { ...state, loading: false, version: "" };
  }
  setTimeout(poll, state.loading ? 0 : POLL_MS);
}

function loadDetails(call) {
  const body = one(".details", call);
  if (!loads.has(body)) {
    const load = async () => {
      replaceContent(body, await (await ask(`event/${call.parentElement.dataset.event}`)).text());
    };
    loads.set(body, load().catch(() => loads.delete(body)));
  }
  return loads.get(body);
}

async function goTo(number) {
  pinnedToEnd = false;
  const { page } = await (await ask(`event/${number}/place`)).json();
  await catchUp();
  pinnedToEnd = false;
  // With its neighbours loaded, nothing above it changes height afterwards.
  await Promise.all([...pages.children].slice(Math.max(0, page - 1), page + 2).map(loadPage));
  const event = document.getElementById(`e${number}`);
  if (event) reveal(event);
  return event;
}

function followLink() {
  const number = location.hash.match(/^#e(\d+)$/)?.[1];
  if (number) goTo(number);
}

async function toggleRecord(event) {
  const shown = one(".record", event);
  if (shown) return shown.remove();
  const innerHTML = await (await ask(`event/${event.dataset.event}/raw`)).text();
  event.append(make("pre", { className: "record", innerHTML }));
}

function stepThroughPrompts(step) {
  const visible = all(".event", pages).find((event) => event.getBoundingClientRect().bottom > 100);
  const current = one(".current");
  const onScreen = current && Math.abs(current.getBoundingClientRect().top) < innerHeight;
  const here = Number((onScreen ? current : visible)?.dataset.event ?? -1);
  const numbers = state.outline.map(([number]) => number);
  const next = step > 0 ? numbers.find((n) => n > here) : numbers.findLast((n) => n < here);
  if (next !== undefined) location.hash = `e${next}`;
}

pages.addEventListener("toggle", ({ target }) => target.matches(".call[open]") && loadDetails(target), true);
pages.addEventListener("click", ({ target }) => target.matches(".raw") && toggleRecord(target.closest(".event")));
addEventListener("hashchange", followLink);
// Pages that load below push the end away, so only a move upwards lets go of it.
let lastY = 0;
addEventListener("scroll", () => {
  if (atEnd()) pinnedToEnd = scrollY > 0;
  else if (scrollY < lastY) pinnedToEnd = false;
  lastY = scrollY;
});
addEventListener("pointerdown", () => (pinnedToEnd = false));
addEventListener("keydown", (event) => {
  if (!isPlainKey(event)) return;
  if (event.key === "j" || event.key === "k") stepThroughPrompts(event.key === "j" ? 1 : -1);
  if (event.key === "End") {
    event.preventDefault();
    pinnedToEnd = true;
    keepToEnd();
  }
});

watcher.observe(pages.firstElementChild);
show(state);
followLink();
requestAnimationFrame(() => setTimeout(poll));
