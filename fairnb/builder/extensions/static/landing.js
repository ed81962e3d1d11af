// Pictures, formulas and folded cells change a page's height after the browser
// has scrolled to the address's anchor. This keeps the anchor in view until
// the reader takes over.
"use strict";

(() => {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  // After Back or a reload, the browser restores the reader's own place.
  const fresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (!target || !fresh || target.closest("[data-slides]")) return;

  target.closest("details")?.setAttribute("open", "");
  const watch = new ResizeObserver(() => target.scrollIntoView({ behavior: "instant" }));
  watch.observe(document.querySelector("article"));
  for (const event of ["wheel", "pointerdown", "keydown", "hashchange"]) {
    addEventListener(event, () => watch.disconnect(), { capture: true, passive: true });
  }
})();
