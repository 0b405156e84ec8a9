// What can be done with a session, from its row or its header.
"use strict";

let noticeTimer;
function notify(text) {
  clearTimeout(noticeTimer);
  Object.assign(one("#notice"), { textContent: text, hidden: false });
  noticeTimer = setTimeout(() => (one("#notice").hidden = true), 6000);
}

function post(session, action, fields = {}) {
  return request(`/${session}/${action}`, { method: "POST", body: new URLSearchParams(fields) });
}

function answerTo(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

// `choices` has each one's label by its value. Gives the value, or "" if none is chosen.
function choose(heading, choices) {
  one("#menu h2").textContent = heading;
  one("#menu div").replaceChildren(...Object.entries(choices).map(([value, label]) => make("button", { value }, label)));
  return answerTo(one("#menu"));
}

const ACTIONS = {
  async resume(session, agent = "") {
    notify("Opening a terminal…");
    const outcome = await (await post(session, "resume", { in: agent })).json();
    if (outcome.opened) return notify("Opened in a terminal.");
    one("#notice").hidden = true;
    one("#by-hand .command code").textContent = outcome.command;
    await answerTo(one("#by-hand"));
  },
  async handOff(session) {
    const names = await (await request(`/${session}/others`)).json();
    if (!names.length) return notify("No other agent is on the PATH.");
    const agent = await choose("Carry on in", Object.fromEntries(names.map((name) => [name, name])));
    if (agent) await ACTIONS.resume(session, agent);
  },
  async export(session) {
    const form = await choose("Export, with secrets masked, as", { html: "HTML", md: "Markdown", json: "JSON" });
    if (form) make("a", { href: `/${session}/export?format=${form}`, download: "" }).click();
  },
  async name(session, current) {
    const field = Object.assign(one("#naming input"), { value: current });
    const answer = answerTo(one("#naming"));
    field.select();
    if (await answer) await post(session, "name", { name: field.value });
  },
  pin: (session) => post(session, "pin"),
  unpin: (session) => post(session, "unpin"),
  unhide: (session) => post(session, "unhide"),
  async hide(session) {
    await post(session, "hide");
    notify("Hidden. Search for is:hidden to bring it back.");
  },
};

// One at a time for each session, so that a key that is pressed twice does its work once.
const busy = new Set();
async function act(name, session, ...values) {
  if (busy.has(session)) return;
  busy.add(session);
  try {
    await ACTIONS[name](session, ...values);
  } catch (error) {
    notify(error.message);
  } finally {
    busy.delete(session);
  }
}

one("#header")?.addEventListener("click", ({ target }) => {
  const name = { resume: "resume", "hand-off": "handOff", export: "export" }[target.className];
  if (name) act(name, document.body.dataset.session);
});
one("#menu").addEventListener("keydown", ({ key, target }) => {
  const buttons = all("#menu button");
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step) buttons.at((buttons.indexOf(target) + step) % buttons.length).focus();
});
