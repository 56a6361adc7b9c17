"""The Python side of files-to-model.ts: tonic with its disk cache feeds snnTorch for five epochs.

usage: files_to_model.py ROOT SCRATCH
"""

import json
import sys
from pathlib import Path

import numpy as np
import tonic
import torch
from peers import BATCH, snntorch, step

EPOCHS, STEPS, DT_US = 5, 100, 3000
NMNIST = tonic.datasets.NMNIST


class Recordings(torch.utils.data.Dataset):
    """tonic's own N-MNIST class insists on the publisher's whole archive, so this lists the files."""

    def __init__(self, root):
        self.paths = sorted(root.glob("Train/*/*.bin"))
        self.to_frames = tonic.transforms.ToFrame(
            NMNIST.sensor_size, time_window=DT_US, start_time=0, end_time=DT_US * STEPS
        )

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.to_frames(tonic.io.read_mnist_file(str(path), NMNIST.dtype)), int(path.parent.name)


def spikes_of(frames):
    return (frames.flatten(2).transpose(0, 1) > 0).float()


def main(root, scratch):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    cached = tonic.DiskCachedDataset(Recordings(root), cache_path=str(scratch / "cache"))
    train, validation = torch.utils.data.random_split(cached, [0.9, 0.1])
    net, logits = snntorch(int(np.prod(NMNIST.sensor_size)), 10)
    optimiser = torch.optim.Adam(net.parameters(), 0.002)
    for _ in range(EPOCHS):
        for frames, labels in torch.utils.data.DataLoader(train, BATCH, shuffle=True):
            step(net, logits, optimiser, spikes_of(frames), labels)
        with torch.no_grad():
            batches = torch.utils.data.DataLoader(validation, BATCH)
            right = sum(int((logits(spikes_of(x)).argmax(1) == labels).sum()) for x, labels in batches)
        torch.save([net.state_dict(), optimiser.state_dict()], scratch / "checkpoint.pt")
    print(json.dumps({"val_accuracy": right / len(validation)}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
