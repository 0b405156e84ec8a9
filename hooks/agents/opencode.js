// Written by `sessionlog install`: keeps a resume line for each session in its folder's session.txt.
import { spawnSync } from "node:child_process";

// Synchronous, because `opencode run` exits without waiting for its handlers.
function log(session_id, hook_event_name) {
  const input = JSON.stringify({ session_id, hook_event_name });
  spawnSync("@COMMAND@", { shell: true, input, stdio: ["pipe", "ignore", "ignore"], timeout: 10000 });
}

// In 2.x each open folder has a copy of the plugin, and each copy hears every event.
const handled = (globalThis[Symbol.for("sessionlog")] ??= new Set());

async function follow(context, signal) {
  for await (const event of context.event.subscribe({ signal })) {
    if (!/^session\.(execution\.(started|succeeded|failed|interrupted)|renamed)$/.test(event.type)) continue;
    if (handled.has(event.id)) continue;
    if (handled.size > 100) handled.delete(handled.values().next().value);
    handled.add(event.id);
    log(event.data.sessionID, event.type.endsWith("started") ? "SessionStart" : "Stop");
  }
}

export default {
  id: "sessionlog",
  // 1.x
  server: async () => ({
    event: async ({ event }) => event.type === "session.idle" && log(event.properties.sessionID),
  }),
  // 2.x
  setup(context) {
    const stop = new AbortController();
    follow(context, stop.signal).catch(() => {});
    return () => stop.abort();
  },
};
