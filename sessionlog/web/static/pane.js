// The side pane: filters, sub-agents and the outline.
"use strict";

const KIND_NAMES = {
  prompt: "Prompts",
  reply: "Replies",
  thinking: "Thinking",
  notification: "Notifications",
  system: "System",
};
// `rest` holds for each that was not switched by itself, and so for any that is still to come.
let filters = { kinds: { rest: true, chosen: [] }, tools: { rest: true, chosen: [] } };

const isOn = (group, name) => filters[group].rest !== filters[group].chosen.includes(name);

// While some tools are left out, the calls stand by themselves: a run's line would count them all.
function applyFilters(within = document) {
  for (const event of all(".event", within)) {
    const group = "tools" in event.dataset ? "tools" : "kinds";
    event.hidden = !isOn(group, event.dataset[group]) && !event.ariaCurrent;
  }
  for (const block of all(".block", within)) block.hidden = !one(".event:not([hidden])", block);
  const isNarrowed = all("#tools input").some((box) => !box.checked);
  for (const run of all(".run", within)) {
    if (isNarrowed || run.matches(".unfolded")) run.open = isNarrowed;
    run.classList.toggle("unfolded", isNarrowed);
  }
}

function setFilters(wanted) {
  filters = wanted;
  for (const group in filters) for (const box of all(`#${group} input`)) box.checked = isOn(group, box.value);
  applyFilters();
}

// Rows that are already there stay, so that a live update takes nobody's focus away.
function drawToggles(group, counts) {
  const list = one(`#${group} ul`);
  for (const [name, count] of counts) {
    let box = all("input", list).find((input) => input.value === name);
    if (!box) {
      box = make("input", { type: "checkbox", value: name, checked: isOn(group, name) });
      const label = group === "kinds" ? KIND_NAMES[name] : name;
      list.append(make("li", {}, make("label", {}, box, make("span", {}, label), make("small", {}))));
    }
    one("small", box.parentElement).textContent = count.toLocaleString();
  }
  one(`#${group}`).hidden = !counts.length;
}

function drawLinks(id, links) {
  const list = one(`#${id} :is(ul, ol)`);
  while (list.children.length > links.length) list.lastChild.remove();
  const anchors = all("a", list);
  links.forEach(([href, text], nth) => {
    if (!anchors[nth]) list.append(make("li", {}, make("a", { href }, text)));
    else if (anchors[nth].textContent !== text) Object.assign(anchors[nth], { href, textContent: text });
  });
  one(`#${id}`).hidden = !links.length;
}

function drawPane(state) {
  drawToggles("kinds", state.kinds);
  drawToggles("tools", state.tools);
  drawLinks("agents", state.agents);
  drawLinks("outline", state.outline.map(([number, text]) => [`#e${number}`, text]));
}

function reveal(element) {
  for (const other of all("[aria-current]", one("main"))) other.ariaCurrent = null;
  element.ariaCurrent = "true";
  for (let at = element; at; at = at.parentElement) {
    if (at.matches("details")) at.open = true;
    at.hidden = false;
  }
  element.scrollIntoView({ block: "start" });
}

function showPane(shown) {
  document.body.classList.toggle("pane-open", shown);
  one("#show-pane").ariaExpanded = shown;
  if (shown) one("#pane").focus();
}

for (const group in filters) {
  const section = one(`#${group}`);
  const choose = (filter) => {
    one("main [aria-current]")?.removeAttribute("aria-current");
    keepingPlace(() => setFilters({ ...filters, [group]: filter }));
  };
  section.addEventListener("change", () => {
    const { rest } = filters[group];
    choose({ rest, chosen: all("input", section).filter((box) => box.checked !== rest).map((box) => box.value) });
  });
  section.addEventListener("click", ({ target }) => {
    if (target.matches("button")) choose({ rest: target.value === "all", chosen: [] });
  });
}
one("#show-pane").addEventListener("click", () => showPane(!document.body.matches(".pane-open")));
one("#outline").addEventListener("click", () => showPane(false));
