import { searchTerms } from "../../../../core/knowledge/search/search-terms.ts";

/** A text in pieces, of which every second is a word that the search takes for one of the query's. */
export function markWords(text: string, query: string): string[] {
  const wanted = new Set(searchTerms(query));
  const pieces: string[] = [];
  let end = 0;
  for (const { segment, index, isWordLike } of new Intl.Segmenter("en", { granularity: "word" }).segment(
    text,
  )) {
    if (!isWordLike || !searchTerms(segment).some((term) => wanted.has(term))) continue;
    pieces.push(text.slice(end, index), segment);
    end = index + segment.length;
  }
  return [...pieces, text.slice(end)];
}
