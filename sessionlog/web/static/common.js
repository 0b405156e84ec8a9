// What every page uses.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function isPlainKey(event) {
  const typing = event.target.matches("input:not([type=checkbox]), select, dialog *");
  return !(typing || event.ctrlKey || event.metaKey || event.altKey);
}

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-open]")) for (const file of all(".file")) file.open = target.dataset.open;
  if (!target.matches(".copy")) return;
  const command = target.previousElementSibling;
  getSelection().selectAllChildren(command);
  await navigator.clipboard.writeText(command.textContent);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
