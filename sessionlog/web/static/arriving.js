// Where a transcript opens: where the reader left it, else on the event or the hit that was linked.
"use strict";

{
  let isArriving = false;

  function remember() {
    if (isArriving) return;
    const anchor = scrollY ? firstInView() : null;
    const place = anchor && { ...placeOf(anchor), page: Number(anchor.closest(".page").dataset.page) };
    const open = all("details[open]:not(.unfolded)", pages).map((details) => details.id);
    history.replaceState({ place, open, filters, followsEnd, find: find.position() }, "");
  }

  async function restore(left) {
    followsEnd = false;
    setFilters(left.filters);
    find.restore(left.find);
    while (state.loading && state.pages.length < (left.place?.page ?? 0) + 2) await catchUp();
    await loadAround(left.place?.page ?? 0);
    const opened = left.open.map((id) => document.getElementById(id)).filter(Boolean);
    for (const details of opened) details.open = true;
    await Promise.all(opened.filter((details) => details.matches(".call")).map(loadDetails));
    await new Promise(requestAnimationFrame); // The browser first scrolls to the address's fragment.
    if (!returnTo(left.place)) scrollOwn(-scrollY);
    followsEnd = left.followsEnd;
  }

  async function arrive() {
    const address = new URL(location);
    const link = new URLSearchParams(address.search);
    for (const name of ["find", "at", "hit"]) address.searchParams.delete(name);
    history.replaceState(history.state, "", address);
    const number = address.hash.match(/^#e(\d+)$/)?.[1];
    isArriving = true;
    try {
      if (history.state) await restore(history.state);
      else if (number) await goTo(number);
      else if (link.has("find")) await find.follow(link);
    } catch (error) {
      notify(error.message);
    }
    isArriving = false;
  }

  addEventListener("popstate", arrive);
  whenPlaceChanges(remember);
  arrive();
}
