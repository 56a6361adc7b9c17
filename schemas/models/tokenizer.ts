import * as v from "valibot";

const id = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 24));

const NormalizerSchema = v.variant("type", [
  v.object({ type: v.picklist(["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents"]) }),
  v.object({ type: v.literal("Strip"), strip_left: v.boolean(), strip_right: v.boolean() }),
  v.object({ type: v.literal("Precompiled"), precompiled_charsmap: v.nullish(v.string()) }),
  v.object({
    type: v.literal("Replace"),
    pattern: v.union([v.object({ String: v.string() }), v.object({ Regex: v.string() })]),
    content: v.string(),
  }),
  v.object({
    type: v.literal("BertNormalizer"),
    clean_text: v.boolean(),
    handle_chinese_chars: v.boolean(),
    strip_accents: v.nullish(v.boolean()),
    lowercase: v.boolean(),
  }),
]);
export type NormalizerSpec = v.InferOutput<typeof NormalizerSchema>;

const SplitterSchema = v.variant("type", [
  v.object({ type: v.picklist(["BertPreTokenizer", "WhitespaceSplit"]) }),
  v.object({
    type: v.literal("Metaspace"),
    replacement: v.pipe(v.string(), v.length(1)),
    add_prefix_space: v.optional(v.boolean(), true),
    prepend_scheme: v.optional(v.picklist(["always", "first", "never"]), "always"),
    split: v.optional(v.boolean(), true),
  }),
  v.object({
    type: v.literal("ByteLevel"),
    add_prefix_space: v.boolean(),
    use_regex: v.optional(v.literal(true)),
  }),
]);
export type SplitterSpec = v.InferOutput<typeof SplitterSchema>;

/** A token that is matched whole: in the normalised text, or before normalising. */
const AddedTokenSchema = v.object({
  id,
  content: v.pipe(v.string(), v.nonEmpty()),
  special: v.boolean(),
  normalized: v.optional(v.boolean(), false),
});

const TemplateSchema = v.array(
  v.union([
    v.object({ SpecialToken: v.object({ id: v.string(), type_id: id }) }),
    v.object({ Sequence: v.object({ id: v.picklist(["A", "B"]), type_id: id }) }),
  ]),
);

// valibot's `record` drops the keys "constructor" and "prototype", which are ordinary words here.
const VocabularySchema = v.custom<Record<string, number>>(
  (input) =>
    typeof input === "object" && input !== null && Object.values(input).every((value) => v.is(id, value)),
  "must map each token to its id",
);

const PiecesSchema = v.variant("type", [
  v.object({
    type: v.literal("Unigram"),
    unk_id: id,
    vocab: v.array(v.tuple([v.string(), v.number()])),
    byte_fallback: v.optional(v.literal(false)),
  }),
  v.object({
    type: v.literal("WordPiece"),
    unk_token: v.string(),
    continuing_subword_prefix: v.string(),
    max_input_chars_per_word: v.pipe(id, v.maxValue(1000)),
    vocab: VocabularySchema,
  }),
  v.object({
    type: v.literal("BPE"),
    vocab: VocabularySchema,
    merges: v.array(v.union([v.string(), v.tuple([v.string(), v.string()])])),
    continuing_subword_prefix: v.nullish(v.literal("")),
    end_of_word_suffix: v.nullish(v.literal("")),
    byte_fallback: v.optional(v.literal(false)),
    ignore_merges: v.optional(v.literal(false)),
  }),
]);

/** Files from before 2021 leave the type of their model to be inferred. */
function withType(model: Record<string, unknown>): Record<string, unknown> {
  return { type: "merges" in model ? "BPE" : "unk_id" in model ? "Unigram" : "WordPiece", ...model };
}

/** The Hugging Face `tokenizer.json` of a BERT, RoBERTa or DeBERTa model. */
export const TokenizerFileSchema = v.object({
  added_tokens: v.optional(v.array(AddedTokenSchema), []),
  normalizer: v.nullish(
    v.variant("type", [
      NormalizerSchema,
      v.object({ type: v.literal("Sequence"), normalizers: v.array(NormalizerSchema) }),
    ]),
  ),
  pre_tokenizer: v.variant("type", [
    SplitterSchema,
    v.object({ type: v.literal("Sequence"), pretokenizers: v.array(SplitterSchema) }),
  ]),
  post_processor: v.variant("type", [
    v.object({
      type: v.literal("TemplateProcessing"),
      single: TemplateSchema,
      pair: TemplateSchema,
      special_tokens: v.record(v.string(), v.object({ ids: v.array(id) })),
    }),
    v.object({
      type: v.picklist(["BertProcessing", "RobertaProcessing"]),
      cls: v.tuple([v.string(), id]),
      sep: v.tuple([v.string(), id]),
    }),
  ]),
  model: v.pipe(v.looseObject({}), v.transform(withType), PiecesSchema),
});
export type TokenizerFile = v.InferOutput<typeof TokenizerFileSchema>;

/** A model's input, part by part: fixed ids, or the first or second text, each with its token type. */
const FrameSchema = v.array(v.object({ part: v.union([v.array(id), v.picklist(["A", "B"])]), type_id: id }));
export type Frame = v.InferOutput<typeof FrameSchema>;

/** The JSON at the head of a compiled tokenizer. Its arrays follow it, in the order listed. */
export const CompiledTokenizerSchema = v.object({
  schema: v.literal("tercet.tokenizer.v1"),
  normalizers: v.array(NormalizerSchema),
  splitters: v.array(SplitterSchema),
  added_tokens: v.array(AddedTokenSchema),
  pieces: v.variant("type", [
    v.object({ type: v.literal("Unigram"), unknown_id: id, unknown_score: v.number() }),
    v.object({ type: v.literal("WordPiece"), unknown_id: id, prefix: v.string(), longest_word: id }),
    v.object({ type: v.literal("BPE") }),
  ]),
  single: FrameSchema,
  pair: FrameSchema,
  arrays: v.array(v.tuple([v.string(), v.number()])),
});
export type CompiledTokenizer = v.InferOutput<typeof CompiledTokenizerSchema>;
