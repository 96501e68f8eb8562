"""`sweepmap run`, from files to kept weights, against a PyTorch loop that knows the schedules only from the manual."""

import gzip
import itertools
import json
import math
import shutil

import numpy as np
import pytest
import torch
import transformers
from parity.reference import (
    TU2020_CODE,
    Adam,
    Batch,
    Reference,
    assert_same_changes,
    linear_rates,
    read_checkpoint,
)
from parity.tiny import tiny_model
from support import ROOT
from support.sweeps import logits_of, results, run, write_job

BATCH, EPOCHS, LR = 8, 3, 1e-3
# No count is a multiple of the batch or of another, so passes end in short batches and out of step.
SETS = {"target": ("toy_train", 43), "nli": ("toy_aux_nli", 29), "paraphrase": ("toy_aux_paraphrase", 53)}
NLI = ["contradiction", "entailment", "neutral"]
CLASSES = {"target": NLI, "nli": NLI, "paraphrase": ["0", "1"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The datasets, and a checkpoint whose classifier has the target's classes."""
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("whole_runs")
    for name, (source, rows) in SETS.items():
        with gzip.open(ROOT / f"configs/datasets/toy/{source}.tsv.gz", "rt") as file:
            (folder / f"{name}.tsv").write_text("".join(itertools.islice(file, rows + 1)))
    tiny_model("bert", id2label=dict(enumerate(NLI))).save_pretrained(folder / "model")
    shutil.copy(ROOT / "configs/models/toy/vocab.txt", folder / "model")
    return folder


def whole_set(folder, name, head):
    rows = [line.split("\t")[:3] for line in (folder / f"{name}.tsv").read_text().splitlines()[1:]]
    first, second, labels = map(list, zip(*rows, strict=True))
    tokens = transformers.AutoTokenizer.from_pretrained(folder / "model")(first, second)
    return Batch(tokens["input_ids"], tokens["token_type_ids"], list(map(CLASSES[name].index, labels)), head)


def evenly_spread(lists):
    places = [((i + 0.5) / len(batches), batch) for batches in lists for i, batch in enumerate(batches)]
    return [batch for _, batch in sorted(places, key=lambda place: place[0])]


def steps_of(schedule, target, others):
    """Of the whole run. Each step is a list of (batch, weight)."""
    if schedule == "proportional":
        return [[batch] for batch in evenly_spread([target, *others])] * EPOCHS
    if schedule == "paired":
        return [list(pair) for pair in zip(target * EPOCHS, itertools.cycle(evenly_spread(others)))]
    return [[batch] for turn in zip(target * EPOCHS, *map(itertools.cycle, others), strict=False) for batch in turn]


def kept_weights(out):
    folder = next(out.glob("runs/*/last_weights"))
    tensors = read_checkpoint(folder)
    if (folder / "aux_heads.json").exists():
        for head in json.loads((folder / "aux_heads.json").read_text()):
            tensors |= {f"heads.{head['head']}.{part}": torch.tensor(head[part]) for part in ["weight", "bias"]}
    return tensors


def train(folder, out, **settings):
    job = write_job(
        folder,
        **{"model": "./model", "train": "target.tsv", "dev": None, "epochs": EPOCHS, "batch_size": BATCH}
        | {"dropout": 0, "max_length": 64, "shuffle": False, "keep_weights": "last"}
        | settings,
    )
    run(job, out)
    return kept_weights(out)


def check(folder, tmp_path, adam, schedule="proportional", aux=(), weights=None, shared=False, frozen=(), **settings):
    weights = weights or {}
    multitask = {"schedule": schedule, "weights": weights, "heads": {"nli": "target"} if shared else {}}
    settings |= {"aux": [f"{name}.tsv" for name in aux], "multitask": multitask} if aux else {}
    found = train(folder, tmp_path / "out", **settings)
    # New heads are random. A rate too small to move anything shows how they began.
    start = train(folder, tmp_path / "start", **settings | {"optimizer": {"lr": 1e-30}})

    with results(tmp_path / "out") as file:
        names = ["target", *sorted(aux, key=lambda name: file[f"datasets/{name}"].attrs["sha256"])]
    owners = [name for name in names if not (shared and name == "nli")]
    reference = Reference(folder / "model", adam, [len(CLASSES[name]) for name in owners])
    reference.write({name: value for name, value in start.items() if name.startswith(("heads.1", "heads.2"))})
    for module in frozen:
        reference.model.base_model.get_submodule(module).requires_grad_(False)
    before = reference.values()
    sets = [whole_set(folder, name, owners.index(name) if name in owners else 0) for name in names]
    target, *others = (
        [(rows[i : i + BATCH], weights.get(name, 1)) for i in range(0, len(rows.labels), BATCH)]
        for name, rows in zip(names, sets, strict=True)
    )
    steps = steps_of(schedule, target, others)
    for step, rate in zip(steps, linear_rates(LR, len(steps), math.ceil(0.1 * len(steps))), strict=True):
        for batch, weight in step:
            reference.accumulate(batch, weight)
        reference.step(rate)

    assert found.keys() == before.keys()
    assert_same_changes(found, reference.values(), before)
    last = next(logits for key, logits in logits_of(tmp_path / "out").items() if key[1:] == (EPOCHS, "target"))
    np.testing.assert_allclose(last, reference.predict(sets[0]), atol=1e-4)


@pytest.mark.parametrize("schedule", ["proportional", "in_turn", "paired"])
def test_each_multitask_schedule(folder, tmp_path, schedule):
    check(folder, tmp_path, Adam(weight_decay=0.01), schedule, ["nli", "paraphrase"], {"paraphrase": 0.3})


def test_a_shared_head_and_micro_batches(folder, tmp_path):
    check(folder, tmp_path, Adam(weight_decay=0.01), "paired", ["nli", "paraphrase"], shared=True, micro_batch=3)


def test_the_optimiser_of_the_authors_code(folder, tmp_path):
    check(folder, tmp_path, TU2020_CODE, recipe="tu2020-code", optimizer={"lr": LR})


def test_a_classifier_in_another_order_is_kept_by_name(folder, tmp_path):
    order = ["neutral", "contradiction", "entailment"]
    model = tiny_model("bert", id2label=dict(enumerate(order)))
    model.save_pretrained(tmp_path / "model")
    shutil.copy(folder / "model/vocab.txt", tmp_path / "model")
    kept = train(folder, tmp_path / "out", model=tmp_path / "model", optimizer={"lr": 1e-30})
    assert torch.equal(kept["heads.0.weight"], model.classifier.weight[[order.index(name) for name in NLI]])


@pytest.mark.parametrize(
    ("freeze", "modules"),
    [
        ("embeddings", ["embeddings"]),
        (2, ["embeddings", "encoder.layer.0", "encoder.layer.1"]),
        ("encoder", ["embeddings", "encoder"]),
    ],
)
def test_frozen_parts_stay_and_the_rest_trains_as_in_pytorch(folder, tmp_path, freeze, modules):
    check(folder, tmp_path, Adam(weight_decay=0.01), frozen=modules, freeze=freeze)
