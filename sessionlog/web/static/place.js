// Changing a page, and coming back to one, without moving what the reader is looking at.
"use strict";

const headerBottom = () => one(".bar, #search").getBoundingClientRect().bottom;

function isInView(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > headerBottom() && top < innerHeight;
}

// A place is an element's id, and how far from the top of the window that is.
const placeOf = (element) => element && { id: element.id, top: element.getBoundingClientRect().top };

let ownScroll; // Where our own last scrolling ended, which tells it from the reader's.
function scrollOwn(by) {
  scrollBy(0, by);
  ownScroll = scrollY;
}

function returnTo(place) {
  const element = place && document.getElementById(place.id);
  if (element?.checkVisibility()) scrollOwn(element.getBoundingClientRect().top - place.top);
  return element;
}

// The first of the anchors that is still shown afterwards, and `holds`, stays where it was.
function keeping(anchors, change, holds = () => true) {
  const places = anchors.filter(Boolean).map(placeOf);
  change();
  const isUsable = (element) => element?.checkVisibility() && holds(element);
  returnTo(places.find((place) => isUsable(document.getElementById(place.id))));
}

function whenPlaceChanges(remember) {
  history.scrollRestoration = "manual";
  let timer;
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(remember, 150);
  };
  for (const type of ["scroll", "toggle", "focusin", "change"]) addEventListener(type, soon, true);
  for (const type of ["click", "keydown", "beforeunload"]) {
    addEventListener(type, (event) => event.repeat || remember(), true);
  }
}

// Gives `element` this content, and leaves each node that is the same, with any selection in it.
// What the reader has opened stays, and so does all that has `data-own`, which scripts fill.
function update(element, html) {
  const focused = document.activeElement;
  updateChildren(element, make("template", { innerHTML: html }).content);
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function updateChildren(parent, wanted) {
  const byId = new Map([...parent.children].filter((child) => child.id).map((child) => [child.id, child]));
  const ids = new Set([...wanted.children].map((child) => child.id));
  for (const [id, child] of byId) if (!ids.has(id) && !("own" in child.dataset)) child.remove();
  let next = parent.firstChild;
  for (const node of [...wanted.childNodes]) {
    const isAlike = next && !next.id && next.nodeName === node.nodeName;
    const old = node.id ? byId.get(node.id) : isAlike && next;
    if (old) updateNode(old, node);
    while (old && next && next !== old && !next.id) next = removed(next);
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old || node, next);
  }
  while (next) next = next.id && "own" in next.dataset ? next.nextSibling : removed(next);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function updateNode(old, wanted) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || name === "aria-current" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  if (!("own" in wanted.dataset)) updateChildren(old, wanted);
}

for (const link of all("#all-sessions, .to-list")) link.href = JSON.parse(sessionStorage.list ?? "{}").address ?? "/";
