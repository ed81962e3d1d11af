// Finds the places that hold every word of a query, best first.
// fairnb/builder/extensions/search.py writes PAGES.
"use strict";

const passages = Object.entries(PAGES).flatMap(([address, places]) =>
  places.flatMap((place) => {
    const shared = {
      place,
      address: `${address}#${place.anchor}`,
      page: places[0].names[0],
      title: place.names.join(" / "),
    };
    // A heading with nothing under it can be found too.
    const prose = place.prose.length ? place.prose : [""];
    return [
      ...prose.map((text) => ({ ...shared, text, isCode: false })),
      ...place.code.map((text) => ({ ...shared, text, isCode: true })),
    ];
  }),
);

const index = new MiniSearch({
  fields: ["page", "title", "text"],
  tokenize: wordsOf,
  processTerm: (word) => word,
  searchOptions: { combineWith: "AND", boost: { title: 2, page: 0.5 } },
});
index.addAll(passages.map((passage, id) => ({ id, ...passage })));

// MiniSearch knows nothing of the order of words. These come before its score.
function merits({ place, title, text, isCode }, words) {
  const spaced = (list) => ` ${list.join(" ")} `;
  const phrase = spaced(words);
  const holdsPhrase = (text) => spaced(wordsOf(text)).includes(phrase);
  // "Accuracy (ACC)" goes by either part, or by both.
  const names = place.names.flatMap((name) => [name, ...name.split("(")]);
  const isNamed = names.some((name) => spaced(wordsOf(name)) === phrase);
  return [
    place.is_term && isNamed,
    isNamed,
    holdsPhrase(title),
    holdsPhrase(text) && !isCode,
    holdsPhrase(text),
    !isCode,
  ].reduce((rank, merit) => 2 * rank + merit, 0);
}

function find(query) {
  let hits = index.search(query);
  const exact = hits.length > 0;
  if (!exact) hits = index.search(query, { prefix: true, fuzzy: 0.2 });
  const ranked = hits
    // A page's title narrows a search, but does not make a hit by itself.
    .filter(({ match }) => Object.values(match).flat().some((field) => field !== "page"))
    .map(({ id, terms }) => {
      const words = exact ? wordsOf(query) : terms;
      return { ...passages[id], words, rank: merits(passages[id], words) };
    })
    .sort((a, b) => b.rank - a.rank);
  const best = new Map();
  for (const hit of ranked) {
    if (!best.has(hit.place)) best.set(hit.place, hit);
  }
  return { exact, hits: [...best.values()] };
}
