// An exported page holds everything already.
"use strict";

drawPane(JSON.parse(one("#state").textContent));
function followLink() {
  const target = document.getElementById(location.hash.slice(1));
  if (target) reveal(target);
}
addEventListener("hashchange", followLink);
followLink();

// All is loaded here, so the browser's own scroll anchoring is enough.
document.documentElement.style.overflowAnchor = "auto";
const keepingPlace = (change) => change();
