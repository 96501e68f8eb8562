"""The schema, as the jsonschema package reads it, against the program's own checks."""

import json

import pytest
import yaml
from jsonschema import Draft7Validator
from support import ROOT
from support.sweeps import sweepmap

BASE = "model: toy, train: toy_dev"

GOOD = [
    "run: {BASE, optimizer: {lr: 2e-5, warmup: 10%, clip: none}, optimizer.eps: 1.0e-6}",
    "run: {BASE, eval: toy_challenge, dev: [toy_dev], aux: null, shuffle: no, device: CPU, remove.count: 1e1}",
    "run: {BASE, batch_size: {default: 8, toy: 4}, micro_batch.toy: 2, optimizer.warmup: 20}",
    "run: {BASE, aux: toy_aux_nli, multitask: {weights.toy_aux_nli: 0.5, heads: {toy_aux_nli: toy_dev}}}",
    "run: {BASE}\nsweep: {seed: 3, remove.fraction: [0, 1.6%], eval: [toy_challenge, [toy_dev, toy_challenge]]}",
    "run: {BASE}\nsweep: {size: {a: &a {epochs: 1}, b: {<<: *a, seed: 2}, c: }, optimizer: [{lr: 1}, {lr: 2}]}",
    "run: {BASE}\nsweep: {batch_size.toy: [4, 8], dropout: {high: {dropout: 0.5}}}",
    "run: {BASE}\ndatasets: {a: a.csv, b: {path: [b.csv], labels: {0: x}, text_b: null, quoting: none, task: NLI}}",
    "run: {BASE}\nreport: {table: t, metric: loss, epoch: [1, 2], bins: {length: [10, 20]}, select: {metric: f1}}",
    "run: {BASE}\nreport: [{defaults: {std: sample}}, {bars: b, x: dataset}, {correlation: c, control: 0}]",
]
BAD = [
    "run: {BASE}\nepochs: 3",
    "run: {BASE, epoch: 3}",
    "run: {BASE, epochs: 2.5}",
    "run: {BASE, epochs: -1}",
    "run: {BASE, epochs: }",
    "run: {BASE, seed: [1, 2]}",
    "run: {BASE, shuffle: maybe}",
    "run: {BASE, device: gpu}",
    "run: {BASE, dropout: 1}",
    "run: {BASE, optimizer: adam}",
    "run: {BASE, optimizer: {rate: 1}}",
    "run: {BASE, optimizer.lr: fast}",
    "run: {BASE, optimizer.lr: -2e-5}",
    "run: {BASE, optimizer.eps: 0}",
    "run: {BASE, optimizer.warmup: 1.5}",
    "run: {BASE, remove.fraction: 6.4}",
    "run: {BASE, remove: {fraction: 0.1, count: 3}}",
    "run: {BASE, batch_size: {default: 0}}",
    "run: {BASE, multitask.weights.toy_dev: heavy}",
    "run: {BASE, eval: [toy_dev, toy_dev]}",
    "run: {BASE}\nsweep: {seed: []}",
    "run: {BASE}\nsweep: {seed: [1, 1]}",
    "run: {BASE}\nsweep: {seeds: [1, 2]}",
    "run: {BASE}\nsweep: {dataset: {a: {}}}",
    "run: {BASE}\nsweep: {remove: {by: [overlap]}}",
    "run: {BASE}\nsweep: {batch_size: {default: 8}}",
    "run: {BASE}\nsweep: {size: {a: {epochs: many}}}",
    "run: {BASE}\ndatasets: {a: {path: a.tsv, lable: x}}",
    "run: {BASE}\ndatasets: {a: {path: a.tsv, format: xlsx}}",
    "run: {BASE}\nreport: [{tabel: t}]",
    "run: {BASE}\nreport: [{table: t, x: epoch}]",
    "run: {BASE}\nreport: [{table: t, metric: auc}]",
    "run: {BASE}\nreport: [{bars: b}]",
    "run: {BASE}\nreport: [{map: m, ambiguous: 0.6}]",
    "run: {BASE}\nreport: [{table: t, published: [{dataset: toy_dev}]}]",
]


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(sweepmap("schema").stdout)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def as_json(text):
    return json.loads(json.dumps(yaml.safe_load(text)))


@pytest.mark.parametrize("job", sorted(ROOT.glob("jobs/**/*.yaml")), ids=lambda path: path.stem)
def test_every_bundled_job_is_valid(validator, job):
    validator.validate(as_json(job.read_text()))


def test_every_bundled_dataset_is_valid(validator):
    for file in ROOT.glob("configs/datasets/*.yaml"):
        family = as_json(file.read_text())
        sets = family.pop("sets")
        validator.validate({"datasets": sets | {"common": family}})


@pytest.mark.parametrize("text", GOOD + BAD)
def test_the_schema_and_the_checks_agree(validator, tmp_path, text):
    job = tmp_path / "job.yaml"
    job.write_text(text.replace("BASE", BASE))
    assert validator.is_valid(as_json(job.read_text())) == (text in GOOD)
    errors = sweepmap("plan", job, status=0 if text in GOOD else 2).stderr
    assert text in GOOD or "job.yaml:" in errors


def test_every_setting_is_described(validator):
    settings = [value for key, value in validator.schema["definitions"].items() if key.startswith("setting.")]
    assert settings and all(setting["description"] for setting in settings)


@pytest.mark.parametrize(
    ("key", "default", "ending"),
    [
        ("optimizer.lr", 5e-5, "rate. Default: 5e-5."),
        ("optimizer.schedule", "linear", "Default: linear."),
        ("device", "auto", "Default: auto. Not in the run's id."),
        ("dropout", None, "alike. Default: the model's."),
    ],
)
def test_a_setting_gives_its_default(validator, key, default, ending):
    setting = validator.schema["definitions"][f"setting.{key}"]
    assert setting.get("default") == default
    assert setting["description"].endswith(ending)
