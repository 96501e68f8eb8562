"""pytorch_model.bin as torch.save writes it is read exactly, and nothing in one is ever run."""

import json
import os
import shutil
import zipfile

import pytest
import torch
from parity.probe import Refused
from parity.test_checkpoints import assert_loads_as, tensors_of
from parity.tiny import tiny_model
from support import ROOT
from support.sweeps import plan, write_job

both_formats = pytest.mark.parametrize("zipped", [True, False], ids=["zip", "before 1.6"])


@pytest.fixture
def model(tmp_path):
    model = tiny_model("bert")
    model.config.save_pretrained(tmp_path)
    return model


def save(contents, folder, zipped=True, name="pytorch_model.bin", **options):
    torch.save(contents, folder / name, _use_new_zipfile_serialization=zipped, **options)
    return folder / name


def as_views(state):
    """Matrices are transposed in memory, as in checkpoints that came from TensorFlow, and vectors share a storage."""
    vectors = {name: value for name, value in state.items() if value.dim() == 1}
    parts = torch.cat(list(vectors.values())).split([len(value) for value in vectors.values()])
    views = {name: value.t().contiguous().t() for name, value in state.items()} | dict(zip(vectors, parts, strict=True))
    return views | {"bert.embeddings.position_ids": torch.arange(64).expand(5, -1), "unused": torch.zeros(0, 3)}


@both_formats
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("form", ["state_dict", "views", "parameters", "protocol 5"])
def test_every_number_is_read_exactly(probe, tmp_path, model, zipped, dtype, form):
    state = model.to(dtype).state_dict()
    contents = {"views": as_views(state), "parameters": dict(model.named_parameters())}.get(form, state)
    save(contents, tmp_path, zipped, pickle_protocol=5 if form == "protocol 5" else 2)
    assert_loads_as(probe, tmp_path, tensors_of(model))


def test_shards_are_read(probe, tmp_path, model):
    state = model.state_dict()
    shard_of = {name: f"part-{index % 2}.bin" for index, name in enumerate(state)}
    for shard in set(shard_of.values()):
        save({name: value for name, value in state.items() if shard_of[name] == shard}, tmp_path, name=shard)
    (tmp_path / "pytorch_model.bin.index.json").write_text(json.dumps({"weight_map": shard_of}))
    assert_loads_as(probe, tmp_path, tensors_of(model))


def test_the_run_has_the_id_that_safetensors_give_it(tmp_path, model):
    shutil.copy(ROOT / "configs/models/toy/vocab.txt", tmp_path)
    job = write_job(tmp_path, model=tmp_path, max_length=64)
    file = save(as_views(model.state_dict()), tmp_path)
    from_pickle = plan(job)["cells"]
    file.write_bytes(b"Safetensors come first, so this is not read.")
    model.save_pretrained(tmp_path)
    assert plan(job)["cells"] == from_pickle


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@both_formats
def test_nothing_is_run_and_more_than_tensors_is_refused(probe, tmp_path, model, zipped):
    state = model.state_dict()
    in_metadata = model.state_dict()
    in_metadata._metadata[""] = MakesAFolder(tmp_path / "made")
    for contents, cause in [
        (state | {"more": MakesAFolder(tmp_path / "made")}, "Python's posix.mkdir"),
        (in_metadata, "Python's posix.mkdir"),
        (model, "BertForSequenceClassification"),
        ({"model": state, "epoch": 3}, "'model' is no tensor"),
        (list(state.values()), "it is no dictionary"),
    ]:
        save(contents, tmp_path, zipped)
        with pytest.raises(Refused, match=f"more than a dictionary of tensors: .*{cause}.*state_dict"):
            probe.load(tmp_path)
    assert not (tmp_path / "made").exists()


@both_formats
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.9999])
def test_a_file_that_is_cut_short_is_refused(probe, tmp_path, model, zipped, share):
    file = save(model.state_dict(), tmp_path, zipped)
    os.truncate(file, int(share * file.stat().st_size))
    with pytest.raises(Refused, match="damaged"):
        probe.load(tmp_path)


def test_a_flipped_bit_in_a_zip_is_refused(probe, tmp_path, model):
    file = save(model.state_dict(), tmp_path)
    data = bytearray(file.read_bytes())
    data[data.index(model.bert.pooler.dense.weight.detach().numpy().tobytes())] ^= 1
    file.write_bytes(data)
    with pytest.raises(Refused, match="damaged"):
        probe.load(tmp_path)


def test_a_zip_that_was_compressed_afterwards_is_refused(probe, tmp_path, model):
    with (
        zipfile.ZipFile(save(model.state_dict(), tmp_path, name="plain.bin")) as plain,
        zipfile.ZipFile(tmp_path / "pytorch_model.bin", "w", zipfile.ZIP_DEFLATED) as compressed,
    ):
        for name in plain.namelist():
            compressed.writestr(name, plain.read(name))
    with pytest.raises(Refused, match="compressed"):
        probe.load(tmp_path)
