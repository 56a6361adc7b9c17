"""The Python side of the speed benchmark: training samples a second of CPU time, on one thread.

usage: peers.py NETWORK FOLDER
FOLDER holds the binned samples that Tercet trained on. They are made dense before the clock starts.
"""

import json
import math
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

BATCH = 32
HIDDEN = 128


def spikingjelly(inputs, classes):
    """Multi-step mode, its fastest on a CPU."""
    from spikingjelly.activation_based import functional, neuron, surrogate

    def lif():
        return neuron.LIFNode(
            tau=10.0,
            decay_input=False,
            v_reset=None,
            detach_reset=True,
            surrogate_function=surrogate.ATan(),
            step_mode="m",
        )

    net = nn.Sequential(nn.Linear(inputs, HIDDEN), lif(), nn.Linear(HIDDEN, classes), lif())

    def logits(x):
        functional.reset_net(net)
        return net(x).sum(0)

    return net, logits


def snntorch(inputs, classes):
    """Each layer's product is taken for all steps at once, which is faster than the tutorials' loop."""
    import snntorch as snn

    net = nn.ModuleList([nn.Linear(inputs, HIDDEN), nn.Linear(HIDDEN, classes)])
    neurons = [snn.Leaky(beta=0.9, spike_grad=snn.surrogate.atan()) for _ in net]

    def logits(x):
        for linear, leaky in zip(net, neurons):
            potential, spikes = leaky.reset_mem(), []
            for current in linear(x):
                fired, potential = leaky(current, potential)
                spikes.append(fired)
            x = torch.stack(spikes)
        return x.sum(0)

    return net, logits


class Spike(torch.autograd.Function):
    @staticmethod
    def forward(ctx, excess):
        ctx.save_for_backward(excess)
        return (excess > 0).float()

    @staticmethod
    def backward(ctx, gradient):
        return gradient * torch.exp(-5 * ctx.saved_tensors[0].abs())


class Adaptive(nn.Module):
    """One recurrent SE-adLIF layer and a leaky readout."""

    def __init__(self, inputs, classes):
        super().__init__()
        self.synapses = nn.Linear(inputs, HIDDEN)
        self.recurrent = nn.Parameter(nn.init.orthogonal_(torch.empty(HIDDEN, HIDDEN)))
        self.traits = nn.Parameter(torch.rand(4, HIDDEN))
        self.readout = nn.Linear(HIDDEN, classes)

    def forward(self, x):
        a, b, tau_u, tau_w = self.traits.clamp(0, 1)
        alpha, beta = torch.exp(-1 / (5 + 20 * tau_u)), torch.exp(-1 / (60 + 240 * tau_w))
        intake, by_u, by_z = 1 - alpha, (1 - beta) * 120 * a, (1 - beta) * 240 * b
        u = w = z = x.new_zeros(x.shape[1], HIDDEN)
        spikes = []
        for current in self.synapses(x):
            p = alpha * u + intake * (torch.addmm(current, z, self.recurrent) - w)
            z = Spike.apply(p - 1)
            u = p * (1 - z.detach())
            w = beta * w + by_u * u + by_z * z
            spikes.append(z)
        kept = nn.functional.dropout(torch.ones_like(z), 0.15)
        level, levels = 0, []
        decay = math.exp(-1 / 15)
        for current in self.readout(torch.stack(spikes) * kept) * (1 - decay):
            level = decay * level + current
            levels.append(level)
        return torch.stack(levels).softmax(-1).sum(0)


def pytorch(inputs, classes):
    net = Adaptive(inputs, classes)
    return net, net


def step(net, logits, optimiser, x, labels):
    loss = nn.functional.cross_entropy(logits(x), labels)
    optimiser.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(net.parameters(), 1.0)
    optimiser.step()


def read_batches(folder):
    shape = json.loads((folder / "shape.json").read_text())
    labels = torch.tensor(shape["labels"])
    sample, time_step, channel = np.fromfile(folder / "spikes.u32", np.uint32).reshape(-1, 3).T
    batches = []
    for first in range(0, len(labels), BATCH):
        dense = np.zeros((shape["steps"], BATCH, shape["channels"] // shape["pool"]), np.float32)
        chosen = (sample >= first) & (sample < first + BATCH)
        np.add.at(dense, (time_step[chosen], sample[chosen] - first, channel[chosen] // shape["pool"]), 1)
        batches.append((torch.from_numpy(dense), labels[first : first + BATCH]))
    return shape, batches


def main(name, folder):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    shape, batches = read_batches(Path(folder))
    build = {"SpikingJelly": spikingjelly, "snnTorch": snntorch, "PyTorch": pytorch}[name]
    net, logits = build(batches[0][0].shape[2], shape["classes"])
    optimiser = torch.optim.Adam(net.parameters(), shape["learning_rate"])
    rates = []
    for _ in range(shape["epochs"]):
        started = time.process_time()
        for x, labels in batches:
            step(net, logits, optimiser, x, labels)
        rates.append(len(shape["labels"]) / (time.process_time() - started))
    print(json.dumps(rates))


if __name__ == "__main__":
    main(*sys.argv[1:])
