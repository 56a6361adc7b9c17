"""Times director-ai on the rows given as JSON on standard input: one thread, float32, the source as its one fact."""

import json
import sys
import time

import torch
from director_ai import CoherenceScorer, GroundTruthStore

torch.set_num_threads(1)


def review(row):
    store = GroundTruthStore()
    # Its store finds a fact by the words of its key, so the key repeats the prompt. A prompt that asks for
    # a summary would make it check against the prompt, and never read the source.
    prompt = row["prompt"] or "What does the source say?"
    store.add(prompt, row["source"])
    scorer = CoherenceScorer(
        use_nli=True,
        nli_model=sys.argv[1],
        nli_revision=sys.argv[2],
        nli_torch_dtype="float32",
        ground_truth_store=store,
        require_model_backed_nli=True,
    )
    started = time.process_time()
    _, score = scorer.review(prompt, row["response"])
    return {"ms": (time.process_time() - started) * 1000, "score": score.score}


review({"prompt": "", "source": "The model loads.", "response": "It loads."})
print(json.dumps([review(row) for row in json.load(sys.stdin)]))
