// Find within a session. The server does the looking, so it covers what is folded or not loaded.
"use strict";

{
  const form = one("#find");
  const highlight = new Highlight();
  let query = "";
  let events = [];
  let at = 0;
  CSS.highlights.set("found", highlight);

  function mark(within) {
    if (!query) return;
    const walker = document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
    const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
    while (walker.nextNode()) {
      for (const match of walker.currentNode.data.matchAll(pattern)) {
        const range = new Range();
        range.setStart(walker.currentNode, match.index);
        range.setEnd(walker.currentNode, match.index + match[0].length);
        highlight.add(range);
      }
    }
  }

  async function visit(nth) {
    const count = one("output", form);
    if (!events.length) return (count.value = query ? "No matches" : "");
    at = (nth + events.length) % events.length;
    count.value = `${at + 1} of ${events.length}`;
    const event = await goTo(events[at]);
    const details = one("details", event);
    if (details) details.open = true;
    if (details?.matches(".call")) await loadDetails(details);
    const hit = [...highlight].findLast((range) => event.contains(range.startContainer));
    const top = hit?.getBoundingClientRect().top;
    if (top > innerHeight - 80) scrollBy(0, top - innerHeight / 2);
  }

  async function search(time) {
    query = form.q.value;
    highlight.clear();
    mark(pages);
    const parameters = time === undefined ? { q: query } : { q: query, at: time };
    const found = query ? await (await ask("find", parameters)).json() : { events: [] };
    if (found.elsewhere) {
      return location.replace(`?${new URLSearchParams({ agent: found.elsewhere, find: query, at: time })}`);
    }
    events = found.events;
    await visit(found.nearest);
  }

  const step = (by) => (form.q.value === query ? visit(at + by) : search());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    step(1);
  });
  form.previous.addEventListener("click", () => step(-1));
  form.q.addEventListener("input", () => form.q.value || search());
  pages.addEventListener("filled", ({ target }) => mark(target));
  addEventListener("keydown", (event) => {
    const usualKey = event.key === "f" && (event.ctrlKey || event.metaKey) && event.target !== form.q;
    if (usualKey || (event.key === "/" && isPlainKey(event))) {
      event.preventDefault();
      form.q.focus();
      form.q.select();
    } else if (event.target === form.q && event.key === "Enter" && event.shiftKey) {
      event.preventDefault();
      step(-1);
    } else if (event.target === form.q && event.key === "Escape") {
      form.q.blur();
    }
  });

  const linked = new URLSearchParams(location.search);
  if (linked.has("find")) {
    form.q.value = linked.get("find");
    search(linked.get("at") ?? 0);
  }
}
