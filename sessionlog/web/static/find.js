// Find within a session. The server does the looking, and says where in which text each hit is.
"use strict";

const find = (() => {
  const form = one("#find");
  const [found, current] = [new Highlight(), new Highlight()];
  CSS.highlights.set("found", found).set("current", current);
  let query = "";
  let hits = [];
  let more = false;
  let at = -1;
  let isStarting = false;
  let latest = 0;

  function rangeOf({ thread, event, part, start, end }) {
    const within = thread === agent && document.getElementById(`e${event}`);
    const element = within && one(`[data-part="${part}"]`, within);
    if (!element) return;
    const range = new Range();
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let before = 0; walker.nextNode(); before += walker.currentNode.length) {
      const node = walker.currentNode;
      if (before <= start && start < before + node.length) range.setStart(node, start - before);
      if (end <= before + node.length) {
        range.setEnd(node, end - before);
        return range;
      }
    }
  }

  function mark() {
    for (const [highlight, marked] of [[found, hits], [current, at < 0 ? [] : [hits[at]]]]) {
      highlight.clear();
      for (const range of marked.map(rangeOf)) if (range) highlight.add(range);
    }
    const total = `${hits.length.toLocaleString()}${more ? "+" : ""}`;
    const position = at < 0 ? `${total} found` : `${(at + 1).toLocaleString()} of ${total}`;
    one("output", form).value = query && (hits.length ? position : isStarting ? "Finding…" : "No matches");
  }

  // Gives nothing where a later search has begun meanwhile.
  async function look(parameters = {}) {
    const turn = ++latest;
    const answer = await (await ask("find", { q: query, ...parameters })).json();
    if (turn !== latest) return;
    const was = hits[at];
    hits = answer.hits.map(([thread, event, part, start, end, time]) => ({ thread, event, part, start, end, time }));
    more = answer.more;
    isStarting = false;
    at = hits.findIndex((hit) => ["thread", "event", "part", "start"].every((key) => hit[key] === was?.[key]));
    mark();
    return answer;
  }

  const addressOf = (thread, parameters) => `?${new URLSearchParams({ ...(thread && { agent: thread }), ...parameters })}`;

  async function visit(nth, leave = "assign") {
    if (!hits.length) return;
    const wanted = (nth + hits.length) % hits.length;
    const hit = hits[wanted];
    if (hit.thread !== agent) return location[leave](addressOf(hit.thread, { find: query, hit: wanted }));
    at = wanted;
    mark();
    const event = await loadEvent(hit.event);
    const details = event && one("details", event);
    if (details?.matches(".call")) await loadDetails(details);
    if (!event || hits[at]?.event !== hit.event) return;
    if (details) details.open = true;
    reveal(event);
    mark();
    for (const range of current) {
      range.startContainer.parentElement.scrollIntoView({ block: "nearest", inline: "nearest" });
      scrollOwn(range.getBoundingClientRect().top - innerHeight / 2);
    }
  }

  async function start(text, parameters) {
    [query, hits, at, isStarting] = [text, [], -1, true];
    form.q.value = text;
    mark();
    return look(parameters);
  }

  async function step(by) {
    if (form.q.value !== query && !(await start(form.q.value))) return;
    const here = scrollY && Number(firstInView()?.id.match(/e(\d+)$/)?.[1] ?? 0);
    const next = Math.max(0, hits.findIndex((hit) => hit.thread === agent && hit.event >= here));
    await visit(at < 0 ? next + Math.min(0, by) : at + by);
  }

  // A link from a search has the text and the time of its hit; one from Find has the hit's number.
  async function follow(link) {
    const moment = Number(link.get("at"));
    const answer = await start(link.get("find"), { at: moment });
    if (answer?.nearest) {
      const [thread, number] = answer.nearest;
      return thread === agent ? goTo(number) : location.replace(`${addressOf(thread)}#e${number}`);
    }
    if (link.has("hit")) form.q.focus();
    const distances = hits.map((hit) => (moment ? Math.abs(hit.time - moment) : 0));
    await visit(Number(link.get("hit") ?? distances.indexOf(Math.min(...distances))), "replace");
  }

  async function restore(left) {
    if (left.query === query || !(await start(left.query))) return;
    at = Math.min(left.at, hits.length - 1);
    mark();
  }

  const explaining = (promise) => promise.catch((error) => notify(error.message));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    explaining(step(1));
  });
  form.previous.addEventListener("click", () => explaining(step(-1)));
  form.q.addEventListener("input", () => form.q.value || explaining(start("")));
  pages.addEventListener("filled", () => query && mark());
  pages.addEventListener("grown", () => query && !isStarting && explaining(look()));
  addEventListener("keydown", (event) => {
    const usualKey = event.key === "f" && (event.ctrlKey || event.metaKey) && event.target !== form.q;
    if (usualKey || (event.key === "/" && isPlainKey(event))) {
      event.preventDefault();
      form.q.focus();
      form.q.select();
    } else if (event.target === form.q && event.key === "Enter" && event.shiftKey) {
      event.preventDefault();
      explaining(step(-1));
    } else if (event.target === form.q && event.key === "Escape") {
      event.preventDefault(); // The browser would empty the box.
      form.q.blur();
    }
  });

  return { follow, restore, position: () => ({ query, at }) };
})();
