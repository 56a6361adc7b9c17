import { TercetError } from "../../common/errors.ts";
import { didYouMean } from "../../common/near-miss.ts";
import type { ModelInfo, PairClassifier } from "../../models/pair-classifier.ts";
import type { Nli, NliScores } from "../checking/nli.ts";
import { type LabelOrder, namedLabels, twoClassLabels, unknownLabels } from "./labels.ts";

/** How a family of models is asked whether a premise supports a hypothesis. */
export interface ScorerBackend {
  /** `joined` is one sequence with a single separator between the texts; `pair` is the tokenizer's own form. */
  readonly layout: "pair" | "joined";
  create(classifier: PairClassifier): Nli;
}

const NAME_THE_LABELS =
  'Name them entailment, neutral and contradiction under "id2label" in its config.json, or use the minicheck backend for a two-class fact checker.';

const backends = new Map<string, ScorerBackend>([
  ["deberta", classifierBackend("deberta", "pair", namedLabels, NAME_THE_LABELS)],
  ["onnx", classifierBackend("onnx", "pair", namedLabels, NAME_THE_LABELS)],
  [
    "minicheck",
    classifierBackend(
      "minicheck",
      "joined",
      twoClassLabels,
      "It needs two classes; use the deberta backend.",
    ),
  ],
]);

/**
 * Adds a backend that the `scorer_backend` setting can name.
 *
 * @example
 * registerBackend("mine", { layout: "pair", create: (classifier) => myNli(classifier) });
 */
export function registerBackend(name: string, backend: ScorerBackend): void {
  backends.set(name, backend);
}

export function backendNamed(name: string): ScorerBackend {
  const backend = backends.get(name);
  if (backend) return backend;
  const known = [...backends.keys()];
  throw new TercetError(
    "unknown_backend",
    `There is no scorer backend "${name}".${didYouMean(name, known)} Choose from ${known.join(", ")}.`,
  );
}

/** Natural-language inference on a loaded cross-encoder. */
export function createNli(classifier: PairClassifier, backend = "deberta"): Nli {
  return backendNamed(backend).create(classifier);
}

function classifierBackend(
  name: string,
  layout: ScorerBackend["layout"],
  readLabels: (info: ModelInfo) => LabelOrder | undefined,
  remedy: string,
): ScorerBackend {
  return {
    layout,
    create(classifier) {
      const order = readLabels(classifier.info);
      if (!order) throw unknownLabels(classifier.info, name, remedy);
      return {
        info: classifier.info,
        countTokens: (text) => classifier.tokenize(text).length,
        async infer(pairs, signal) {
          const tokens = pairs.map(
            ({ premise, hypothesis }) =>
              [classifier.tokenize(premise), classifier.tokenize(hypothesis)] as const,
          );
          const logits = await classifier.classify(tokens, signal);
          return tokens.map(([first, second], at) =>
            toScores(logits[at]!, order, first.length + second.length),
          );
        },
      };
    },
  };
}

function toScores(logits: Float32Array, order: LabelOrder, tokens: number): NliScores {
  const largest = Math.max(...logits);
  const weights = Array.from(logits, (logit) => Math.exp(logit - largest));
  const total = weights.reduce((sum, weight) => sum + weight);
  const entailment = weights[order.entailment]! / total;
  const contradiction = order.contradiction === null ? 0 : weights[order.contradiction]! / total;
  return { entailment, neutral: Math.max(0, 1 - entailment - contradiction), contradiction, tokens };
}
