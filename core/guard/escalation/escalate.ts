// A small model is right about most claims, and knows which: those whose divergence is near 0 or 1.
// The others get a worker's opinion in place of its own, and the answer is pooled again.
import type { ClaimsRequest, ClaimsResult } from "../../../schemas/guard/escalation.ts";
import type { Escalation } from "../../../schemas/guard/review.ts";
import { TercetError } from "../../common/errors.ts";
import type { Assessment, Checker, CheckRequest, Tier } from "../checking/checker.ts";
import type { ReviewContext } from "../reviewer.ts";
import { type Band, UNSURE, unsureClaims } from "./unsure-claims.ts";

const STRENGTH: readonly Tier[] = ["lite", "edge", "full"];

export interface CallersRequest extends CheckRequest {
  /** Without one, nothing is escalated. */
  readonly caller?: Omit<ReviewContext, "signal"> | undefined;
}

export interface EscalatedAssessment extends Assessment {
  readonly escalation?: Escalation;
  /** False where the worker's probabilities were fitted for another model. */
  readonly calibrated?: boolean;
}

/** Has a worker check claims. Any `TercetError` leaves the edge to answer alone. */
export type AskWorker = (request: ClaimsRequest, context: ReviewContext) => Promise<ClaimsResult>;

export function escalating(checker: Checker, ask: AskWorker, band: Band = UNSURE): Checker {
  async function escalate(
    request: CallersRequest,
    own: Assessment,
    signal: AbortSignal | undefined,
  ): Promise<EscalatedAssessment> {
    if (!request.caller) return own;
    const unsure = unsureClaims(own.claims, band);
    if (unsure.length === 0) return { ...own, escalation: { status: "settled", claims: [] } };
    try {
      const opinion = await ask(excerptOf(request, own, unsure), { ...request.caller, signal });
      refuseUnfit(opinion, checker.tier, unsure.length);
      return merge(own, unsure, opinion, checker);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof TercetError)) throw error;
      return { ...own, escalation: { status: "failed", claims: unsure, reason: error.code } };
    }
  }
  return {
    ...checker,
    async check(requests, signal) {
      const assessments: Assessment[] = [];
      // One at a time: a worker scores them in turn anyway, and the last would spend its time limit waiting.
      for (const [at, own] of (await checker.check(requests, signal)).entries())
        assessments.push(await escalate(requests[at]!, own, signal));
      return assessments;
    },
  };
}

function excerptOf(request: CheckRequest, { claims }: Assessment, unsure: readonly number[]): ClaimsRequest {
  return {
    claims: unsure.map((at) => ({ statement: claims[at]!.statement, sums_up: claims[at]!.sumsUp })),
    source: [...request.sources],
    prompt: request.prompt,
  };
}

function refuseUnfit({ tier, claims }: ClaimsResult, own: Tier, asked: number): void {
  if (STRENGTH.indexOf(tier) < STRENGTH.indexOf(own))
    throw new TercetError("weaker_worker", `The worker runs the ${tier} tier. Start it with --tier full.`);
  if (claims.length !== asked)
    throw new TercetError("not_a_tercet_server", "The worker did not judge each claim. Check its address.");
}

function merge(
  own: Assessment,
  unsure: number[],
  opinion: ClaimsResult,
  { pool }: Checker,
): EscalatedAssessment {
  const claims = [...own.claims];
  for (const [sent, at] of unsure.entries()) {
    const { divergence, contradiction, nli_divergence } = opinion.claims[sent]!;
    // The signals stay the edge's: its pooling was fitted on them, and two models' views beat one's.
    claims[at] = { ...claims[at]!, divergence, contradiction, nliDivergence: nli_divergence };
  }
  return {
    status: own.status,
    claims,
    ...pool(claims),
    tokens: own.tokens + opinion.token_count,
    calibrated: opinion.calibrated,
    escalation: { status: "escalated", claims: unsure, tier: opinion.tier, model: opinion.model },
  };
}
