// Written by `sessionlog install`: keeps a resume line for each session in its folder's session.txt.
import { spawnSync } from "node:child_process";

export default function (pi) {
  let logged;

  function log(context) {
    const file = context.sessionManager.getSessionFile();
    if (!file) return;
    logged = file;
    const session_id = context.sessionManager.getSessionId();
    const input = JSON.stringify({ session_id, transcript_path: file, cwd: context.cwd });
    spawnSync("@COMMAND@", { shell: true, input, stdio: ["pipe", "ignore", "ignore"], timeout: 10000 });
  }

  // The file is first there when the first reply starts, and a kill can come before that ends.
  pi.on("message_start", ({ message }, context) => {
    if (message?.role === "assistant" && logged !== context.sessionManager.getSessionFile()) log(context);
  });
  for (const event of ["agent_end", "session_info_changed", "session_shutdown"]) {
    pi.on(event, (_, context) => log(context));
  }
}
