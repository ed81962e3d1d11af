// The checks that run inside a page. Each returns a list of its faults.
window.survey = {
  // What we wrote, as opposed to the theme's menus around it.
  content: () => document.querySelector("article, .bd-search-container"),

  describe: (node) => node.outerHTML.replace(/\s+/g, " ").slice(0, 160),

  async ready() {
    for (const folded of survey.content().querySelectorAll("details")) {
      folded.open = true;
    }
    await window.MathJax?.startup?.promise;
    // Unfolded code fades in, and has too little contrast on the way.
    for (const animation of document.getAnimations()) animation.cancel();
  },

  // The theme follows the system's scheme at the next frame.
  async follow(scheme) {
    const theme = () => document.documentElement.dataset.theme ?? scheme;
    for (let frames = 0; theme() !== scheme; frames++) {
      if (frames > 60) throw new Error(`The page did not turn ${scheme}.`);
      await new Promise(requestAnimationFrame);
    }
  },

  ids: () => [...document.querySelectorAll("[id]")].map((node) => node.id),

  links: () => [...document.links].map((link) => link.href),

  images: () =>
    [...document.images].filter((i) => !i.naturalWidth).map(survey.describe),

  math() {
    const content = survey.content();
    // MathJax draws a command that it does not know in red.
    const wrong = '[data-mml-node=merror], [data-mml-node=mtext][fill=red]';
    return [...content.querySelectorAll(".math")]
      .filter((m) => !m.querySelector("mjx-container svg") || m.querySelector(wrong))
      .map((math) => math.textContent);
  },

  figures: () =>
    [...document.querySelectorAll("[data-figure]:not(.playing)")]
      .map((place) => place.dataset.figure),

  // A table or code may scroll in a box of its own. The page may not, and
  // nor may a box around the content scroll or cut it off.
  sideways() {
    const faults = [];
    for (let box = survey.content(); box; box = box.parentElement) {
      const extra = box.scrollWidth - box.clientWidth;
      const holds = box === document.documentElement ||
        getComputedStyle(box).overflowX !== "visible";
      if (holds && extra > 1) faults.push(`${extra} px: ${survey.culprit()}`);
    }
    return faults;
  },

  // A table or chart that is partly hidden says so, and a keyboard can scroll
  // it. One that is all there says nothing.
  async cues() {
    const fault = (node) => {
      let box = node;
      while (box && getComputedStyle(box).overflowX === "visible") box = box.parentElement;
      if (!box || box.contains(survey.content())) return [];
      const hidden = box.scrollWidth - box.clientWidth;
      const cued = /scroll/i.test(getComputedStyle(box, "::before").content);
      if (cued && !hidden) return `a needless cue: ${survey.describe(node)}`;
      if (hidden > 1 && !cued) return `no cue: ${survey.describe(node)}`;
      if (hidden > 1 && box.tabIndex < 0) return `no focus: ${survey.describe(node)}`;
      return [];
    };
    const faults = () => survey.shown("table, img").flatMap(fault);
    // The theme marks the boxes a moment after the page last changed.
    for (let tries = 0; tries < 15 && faults().length; tries++) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return faults();
  },

  // A chart has two dots to the pixel, and its labels are 12.5 pixels tall.
  // Below two thirds of that they cannot be read. A deck is for a wide screen.
  charts: () =>
    survey.shown("img:not([data-slides] ~ section img)")
      .filter((chart) => chart.width < (2 / 3) * (chart.naturalWidth / 2))
      .map(survey.describe),

  shown: (selector) =>
    [...survey.content().querySelectorAll(selector)].filter((n) => n.checkVisibility()),

  // Follows the overflow down to the innermost element that has it.
  culprit(node = document.body) {
    const spills = (child) =>
      getComputedStyle(child).overflowX === "visible" &&
      child.getBoundingClientRect().left + child.scrollWidth > innerWidth;
    const child = [...node.children].find(spills);
    return child ? survey.culprit(child) : survey.describe(node);
  },

  // Axe takes time for every element. It can do without the menus' entries,
  // the strokes of formulas, and all spans of code but the first of each class
  // in each kind of box.
  thinOut() {
    const unread = ".bd-docs-nav, .page-toc, #jb-print-toc, mjx-container > svg";
    for (const node of document.querySelectorAll(unread)) node.replaceChildren();
    const seen = new Set();
    for (const code of survey.content().querySelectorAll(".highlight pre")) {
      const box = code.closest(".cell_input, .cell_output, details, .admonition");
      for (const span of code.querySelectorAll("span")) {
        const style = [box?.className, span.className].join();
        if (seen.has(style)) span.replaceWith(span.textContent);
        else if (span.textContent.trim().length > 1) seen.add(style);
      }
      code.normalize();
    }
  },

  // A page repeats a few combinations of text and background many times over,
  // so contrast is measured on the first few of each.
  sampleColors() {
    const seen = new Map();
    (function walk(node, behind) {
      const style = getComputedStyle(node);
      const layer = [style.backgroundColor, style.backgroundImage, style.opacity];
      if (layer.join() !== "rgba(0, 0, 0, 0),none,1") behind += layer;
      const look = [behind, style.color, style.fontSize, style.fontWeight].join();
      const times = seen.get(look) ?? 0;
      const sampled = times < 3 && node.checkVisibility() &&
        [...node.childNodes].some((child) => /\w\w/.test(child.nodeValue ?? ""));
      node.toggleAttribute("data-sampled", sampled);
      if (sampled) seen.set(look, times + 1);
      for (const child of node.children) walk(child, behind);
    })(survey.content(), "");
    axe.configure({ rules: [{ id: "color-contrast", selector: "[data-sampled]" }] });
  },

  async axe(only) {
    survey.sampleColors();
    const options = { resultTypes: ["violations"], preload: false, selectors: false };
    if (only) options.runOnly = only;
    const { violations } = await axe.run(survey.content(), options);
    return violations.flatMap(({ id, nodes }) =>
      nodes
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ html, failureSummary }) =>
          `${id}: ${html.slice(0, 160)} ${failureSummary}`.replace(/\s+/g, " ")));
  },
};
