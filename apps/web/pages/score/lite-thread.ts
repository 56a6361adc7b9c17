// The scorer's worker without the means to run a model, which a first load has no room for.
import { CoherenceScorer } from "../../../../core/guard/scoring/coherence-scorer.ts";
import { answerCalls } from "../../scorer/answer-calls.ts";

answerCalls((config) => new CoherenceScorer({ ...config, tier: "lite", cache_size: 0 }));
