// Talking to the server, which under `sessionlog app` ends once no window is left.
"use strict";

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server has stopped. Start it again with “sessionlog app”, and use the new window.");
  });
  if (response.ok) return response;
  throw Object.assign(new Error(await response.text()), { field: response.headers.get("Wrong-Field") });
}

{
  const address = new URL(location);
  address.searchParams.delete("token");
  history.replaceState(history.state, "", address);

  let name;
  const tell = (query) => fetch(`/presence?window=${name}${query}`, { method: "POST", keepalive: true });
  const greet = () => tell("").catch(() => {});
  addEventListener("pageshow", () => {
    name = crypto.randomUUID();
    greet();
  });
  addEventListener("pagehide", () => tell("&leaving").catch(() => {}));
  setInterval(greet, 20000);
}
