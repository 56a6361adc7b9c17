import type { ReviewRequest, VerifyResult } from "../../../schemas/guard/review.ts";
import type { ReviewContext } from "../reviewer.ts";
import { CoherenceScorer, type ScorerOptions } from "./coherence-scorer.ts";
import type { GuardRuntime } from "./engine.ts";

/**
 * Gives each claim five signals (NLI, entities, numbers, negation, traceability) and a verdict:
 * `supported`, `contradicted`, `fabricated` or `unverifiable`.
 *
 * @example
 * const { claims } = await new VerifiedScorer().verify({ source, response });
 */
export class VerifiedScorer {
  readonly #scorer: CoherenceScorer;

  constructor(options: ScorerOptions = {}, runtime?: GuardRuntime) {
    this.#scorer = new CoherenceScorer(options, runtime);
  }

  verify(request: ReviewRequest, context?: ReviewContext): Promise<VerifyResult> {
    return this.#scorer.verify(request, context);
  }
}
