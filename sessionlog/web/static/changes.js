// The Changes view comes back as it was left.
"use strict";

if (history.state) {
  for (const file of all(".file")) file.open = history.state.open.includes(file.id);
  scrollTo(0, history.state.top);
}
whenPlaceChanges(() => history.replaceState({ open: all(".file[open]").map((file) => file.id), top: scrollY }, ""));
