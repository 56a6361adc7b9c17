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

const WORD = /[\p{L}\p{M}]+(?:['’]\p{L}{1,2}(?!\p{L}))?|\d+(?:[.,]\d+)*/gu;

const LONGEST_STEMMED = 40;
/** About 2.5 MB, which a Workers isolate can spare. */
const MOST_FORMS_KEPT = 12_000;

const BASE_FORMS = new Map(IRREGULAR_VERBS.flatMap(([base, ...forms]) => forms.map((form) => [form, base!])));
const knownForms = new Map<string, WordForm>();

/** The words and numerals of a text, in order. */
export function splitWords(text: string): Word[] {
  const words: Word[] = [];
  for (const match of text.matchAll(WORD)) {
    const { plain, term, isContent, isNegation } = formOf(match[0]);
    words.push({ text: match[0], start: match.index, plain, term, isContent, isNegation });
  }
  return words;
}

/** The stems of a text's content words, in order, with repeats. */
export function contentTerms(text: string): string[] {
  const terms: string[] = [];
  for (const word of text.match(WORD) ?? []) {
    const form = formOf(word);
    if (form.isContent) terms.push(form.term);
  }
  return terms;
}

/** What one match of `WORD` is compared by. */
export function formOf(word: string): WordForm {
  let form = knownForms.get(word);
  if (form) return form;
  form = analyse(word);
  if (knownForms.size >= MOST_FORMS_KEPT) knownForms.clear();
  // A copy, since a slice would keep the whole text that it came from alive.
  if (word.length <= LONGEST_STEMMED) knownForms.set([...word].join(""), form);
  return form;
}

function analyse(word: string): WordForm {
  const folded = [...word.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "")].join("");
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
