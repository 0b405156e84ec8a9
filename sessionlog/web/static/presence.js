// Talking to the server, which under `sessionlog app` ends once no window is left.
"use strict";

async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

{
  const address = new URL(location);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);

  let name;
  const post = (query) => fetch(`/presence?window=${name}${query}`, { method: "POST", keepalive: true });
  const greet = () => post("").catch(() => {});
  addEventListener("pageshow", () => {
    name = crypto.randomUUID();
    greet();
  });
  addEventListener("pagehide", () => post("&leaving"));
  setInterval(greet, 20000);
}
