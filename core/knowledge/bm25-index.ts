import { contentTerms } from "../guard/text/terms.ts";

const K1 = 1.2;
const B = 0.75;

interface Indexed {
  readonly id: string;
  readonly length: number;
  readonly terms: readonly string[];
}

export interface Bm25Hit {
  readonly id: string;
  readonly score: number;
  /** The share of the query's distinct terms that the text holds. */
  readonly overlap: number;
}

/** An inverted index over stemmed terms, ranked by Okapi BM25. It keeps no text. */
export class Bm25Index {
  readonly #documents = new Map<string, Indexed>();
  /** For each term, how often each document holds it. */
  readonly #postings = new Map<string, Map<Indexed, number>>();
  #totalLength = 0;

  /** Indexes a text, in place of any with the same id. */
  set(id: string, text: string): void {
    this.delete(id);
    const terms = contentTerms(text);
    const document = { id, length: terms.length, terms: [...new Set(terms)] };
    for (const term of terms) {
      const posting = this.#postings.get(term) ?? new Map<Indexed, number>();
      this.#postings.set(term, posting.set(document, (posting.get(document) ?? 0) + 1));
    }
    this.#documents.set(id, document);
    this.#totalLength += document.length;
  }

  delete(id: string): void {
    const document = this.#documents.get(id);
    if (!document) return;
    for (const term of document.terms) {
      const posting = this.#postings.get(term)!;
      posting.delete(document);
      if (posting.size === 0) this.#postings.delete(term);
    }
    this.#documents.delete(id);
    this.#totalLength -= document.length;
  }

  /** The best texts that share a term with the query. */
  search(query: string, topK: number): Bm25Hit[] {
    const terms = new Set(contentTerms(query));
    const meanLength = this.#totalLength / this.#documents.size;
    const hits = new Map<Indexed, { id: string; score: number; overlap: number }>();
    for (const term of terms) {
      const posting = this.#postings.get(term);
      if (!posting) continue;
      const rarity = Math.log(1 + (this.#documents.size - posting.size + 0.5) / (posting.size + 0.5));
      for (const [document, count] of posting) {
        const hit = hits.get(document) ?? { id: document.id, score: 0, overlap: 0 };
        hit.score +=
          (rarity * count * (K1 + 1)) / (count + K1 * (1 - B + (B * document.length) / meanLength));
        hit.overlap += 1 / terms.size;
        hits.set(document, hit);
      }
    }
    return [...hits.values()].sort((a, b) => b.score - a.score).slice(0, topK);
  }
}
