import { TercetError } from "../../common/errors.ts";
import type { ModelInfo } from "../../models/pair-classifier.ts";

/** Where a model's logits put support and contradiction. Every other logit counts as neutral. */
export interface LabelOrder {
  readonly entailment: number;
  readonly contradiction: number | null;
}

const ENTAILMENT = /^(entail(ment|ed|s)?|support(ed|s)?|consistent|factual|faithful)$/;
const CONTRADICTION = /^(contradict(ion|ed|s|ory)?|refute[ds])$/;

/** Reads the order from the names in the model's config; undefined where none of them means support. */
export function namedLabels({ labels }: ModelInfo): LabelOrder | undefined {
  const entailment = labels.findIndex((label) => ENTAILMENT.test(label));
  const contradiction = labels.findIndex((label) => CONTRADICTION.test(label));
  if (entailment < 0 || labels.length < 2) return undefined;
  return { entailment, contradiction: contradiction < 0 ? null : contradiction };
}

/** Two-class fact checkers often leave their labels unnamed; by their convention, 1 is supported. */
export function twoClassLabels(info: ModelInfo): LabelOrder | undefined {
  if (info.labels.length !== 2) return undefined;
  return namedLabels(info) ?? { entailment: 1, contradiction: null };
}

export function unknownLabels(info: ModelInfo, backend: string, remedy: string): TercetError {
  return new TercetError(
    "unknown_labels",
    `The ${backend} backend cannot read the labels of ${info.name} (${info.labels.join(", ")}). ${remedy}`,
  );
}
