"""The PyTorch side of the GPU benchmark: training samples a second by the wall clock, for each epoch.

usage: webgpu-peer.py FOLDER
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch

from spikes import peers


def read_batches(folder, work):
    """Dense tensors of (steps, samples, inputs) and their labels, already on the device."""
    steps, pool, size = work["steps"], work["pool"], work["batch_size"]
    counts = np.diff(np.fromfile(folder / "offsets.u32", np.uint32).reshape(-1, steps + 1)).ravel()
    rows = np.repeat(np.arange(len(counts)), counts)
    dense = np.zeros((len(counts), work["channels"] // pool), np.uint8)
    np.add.at(dense, (rows, np.fromfile(folder / "channels.u16", np.uint16) // pool), 1)
    samples = torch.from_numpy(dense).view(-1, steps, dense.shape[1]).to(work["device"])
    labels = torch.tensor(work["labels"], device=work["device"])
    return [(x.transpose(0, 1).contiguous().float(), y) for x, y in zip(samples.split(size), labels.split(size))]


def main(folder):
    work = json.loads((folder / "work.json").read_text())
    torch.manual_seed(0)
    batches = read_batches(folder, work)
    net, logits = getattr(peers, work["peer"])(batches[0][0].shape[2], work["classes"])
    optimiser = torch.optim.Adam(net.to(work["device"]).parameters(), 1e-3)
    rates = []
    for _ in range(work["epochs"]):
        started = time.perf_counter()
        for x, labels in batches:
            peers.step(net, logits, optimiser, x, labels)
        next(net.parameters()).sum().item()  # Waits for the device.
        rates.append(len(work["labels"]) / (time.perf_counter() - started))
    print(json.dumps(rates))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
