"""tonic's side of loading.ts: decodes and bins every recording of a root. Imports and counting are not timed."""
import json
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import tonic

root, dt_us, steps = Path(sys.argv[1]), 1000 * int(sys.argv[2]), int(sys.argv[3])


def recordings():
    for path in root.rglob("*.bin"):
        yield tonic.datasets.NMNIST.sensor_size, tonic.io.read_mnist_file(str(path), tonic.datasets.NMNIST.dtype)
    for path in root.glob("*.h5"):
        # Made without its constructor, which would download the publisher's files.
        dataset = object.__new__(tonic.datasets.SHD)
        dataset.location_on_system, dataset.data_filename = root, path.name
        dataset.transform = dataset.target_transform = None
        for row in range(len(h5py.File(path)["labels"])):
            yield dataset.sensor_size, dataset[row][0]


def now():
    return np.array([time.process_time(), time.perf_counter()])


spikes, spent, started = 0, np.zeros(2), now()
for sensor, events in recordings():
    frames = tonic.transforms.ToFrame(sensor, time_window=dt_us, start_time=0, end_time=dt_us * steps)(events)
    spent += now() - started
    spikes += int(np.count_nonzero(frames))
    started = now()
print(json.dumps({"spikes": spikes, "cpu": spent[0], "wall": spent[1]}))
