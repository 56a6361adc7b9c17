import type { Frame } from "../../../schemas/model-tokenizer.ts";
import { bytePairEncoder } from "./byte-pairs.ts";
import { createNormalizer } from "./normalizers.ts";
import { createSplitter } from "./splitters.ts";
import { unpackTokenizer } from "./tokenizer-file.ts";
import { unigramEncoder } from "./unigram.ts";
import { wordPieceEncoder } from "./word-piece.ts";

/** Appends the ids of one word. */
export type WordEncoder = (word: string, ids: number[]) => void;

/** One input of a model, special tokens included. */
export interface ModelInput {
  readonly ids: readonly number[];
  readonly typeIds: readonly number[];
}

export interface Tokenizer {
  /** Token ids, without special tokens. A literal `[SEP]` in the text stays text. */
  encode(text: string): number[];
  /** Puts the model's special tokens around one encoded text or two. */
  frame(first: ArrayLike<number>, second?: ArrayLike<number>): ModelInput;
}

/** Opens the output of `compileTokenizer`, without copying its arrays. */
export function openTokenizer(compiled: Uint8Array): Tokenizer {
  const file = unpackTokenizer(compiled);
  const { header } = file;
  const normalizers = header.normalizers.map((spec) =>
    createNormalizer(spec, file.array("characterMap", Uint8Array)),
  );
  const splitters = header.splitters.map(createSplitter);
  const encodeWord = wordEncoderOf(file);
  const added = new Map(header.added_tokens);
  const addedPattern = added.size > 0 ? anyOf([...added.keys()]) : undefined;

  return {
    encode(text) {
      const ids: number[] = [];
      for (const part of addedPattern ? text.split(addedPattern) : [text]) {
        if (added.has(part)) {
          ids.push(added.get(part)!);
          continue;
        }
        const normal = normalizers.reduce((soFar, normalize) => normalize(soFar), part);
        const words = splitters.reduce((soFar, split) => soFar.flatMap(split), normal ? [normal] : []);
        for (const word of words) encodeWord(word, ids);
      }
      return ids;
    },
    frame: (first, second) => fill(second ? header.pair : header.single, first, second ?? []),
  };
}

function wordEncoderOf({ header: { pieces }, array }: ReturnType<typeof unpackTokenizer>): WordEncoder {
  const trie = {
    firstChild: array("firstChild", Uint32Array),
    unit: array("unit", Uint16Array),
    token: array("token", Int32Array),
  };
  switch (pieces.type) {
    case "Unigram":
      return unigramEncoder(trie, array("scores", Float64Array), pieces.unknown_id, pieces.unknown_score);
    case "WordPiece":
      return wordPieceEncoder(trie, pieces.unknown_id, pieces.prefix, pieces.longest_word);
    case "BPE":
      return bytePairEncoder(trie, {
        pair: array("pair", Float64Array),
        rank: array("rank", Int32Array),
        merged: array("merged", Int32Array),
      });
  }
}

/** A pattern that captures the longest of these texts. */
function anyOf(texts: readonly string[]): RegExp {
  const escaped = texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`(${escaped.join("|")})`);
}

function fill(frame: Frame, first: ArrayLike<number>, second: ArrayLike<number>): ModelInput {
  const ids: number[] = [];
  const typeIds: number[] = [];
  for (const { part, type_id } of frame) {
    const tokens = part === "A" ? first : part === "B" ? second : part;
    for (let i = 0; i < tokens.length; i++) {
      ids.push(tokens[i]!);
      typeIds.push(type_id);
    }
  }
  return { ids, typeIds };
}
