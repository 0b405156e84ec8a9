// Written by `sessionlog install`: keeps a resume line for each session in its folder's session.txt.
import { spawnSync } from "node:child_process";

export default function (pi) {
  let logged;

  function log(context, hook_event_name) {
    const file = context.sessionManager.getSessionFile();
    if (!file) return;
    if (hook_event_name !== "SessionStart") logged = file;
    const session_id = context.sessionManager.getSessionId();
    const facts = { session_id, transcript_path: file, cwd: context.cwd, arguments: process.argv };
    const input = JSON.stringify({ hook_event_name, ...facts });
    spawnSync("@COMMAND@", { shell: true, input, stdio: ["pipe", "ignore", "ignore"], timeout: 10000 });
  }

  // The file is first there when the first reply starts, and a kill can come before that ends.
  pi.on("message_start", ({ message }, context) => {
    if (message?.role === "assistant" && logged !== context.sessionManager.getSessionFile()) log(context);
  });
  pi.on("session_start", (_, context) => log(context, "SessionStart"));
  pi.on("agent_end", (_, context) => log(context));
  pi.on("session_info_changed", (_, context) => log(context));
  pi.on("session_shutdown", (_, context) => log(context, "SessionEnd"));
}
