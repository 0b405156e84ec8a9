// The Changes view comes back as it was left, and follows the session.
"use strict";

if (history.state) {
  for (const file of all(".file")) file.open = history.state.open.includes(file.id);
  scrollTo(0, history.state.top);
}
whenPlaceChanges(() => history.replaceState({ open: all(".file[open]").map((file) => file.id), top: scrollY }, ""));

const POLL_MS = 2000;
const changed = one("#changed");

async function follow() {
  const response = await request(`/${document.body.dataset.session}/changed?since=${changed.dataset.version}`);
  if (response.status !== 200) return;
  const { version, html } = await response.json();
  keeping(scrollY ? all(".file").filter(isInView) : [], () => update(changed, html));
  changed.dataset.version = version;
}

async function poll() {
  if (!document.hidden) await follow().catch((error) => notify(error.message));
  setTimeout(poll, POLL_MS);
}
setTimeout(poll, POLL_MS);
