// The side pane: filters, sub-agents and the outline.
"use strict";

const KIND_NAMES = {
  prompt: "Prompts",
  reply: "Replies",
  thinking: "Thinking",
  notification: "Notifications",
  system: "System",
};
const switchedOff = { kinds: new Set(), tools: new Set() };

function applyFilters(within = document) {
  for (const event of all(".event", within)) {
    event.hidden = switchedOff.kinds.has(event.dataset.kinds) || switchedOff.tools.has(event.dataset.tools);
  }
  for (const block of all(".block", within)) block.hidden = !one(".event:not([hidden])", block);
}

// Rows that are already there stay, so that a live update takes nobody's focus away.
function drawToggles(group, counts) {
  const list = one(`#${group} ul`);
  for (const [name, count] of counts) {
    let box = all("input", list).find((input) => input.value === name);
    if (!box) {
      box = make("input", { type: "checkbox", value: name, checked: true });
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
  for (let at = element; at; at = at.parentElement) {
    if (at.matches("details")) at.open = true;
    at.hidden = false;
  }
  for (const other of all(".current")) other.classList.remove("current");
  element.classList.add("current");
  element.scrollIntoView({ block: "start" });
}

function showPane(shown) {
  document.body.classList.toggle("pane-open", shown);
  one("#show-pane").ariaExpanded = shown;
}

for (const group of Object.keys(switchedOff)) {
  const section = one(`#${group}`);
  const read = () => {
    switchedOff[group] = new Set(all("input:not(:checked)", section).map((box) => box.value));
    applyFilters();
  };
  section.addEventListener("change", read);
  section.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    for (const box of all("input", section)) box.checked = target.value === "all";
    read();
  });
}
one("#show-pane").addEventListener("click", () => showPane(!document.body.matches(".pane-open")));
one("#outline").addEventListener("click", () => showPane(false));
