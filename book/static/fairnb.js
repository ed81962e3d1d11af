// What every page needs, and neither the theme nor a style sheet does.
"use strict";

// On a phone the contents open in a drawer, which the theme leaves over the
// text when a link in it is followed.
for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
  drawer.addEventListener("click", ({ target }) => {
    if (target.closest("a[href]")) drawer.close();
  });
}

// The theme looks for boxes that scroll when the window is resized, but not
// when a table is unfolded.
addEventListener("toggle", () => dispatchEvent(new Event("resize")), true);

// A chapter's tally leads to its claims on the scorecard, if the book has one.
// The notebook cannot know the way there.
for (const count of document.querySelectorAll("a[data-scorecard]")) {
  const scorecard = document.querySelector(".bd-docs-nav [href$='/scorecard.html']");
  if (!scorecard) break;
  const title = document.querySelector("article h1").cloneNode(true);
  for (const extra of title.querySelectorAll(".section-number, .headerlink")) {
    extra.remove();
  }
  const address = new URL(count.dataset.scorecard, scorecard.href);
  address.searchParams.set("chapter", title.textContent);
  count.href = address;
}
