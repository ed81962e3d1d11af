// Filters for the scorecard, which work on the rows that the page holds.
"use strict";

fairnb.figure("scorecard", (place, { verdicts }) => {
  const { html } = fairnb;
  // So that a typed hyphen finds a minus sign, and ' finds ’.
  const plain = (text) =>
    text.toLowerCase().replaceAll("−", "-").replaceAll("’", "'");
  const heading = (section) =>
    section.querySelector("h2, h3").textContent.replace(/#$/, "");
  const citations = new Map();
  const claims = [...document.querySelectorAll(".claims tbody tr")].map((row) => {
    const [paper] = row.id.split(".");
    const citation = heading(row.closest("section:has(> h2)"));
    citations.set(paper, citation);
    const chapter = heading(row.closest("section"));
    const verdict = row.querySelector(".verdict").textContent;
    const text = plain([row.id, citation, chapter, row.textContent].join(" "));
    return { row, paper, chapter, verdict, kind: row.dataset.kind, text };
  });
  const sections = [...document.querySelectorAll("section section")].filter(
    (section) => section.querySelector(".claims"));

  const menu = (name, options = new Set(claims.map((claim) => claim[name]))) =>
    html("select", { name }, new Option("Any", ""),
      ...[...options].map((option) => new Option(option, option)));
  const fields = {
    Verdict: menu("verdict", verdicts),
    Kind: menu("kind"),
    Paper: menu("paper", []),
    Chapter: menu("chapter"),
    Text: html("input", { name: "text", type: "search", placeholder: "Table 7 COMPAS" }),
  };
  const status = html("p", { role: "status" });
  const clear = html("button", { type: "button" }, "Show all");
  // With autocomplete, Back would put the browser's own values in the fields.
  const form = html("form",
    { id: "filter", role: "search", "aria-label": "Claims", autocomplete: "off" },
    ...Object.entries(fields).map(([name, field]) =>
      html("label", {}, html("span", {}, name), field)),
    status, clear);

  // A tally may cover several papers, as in "p1,p2".
  function offerPapers(value) {
    const names = value.split(",").map((paper) => citations.get(paper));
    const offered = [...fields.Paper.options].some((o) => o.value === value);
    if (!offered && names.every(Boolean)) {
      fields.Paper.add(new Option(names.join(" and "), value));
    }
  }

  // What is typed is a list of places ("Table 7"), quoted phrases and words.
  const TERM = /(table|figure|section|equation|chapter|cell)s?\s*(\d+(?:\.\d+)*)|["“]([^"”]+)["”]|[^\s"“”]+/g;

  function pattern([word, place, number, phrase]) {
    const literal = (text) =>
      text.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+");
    // Table 14 is also in "Tables 13 and 14".
    const others = "(?:s (?:[\\d.]+(?:,| and) )*| )";
    if (place) return new RegExp(`\\b${place}${others}${literal(number)}(?!\\d)`);
    // "men" is not in "women", nor 7 in 17, 70 or 0.7.
    const term = phrase ?? word;
    const start = /^\d/.test(term) ? "(?<!\\d\\.?)" : /^\w/.test(term) ? "\\b" : "";
    const end = /(^|\s)\d+$/.test(term) ? "(?!\\d)" : "";
    return new RegExp(start + literal(term) + end);
  }

  function filter() {
    const { text, paper, ...chosen } = Object.fromEntries(new FormData(form));
    const patterns = [...plain(text).matchAll(TERM)].map(pattern);
    const fits = (claim) =>
      patterns.every((each) => each.test(claim.text)) &&
      (!paper || paper.split(",").includes(claim.paper)) &&
      Object.entries(chosen).every(([by, value]) => !value || claim[by] === value);
    const kept = claims.filter(fits);
    for (const claim of claims) {
      claim.row.classList.toggle("filtered", !kept.includes(claim));
    }
    for (const section of sections) {
      const any = kept.some(({ row }) => section.contains(row));
      section.classList.toggle("filtered", !any);
    }
    status.textContent = `Showing ${kept.length} of ${claims.length} claims.`;
  }

  // The address holds the filters, for a link to share and for Back.
  function readAddress() {
    const asked = new URLSearchParams(location.search);
    offerPapers(asked.get("paper") ?? "");
    for (const field of Object.values(fields)) {
      field.value = asked.get(field.name) ?? "";
      if (field.selectedIndex < 0) field.value = "";
    }
    filter();
  }

  function address(hash = "") {
    const url = new URL(location);
    for (const { name, value } of Object.values(fields)) {
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    url.hash = hash;
    return url;
  }

  // Each choice is one step for Back, and so is a run of typing.
  let typing = false;
  function choose({ target }) {
    filter();
    const sameStep = typing && target === fields.Text;
    history[sameStep ? "replaceState" : "pushState"](null, "", address());
    typing = target === fields.Text;
  }

  // A link to a claim or a heading wins over a filter that hides it.
  function followLink() {
    const target = document.getElementById(location.hash.slice(1));
    if (target?.closest(".filtered")) {
      form.reset();
      filter();
      history.replaceState(null, "", address(location.hash));
    }
    target?.scrollIntoView();
  }

  form.addEventListener("input", choose);
  form.addEventListener("change", () => (typing = false));
  form.addEventListener("submit", (event) => event.preventDefault());
  clear.addEventListener("click", (event) => {
    form.reset();
    choose(event);
  });
  window.addEventListener("popstate", () => {
    typing = false;
    readAddress();
  });
  // A page that Back brings out of memory has had its fields emptied.
  window.addEventListener("pageshow", readAddress);
  window.addEventListener("hashchange", followLink);
  for (const paper of citations.keys()) offerPapers(paper);
  place.append(form);
  readAddress();
  followLink();
});
