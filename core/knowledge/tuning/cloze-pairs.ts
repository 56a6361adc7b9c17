// Documents come without queries, so each chunk lends one: a sentence is taken out, and must find the rest.
import { sha256HexSync } from "../../common/digest.ts";
import { splitSentences } from "../../guard/text/sentences.ts";
import type { SampledChunk } from "./sample.ts";

const HELD_OUT_ONE_IN = 5;
/** With fewer, chunks are held out one by one. */
const FEWEST_DOCUMENTS = 25;

export interface ClozePair {
  readonly query: string;
  readonly passage: string;
  readonly isHeldOut: boolean;
}

/** Every choice follows from a digest, so what one tuning held out, the next holds out too. */
export function clozePairs(sample: readonly SampledChunk[]): ClozePair[] {
  const byDocument = new Set(sample.map(({ doc_id }) => doc_id)).size >= FEWEST_DOCUMENTS;
  const distinct = new Map(sample.map(({ text, doc_id }) => [text, doc_id]));
  return [...distinct].flatMap(([text, docId]) => {
    const sentences = splitSentences(text);
    if (sentences.length < 2) return [];
    const { start, end } = sentences[drawFrom(text) % sentences.length]!;
    return {
      query: text.slice(start, end),
      passage: text.slice(0, start) + text.slice(end),
      isHeldOut: drawFrom(`held out ${byDocument ? docId : text}`) % HELD_OUT_ONE_IN === 0,
    };
  });
}

function drawFrom(text: string): number {
  return Number.parseInt(sha256HexSync(text).slice(0, 8), 16);
}
