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
      ...prose.map((text) => ({ ...shared, text, isProse: true })),
      ...place.rest.map((text) => ({ ...shared, text, isProse: false })),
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

const spaced = (words) => ` ${words.join(" ")} `;
const holds = (text, phrase) => spaced(wordsOf(text)).includes(spaced(phrase));

// MiniSearch knows nothing of the order of words. These come before its score.
function merits({ place, title, text, isProse }, words) {
  // "Accuracy (ACC)" goes by either part, or by both.
  const names = place.names.flatMap((name) => [name, ...name.split("(")]);
  const isNamed = names.some((name) => spaced(wordsOf(name)) === spaced(words));
  return [
    place.is_term && isNamed,
    place.is_term && holds(title, words),
    isNamed,
    holds(title, words),
    holds(text, words) && isProse,
    holds(text, words),
    isProse,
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
    if (best.has(hit.place)) continue;
    // Where only the title has the phrase, the opening says what it is about.
    const byTitle = holds(hit.title, hit.words) && !holds(hit.text, hit.words);
    best.set(hit.place, byTitle ? { ...hit, text: hit.place.prose[0] ?? "" } : hit);
  }
  return { exact, hits: [...best.values()] };
}
