"""The engine, through engine_probe, with the methods of reference.Reference."""

import dataclasses
import itertools
import json
import struct
import subprocess

import numpy as np
import torch
from parity.reference import Adam


class Refused(Exception):
    """The loader's InputError."""


def packed(batch):
    return {
        "input_ids": [token for row in batch.input_ids for token in row],
        "token_type_ids": [token for row in batch.token_type_ids for token in row],
        "offsets": [0, *itertools.accumulate(map(len, batch.input_ids))],
    }


def training_batch(batch, weight=1.0, step=0):
    place = {"step": step, "first_row": 0}
    scale = weight / len(batch.labels)
    return {"tokens": packed(batch), "labels": batch.labels, "head": batch.head, "loss_scale": scale, **place}


class Probe:
    def __init__(self):
        self.process = subprocess.Popen(["engine_probe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self):
        self.process.communicate()

    def call(self, task, **arguments):
        self.process.stdin.write(json.dumps({"task": task, **arguments}).encode() + b"\n")
        self.process.stdin.flush()
        reply = self.process.stdout.read(8)
        assert reply, f"engine_probe ended with status {self.process.wait()} during '{task}'"
        (count,) = struct.unpack("q", reply)
        if count < 0:
            raise Refused(self.process.stdout.read(-count).decode())
        return torch.from_numpy(np.frombuffer(self.process.stdout.read(4 * count), np.float32).copy())

    def load(self, folder, adam=None, heads=(3,), path="packed", precision="fp32", lora=None):
        settings = dataclasses.asdict(adam or Adam())
        self.call(
            "load", folder=str(folder), adam=settings, heads=heads, path=path, precision=precision, lora=lora or {}
        )
        return self

    def read(self, names, role="value"):
        return {name: self.call("read", name=name, role=role) for name in names}

    def write(self, tensors):
        for name, tensor in tensors.items():
            self.call("write", name=name, values=tensor.flatten().tolist())

    def hidden_states(self, batch):
        tokens = packed(batch)
        return self.call("hidden_states", tokens=tokens).view(tokens["offsets"][-1], -1)

    def predict(self, batch):
        return self.call("predict", tokens=packed(batch), head=batch.head).view(len(batch.input_ids), -1)

    def accumulate(self, batch, weight=1.0, **place):
        return self.call("accumulate", batch=training_batch(batch, weight, **place)).view(len(batch.labels), -1)

    def step(self, lr):
        return self.call("step", lr=lr).item()
