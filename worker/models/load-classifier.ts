import type { PairClassifier } from "../../core/models/pair-classifier.ts";
import { createClassifier, type PairLayout } from "../../core/models/runtime/create-classifier.ts";
import { type LoadOptions, loadModel } from "./load-model.ts";

export interface ClassifierOptions extends LoadOptions {
  /** Defaults to `pair`. */
  readonly layout?: PairLayout;
}

/**
 * Loads a cross-encoder on Node or Bun. The first load downloads it and builds its graph; later
 * ones need no network.
 *
 * @example
 * const nli = await loadClassifier({ model: "cross-encoder/nli-deberta-v3-xsmall" });
 * const [result] = await nli.classify([[nli.tokenize("It rained."), nli.tokenize("It was wet.")]]);
 */
export async function loadClassifier(options: ClassifierOptions): Promise<PairClassifier> {
  return createClassifier(await loadModel(options), options.layout);
}
