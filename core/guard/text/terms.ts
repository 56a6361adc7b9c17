import { stemmer } from "stemmer";
import { IRREGULAR_VERBS, NEGATIONS, STOP_WORDS } from "./lexicon.ts";

export interface Word {
  /** As written. */
  readonly text: string;
  readonly start: number;
  /** Lower case, without accents or a possessive ending. */
  readonly plain: string;
  /** The stem that other forms of the word share. */
  readonly term: string;
  /** False for a stop word. */
  readonly isContent: boolean;
  readonly isNegation: boolean;
}

export type WordForm = Omit<Word, "text" | "start">;
type KnownForm = Omit<Word, "start">;

const WORD = /[\p{L}\p{M}]+(?:['’]\p{L}{1,2}(?!\p{L}))?|\d+(?:[.,]\d+)*/uy;
const APOSTROPHE = 0x27;
const ZERO = 0x30;
const FIRST_NON_ASCII = 0x80;

const LONGEST_STEMMED = 40;
/** About 2.5 MB, which a Workers isolate can spare. */
const MOST_FORMS_KEPT = 12_000;

const BASE_FORMS = new Map(IRREGULAR_VERBS.flatMap(([base, ...forms]) => forms.map((form) => [form, base!])));
/** By the hash of their letters, so that a word is looked up without being cut out of its text. */
const knownForms = new Map<number, KnownForm>();

/** The words and numerals of a text, in order. */
export function splitWords(text: string): Word[] {
  const words: Word[] = [];
  eachWord(text, (form, start) => {
    const { plain, term, isContent, isNegation } = form;
    words.push({ text: form.text, start, plain, term, isContent, isNegation });
  });
  return words;
}

/** The stems of a text's content words, in order, with repeats. */
export function contentTerms(text: string): string[] {
  const terms: string[] = [];
  eachWord(text, ({ isContent, term }) => {
    if (isContent) terms.push(term);
  });
  return terms;
}

/** What one match of `WORD` is compared by. */
export function formOf(word: string): WordForm {
  return formAt(word, 0, word.length);
}

/** Finds each match of `WORD`. Most are plain ASCII letters, which a loop finds at a fraction of its cost. */
function eachWord(text: string, take: (form: KnownForm, start: number) => void): void {
  for (let start = 0; start < text.length; ) {
    let end = start;
    while (end < text.length && isAsciiLetter(text.charCodeAt(end))) end++;
    const next = end < text.length ? text.charCodeAt(end) : 0;
    if (next >= FIRST_NON_ASCII || (end > start ? next === APOSTROPHE : next >= ZERO && next <= ZERO + 9)) {
      WORD.lastIndex = start;
      end = WORD.test(text) ? WORD.lastIndex : start;
    }
    if (end > start) take(formAt(text, start, end), start);
    start = Math.max(end, start + 1);
  }
}

function isAsciiLetter(code: number): boolean {
  const lower = code | 0x20;
  return lower >= 0x61 && lower <= 0x7a;
}

function formAt(text: string, start: number, end: number): KnownForm {
  let hash = 0;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 131) + text.charCodeAt(at)) & 0x3fffffff;
  const known = knownForms.get(hash);
  if (known?.text.length === end - start && text.startsWith(known.text, start)) return known;
  const word = text.slice(start, end);
  const { plain, term, isContent, isNegation } = analyse(word);
  if (word.length > LONGEST_STEMMED) return { text: word, plain, term, isContent, isNegation };
  const form = { text: interned(word), plain: interned(plain), term: interned(term), isContent, isNegation };
  if (knownForms.size >= MOST_FORMS_KEPT) knownForms.clear();
  knownForms.set(hash, form);
  return form;
}

/** Engines keep one copy of a property's name. That compares by address, and unlike a slice keeps no text alive. */
function interned(word: string): string {
  return Object.keys({ [word]: true })[0]!;
}

function analyse(word: string): WordForm {
  const folded = word.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
  if (/n['’]t$/.test(folded)) return { plain: "not", term: "not", isContent: false, isNegation: true };
  const plain = folded.replace(/['’](?:s|d|ll|re|ve|m)$|,/g, "");
  const term =
    plain.length > LONGEST_STEMMED ? plain : stemmer(americanSpelling(BASE_FORMS.get(plain) ?? plain));
  return { plain, term, isContent: !STOP_WORDS.has(plain), isNegation: NEGATIONS.has(plain) };
}

function americanSpelling(word: string): string {
  return word
    .replace(/(?<=\p{L}{3})our(?=s?$|ed$|ite|able|hood)/u, "or")
    .replace(/(?<=\p{L}{3})is(?=e[sd]?$|ing$|ation)/u, "iz")
    .replace(/(?<=\p{L}{2}t)re(?=s?$)/u, "er");
}
