// Lists the hits for the address's query, each with a quote.
"use strict";

// In characters.
const QUOTE = { before: 80, after: 40, usual: 260 };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The phrase if the text has it, and otherwise each word's first use.
function toShow(tokens, words) {
  const runs = tokens.map((_, at) => tokens.slice(at, at + words.length));
  const phrase = runs.find((run) => words.every((word, at) => run[at]?.form === word));
  return phrase ?? words.flatMap((word) => tokens.find(({ form }) => form === word) ?? []);
}

function quote({ text, words, place }) {
  const tokens = [...text.matchAll(WORD)]
    .map(({ 0: word, index }) => ({ form: formOf(word), from: index, to: index + word.length }))
    .filter(({ form }) => form);
  const shown = toShow(tokens, words);
  let [from, to] = [0, text.length];
  if (!place.is_term && text.length > QUOTE.usual) {
    const first = shown.length ? Math.min(...shown.map((token) => token.from)) : 0;
    from = text.lastIndexOf(" ", first - QUOTE.before) + 1;
    const end = Math.max(from + QUOTE.usual, ...shown.map((token) => token.to + QUOTE.after));
    to = `${text} `.indexOf(" ", Math.min(end, text.length));
  }
  const parts = [from ? "… " : ""];
  for (const token of tokens) {
    if (token.from < from || token.to > to || !words.includes(token.form)) continue;
    parts.push(text.slice(from, token.from), element("mark", {}, text.slice(token.from, token.to)));
    from = token.to;
  }
  parts.push(text.slice(from, to), to < text.length ? " …" : "");
  return element("p", { className: "context" }, ...parts);
}

function listed(hit) {
  const link = element("a", { href: hit.address }, hit.title);
  const page = element("small", {}, hit.page === hit.title ? "" : hit.page);
  const context = quote(hit);
  // Sphinx marks these on the next page, even inside longer words.
  const marked = [...context.children].map((mark) => mark.textContent).filter((word) => word.length > 2);
  link.onclick = () => localStorage.setItem("sphinx_highlight_terms", [...new Set(marked)].join(" "));
  return element("li", {}, link, " ", page, context);
}

function summary({ exact, hits }) {
  if (!hits.length) return "Your search did not match anything in the book.";
  const count = hits.length === 1 ? "1 place" : `${hits.length} places`;
  return exact ? `Found in ${count}.` : `No exact match. Similar words are in ${count}.`;
}

const query = new URLSearchParams(location.search).get("q") ?? "";
for (const box of document.querySelectorAll("input[name=q]")) box.value = query;
if (query.trim()) {
  const found = find(query);
  document.getElementById("search-results").append(
    element("p", { className: "search-summary", role: "status" }, summary(found)),
    element("ul", { className: "search" }, ...found.hits.map(listed)),
  );
}
