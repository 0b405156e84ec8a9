// An exported page holds everything already.
"use strict";

drawPane(JSON.parse(one("#state").textContent));
function followLink() {
  const target = document.getElementById(location.hash.slice(1));
  if (target) reveal(target);
}
addEventListener("hashchange", followLink);
followLink();
