// Presents a page that holds <div data-slides>. Each section after it is a
// slide. A modal dialog keeps the focus, and closes on Escape, by itself.
"use strict";

(() => {
  const SWIPE_PIXELS = 50;
  const place = document.querySelector("[data-slides]");
  const slides = [...place.parentNode.querySelectorAll(":scope > section")];
  let shown = 0;

  function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  const button = (text, onclick) =>
    element("button", { type: "button", onclick }, text);
  // A clicked button would keep the focus, and Space would press it again.
  const stepper = (text, step) => button(text, ({ detail: clicks }) => {
    show(shown + step);
    if (clicks) stage.focus();
  });
  const keep = (anchor) => history.replaceState(null, "", `#${anchor}`);
  const stage = element("div", { className: "stage", tabIndex: 0 });
  const count = element("span", { role: "status" });
  const dialog = element("dialog", { className: "slides", ariaLabel: "Slides" },
    stage,
    element("div", { className: "controls" },
      stepper("Previous", -1),
      count,
      stepper("Next", 1),
      button("Close", () => dialog.close())));
  document.body.append(dialog);

  function show(wanted) {
    shown = Math.max(0, Math.min(slides.length - 1, wanted));
    const copy = slides[shown].cloneNode(true);
    for (const node of copy.querySelectorAll(".notes, .headerlink, .present")) {
      node.remove();
    }
    stage.replaceChildren(...copy.children);
    stage.scrollTop = 0;
    const title = stage.querySelector("h2").textContent;
    count.replaceChildren(`${shown + 1} of ${slides.length}`,
      element("span", { className: "visually-hidden" }, `: ${title}`));
    keep(`present-${shown + 1}`);
    // The focus may have been on something in the slide that has just gone.
    if (!dialog.contains(document.activeElement)) stage.focus();
  }

  function present(index) {
    if (!dialog.open) dialog.showModal();
    show(index);
  }

  async function resume() {
    const [, number] = location.hash.match(/^#present-(\d+)$/) ?? [];
    if (!number) return;
    // A slide is a copy, so its equations must be drawn first.
    await window.MathJax?.startup?.promise;
    present(number - 1);
  }
  addEventListener("load", resume);
  addEventListener("hashchange", resume);

  function starter(text, index) {
    const node = button(text, () => present(index));
    node.className = "present";
    return node;
  }

  place.append(starter("Present", 0));
  const starters = slides.map((slide, index) =>
    slide.appendChild(starter(`Present from slide ${index + 1}`, index)));
  dialog.addEventListener("close", () => {
    keep(slides[shown].id);
    starters[shown].focus({ preventScroll: true });
    slides[shown].scrollIntoView({ behavior: "instant" });
  });

  dialog.addEventListener("keydown", (event) => {
    // The theme has shortcuts of its own, which would leave the slides.
    event.stopPropagation();
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === " " && event.target.matches("button")) return;
    // On a slide too tall for the window, Down and Up scroll first.
    const below = stage.scrollHeight - stage.clientHeight - stage.scrollTop;
    if ({ ArrowDown: below, ArrowUp: stage.scrollTop }[event.key] >= 1) return;
    const wanted = {
      ArrowDown: shown + 1,
      ArrowUp: shown - 1,
      ArrowRight: shown + 1,
      PageDown: shown + 1,
      " ": shown + (event.shiftKey ? -1 : 1),
      ArrowLeft: shown - 1,
      PageUp: shown - 1,
      Home: 0,
      End: slides.length - 1,
    }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    show(wanted);
  });

  // A pinch, or a drag across a magnified slide, is not a swipe.
  let start = null;
  function sideways({ clientX, clientY }) {
    const across = start.clientX - clientX;
    return Math.abs(across) > Math.abs(start.clientY - clientY) ? across : 0;
  }
  stage.addEventListener("touchstart", ({ touches }) => {
    const plain = touches.length === 1 && visualViewport.scale < 1.01;
    start = plain ? touches[0] : null;
  }, { passive: true });
  // Left to the browser, a swipe becomes a fling, which swallows the next tap.
  stage.addEventListener("touchmove", (event) => {
    if (start && event.cancelable && sideways(event.touches[0])) {
      event.preventDefault();
    }
  }, { passive: false });
  stage.addEventListener("touchend", ({ changedTouches: [end] }) => {
    const across = start ? sideways(end) : 0;
    if (Math.abs(across) > SWIPE_PIXELS) show(shown + Math.sign(across));
  });
})();
