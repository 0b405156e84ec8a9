// Loads a transcript's pages as they come into view, and follows it as it grows.
"use strict";

const POLL_MS = 1000;
const { session, agent } = document.body.dataset;
const pages = one("#pages");
const loads = new WeakMap();
let state = JSON.parse(one("#state").textContent);
let followsEnd = false; // Only once the reader has gone there, and until they do anything else.

function ask(path, parameters = {}) {
  return request(`/${session}/${path}?${new URLSearchParams({ agent, ...parameters })}`);
}

const distanceToEnd = () => document.documentElement.scrollHeight - innerHeight - scrollY;

function firstInView() {
  const section = [...pages.children].find(isInView);
  const block = section && [...section.children].find(isInView);
  return (block && all(".event", block).find((event) => event.checkVisibility() && isInView(event))) ?? block ?? section;
}

function keepingPlace(change) {
  const sections = [...pages.children].filter(isInView);
  const blocks = sections.flatMap((section) => [...section.children].filter(isInView));
  keeping(scrollY ? [firstInView(), ...blocks, ...sections] : [], change);
}

// The server renders and escapes every fragment.
function change(element, html) {
  keepingPlace(() => {
    update(element, html);
    element.classList.remove("pending");
    applyFilters(element);
  });
  if (followsEnd && getSelection().isCollapsed) scrollOwn(distanceToEnd());
  element.dispatchEvent(new Event("filled", { bubbles: true }));
}

// Runs `load` unless the element has that version already, or is about to. Gives its promise.
function loadOnce(element, version, path) {
  if (loads.get(element)?.version !== version) {
    const load = async () => {
      const html = await (await ask(path)).text();
      if (loads.get(element).version !== version) return loads.get(element).done;
      change(element, html);
      await Promise.all(all(".call[open]", element).map(loadDetails));
    };
    loads.set(element, { version, done: load().catch(() => loads.set(element, {})) });
  }
  return loads.get(element).done;
}

function loadPage(section) {
  const version = state.pages[section.dataset.page];
  return version && loadOnce(section, version, `page/${section.dataset.page}`);
}

function loadDetails(call) {
  const generation = state.version.split(".")[0];
  return loadOnce(one(".details", call), `${generation}.${call.dataset.result}`, `event/${call.parentElement.dataset.event}`);
}

// With its neighbours loaded, nothing near a page changes height afterwards.
const loadAround = (page) => Promise.all([...pages.children].slice(Math.max(0, page - 1), page + 2).map(loadPage));

const inView = new Set();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) {
        inView.add(target);
        loadPage(target);
      } else {
        inView.delete(target);
      }
    }
  },
  { rootMargin: "2000px 0px" },
);

function show(next) {
  state = next;
  drawPane(state);
  while (pages.children.length > Math.max(1, state.pages.length)) pages.lastElementChild.remove();
  for (let page = pages.children.length; page < state.pages.length; page++) {
    const section = pages.appendChild(make("section", { className: "page pending", id: `page-${page}` }));
    section.dataset.page = page;
    watcher.observe(section);
  }
  if (state.header) change(one("#header"), state.header);
  for (const section of inView) if (section.isConnected) loadPage(section);
  pages.dispatchEvent(new Event("grown"));
}

// One at a time, so that an older answer never follows a newer one.
let catchingUp = Promise.resolve();
function catchUp() {
  const next = async () => {
    const response = await ask("state", { since: state.version });
    if (response.status === 200) show(await response.json());
  };
  return (catchingUp = catchingUp.then(next, next));
}

async function poll() {
  const failure = await catchUp().catch((error) => error);
  Object.assign(one("#trouble"), { hidden: !failure, textContent: failure?.message ?? "" });
  one("#status").textContent = state.loading && !failure ? "Reading…" : "";
  setTimeout(poll, state.loading && !failure ? 0 : POLL_MS);
}

async function loadEvent(number) {
  followsEnd = false;
  const { page, event } = await (await ask(`event/${number}/place`)).json();
  await catchUp();
  await loadAround(page);
  return document.getElementById(`e${event}`);
}

async function goTo(number) {
  const event = await loadEvent(number);
  if (event) reveal(event);
  ownScroll = scrollY;
  return event;
}

async function toggleRecord(event) {
  const shown = one(".record", event);
  if (shown) return shown.remove();
  const record = event.appendChild(make("pre", { className: "record", id: `raw-${event.id}` }, "…"));
  record.dataset.own = "";
  record.innerHTML = await (await ask(`event/${event.dataset.event}/raw`)).text();
}

function stepThroughPrompts(step) {
  const current = one("[aria-current]", pages);
  const shown = current && isInView(current) ? current : firstInView();
  const here = Number((shown?.matches(".event") ? shown : shown && one(".event", shown))?.dataset.event ?? -1);
  const numbers = state.outline.map(([number]) => number);
  const next = step > 0 ? numbers.find((n) => n > here) : numbers.findLast((n) => n < here);
  if (next !== undefined) followLink(`#e${next}`);
}

// To the browser, a link to the fragment that the address has already is no new arrival.
function followLink(hash) {
  if (hash === location.hash) goTo(hash.slice(2)).catch((error) => notify(error.message));
  else location.hash = hash;
}

pages.addEventListener("toggle", ({ target }) => target.matches(".call[open]") && loadDetails(target), true);
pages.addEventListener("click", ({ target, detail }) => {
  followsEnd = false;
  if (target.matches(".raw") && detail < 2) toggleRecord(target.closest(".event")).catch((error) => notify(error.message));
});
one("#outline").addEventListener("click", (event) => {
  if (!event.target.matches("a") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  followLink(event.target.hash);
});
// Pages that load below push the end away, so only a move upwards lets go of it.
let lastY = 0;
addEventListener("scroll", () => {
  if (scrollY !== ownScroll) followsEnd = scrollY > lastY ? followsEnd || distanceToEnd() < 40 : false;
  lastY = scrollY;
});
addEventListener("keydown", (event) => {
  if (!isPlainKey(event)) return;
  if (event.key === "j" || event.key === "k") stepThroughPrompts(event.key === "j" ? 1 : -1);
  if (event.key === "End") {
    event.preventDefault();
    followsEnd = true;
    scrollOwn(distanceToEnd());
  }
});

loads.set(pages.firstElementChild, { version: pages.firstElementChild.dataset.version });
watcher.observe(pages.firstElementChild);
show(state);
requestAnimationFrame(() => setTimeout(poll));
