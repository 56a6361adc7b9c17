"""The usual Python stack on the same models: bm25s, sentence-transformers, rank fusion and a cross-encoder."""

import json
import sys
import time

import bm25s
import Stemmer
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

torch.set_num_threads(1)
task = json.load(sys.stdin)
chunks = task["chunks"]
embedder = SentenceTransformer(task["embedder"], device="cpu")
reranker = CrossEncoder(task["reranker"], device="cpu")
stemmer = Stemmer.Stemmer("english")
embedder.encode(["warm"])
reranker.predict([("warm", "up")])


def terms(texts):
    return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)


started = time.process_time()
vectors = embedder.encode(chunks, normalize_embeddings=True)
lexical = bm25s.BM25()
lexical.index(terms(chunks), show_progress=False)
ingested = time.process_time()

for query in task["queries"]:
    by_words = lexical.retrieve(terms([query]), k=100, show_progress=False).documents[0]
    by_vectors = (-vectors @ embedder.encode(query, normalize_embeddings=True)).argsort()[:100]
    fused = {}
    for ranking in (by_words, by_vectors):
        for rank, index in enumerate(ranking):
            fused[index] = fused.get(index, 0) + 1 / (60 + rank)
    reranker.predict([(query, chunks[index]) for index in sorted(fused, key=fused.get)[-task["reranked"] :]])

print(json.dumps({"ingest": (ingested - started) * 1000, "search": (time.process_time() - ingested) * 1000}))
