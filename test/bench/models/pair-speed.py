"""Reads pairs as JSON, one a line, and answers each with the CPU milliseconds that PyTorch took."""

import json
import sys
import time

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

torch.set_num_threads(1)
name, revision = sys.argv[1:]
model = AutoModelForSequenceClassification.from_pretrained(name, revision=revision, dtype=torch.float32).eval()
tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)

with torch.inference_mode():
    for line in sys.stdin:
        pair = json.loads(line)
        start = time.process_time()
        model(**tokenizer(pair["first"], pair["second"], return_tensors="pt"))
        print(1000 * (time.process_time() - start), flush=True)
