// A text's words, each in one form for all its spellings and endings.
"use strict";

// "preprocessing", "tradeoff" and "dataset" are two words, as in the book.
const WORD = /(?:pre|post|in)(?=process)|trade(?=off)|data(?=set)|[\p{L}\p{M}\p{N}]+/giu;
const FILLERS = new Set(["a", "an", "are", "do", "does", "how", "is", "of", "the", "what"]);

// Text and query both pass through these, so "exercize" does no harm. A full
// stemmer would go too far, and make one word of "equalized" and "equally".
const RULES = [
  [/\p{M}/gu, ""], // résumé
  [/(?<=..)our/, "or"], // favourable
  [/(?<=...[iy])s(?=e|ing|ation)/, "z"], // equalised, analyse
  [/(?<=..)tre(?=s?$)|tr(?=ed$)/, "ter"], // centre
  [/(?<=lic|def|off)ence/, "ense"],
  [/judgement/, "judgment"],
  [/reweight/, "reweigh"],
  [/(?<=..)ies$/, "y"],
  [/(?<=..[^sui])(?<!bia)s$/, ""],
  [/(?<=....)(?:ing|ed|ion|e)$/, ""],
  [/(?<=...)([a-z])\1$/, "$1"], // levelling, flagged
];

const forms = new Map();

function formOf(word) {
  if (!forms.has(word)) {
    const plain = word.toLowerCase().normalize("NFD");
    const form = RULES.reduce((text, rule) => text.replace(...rule), plain);
    forms.set(word, FILLERS.has(plain) ? "" : form);
  }
  return forms.get(word);
}

function wordsOf(text) {
  return (text.match(WORD) ?? []).map(formOf).filter(Boolean);
}
