"""What config.json may change in a family, on rows longer than any window or bucket, against transformers."""

import json

import pytest
import torch
from parity.probe import Refused
from parity.reference import Batch, Reference, assert_same_tensors
from parity.tiny import random_batch, tiny_model

LLAMA_3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
BIASES = ["norm_bias", "attention_bias", "mlp_bias", "classifier_bias"]
VARIANTS = {
    "mpnet": ("mpnet", {}),
    "deberta-v3": ("deberta-v2", {"position_buckets": 256, "max_relative_positions": 512}),
    "deberta-v2": (
        "deberta-v2",
        {"conv_kernel_size": 3, "conv_act": "gelu", "position_buckets": 20, "max_relative_positions": -1},
    ),
    "deberta-with-positions": (
        "deberta-v2",
        {"position_biased_input": True, "type_vocab_size": 2, "norm_rel_ebd": "none", "conv_kernel_size": 5},
    ),
    "modernbert": ("modernbert", {"local_attention": 128, "global_attn_every_n_layers": 3}),
    "modernbert-with-biases": ("modernbert", {"classifier_pooling": "cls", **dict.fromkeys(BIASES, True)}),
    "modernbert-all-global": ("modernbert", {"global_attn_every_n_layers": 1, "global_rope_theta": 700.0}),
    "llama-3": ("llama", {"rope_scaling": LLAMA_3, "num_key_value_heads": 1}),
    "llama-with-biases": ("llama", {"attention_bias": True, "mlp_bias": True, "num_key_value_heads": 4, "head_dim": 6}),
    "qwen2": ("qwen2", {}),
    "qwen3": ("qwen3", {"attention_bias": True}),
}


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_path_matches_and_so_does_what_we_save(probe, tmp_path, variant):
    family, changes = VARIANTS[variant]
    tiny_model(family, num_hidden_layers=2, max_position_embeddings=600, **changes).save_pretrained(tmp_path)
    reference = Reference(tmp_path)
    rows = random_batch(family, 1, rows=2)
    length = 520 if variant == "deberta-v3" else 250
    batch = Batch(
        [*rows.input_ids, (rows.input_ids[0] * 200)[:length]], [*rows.token_type_ids, [0] * length], [*rows.labels, 0]
    )
    states, logits = reference.hidden_states(batch), reference.accumulate(batch)
    for path in ["packed", "bucketed", "padded"]:
        probe.load(tmp_path, path=path)
        torch.testing.assert_close(probe.hidden_states(batch), states, rtol=0, atol=1e-4)
        torch.testing.assert_close(probe.accumulate(batch), logits, rtol=0, atol=1e-5)
        assert_same_tensors(probe.read(reference.parameters, "gradient"), reference.gradients())
    probe.call("save", folder=str(tmp_path / "saved"), head=0, classes=["a", "b", "c"])
    assert torch.equal(Reference(tmp_path / "saved").hidden_states(batch), states)
    torch.testing.assert_close(probe.load(tmp_path / "saved").predict(batch), logits, rtol=0, atol=1e-5)


@pytest.mark.parametrize("path", ["packed", "bucketed", "padded"])
@pytest.mark.parametrize("padding", [2, None])
def test_a_decoder_classifies_its_last_token_that_is_not_padding(probe, tmp_path, path, padding):
    tiny_model("llama", pad_token_id=padding).save_pretrained(tmp_path)
    rows = [[7, 2, 9], [7, 8, 2, 2], [2, 2], [5]]
    batch = Batch(rows, [[0] * len(row) for row in rows], [0] * len(rows))
    model = Reference(tmp_path).model
    expected = torch.cat([model(torch.tensor([row])).logits for row in rows])
    torch.testing.assert_close(probe.load(tmp_path, path=path).accumulate(batch), expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("family", "key", "value"),
    [
        ("deberta-v2", "relative_attention", None),
        ("deberta-v2", "share_att_key", False),
        ("deberta-v2", "pos_att_type", ["c2p"]),
        ("deberta-v2", "position_buckets", -1),
        ("deberta-v2", "embedding_size", 20),
        ("deberta-v2", "attention_head_size", 8),
        ("deberta-v2", "pooler_hidden_act", "tanh"),
        ("modernbert", "hidden_activation", "silu"),
        ("modernbert", "layer_types", ["sliding_attention", "full_attention", "sliding_attention"]),
        ("modernbert", "rope_scaling", {"rope_type": "linear", "factor": 2.0}),
        ("modernbert", "rope_parameters", {"full_attention": {"rope_type": "yarn", "factor": 2.0}}),
        ("modernbert", "is_causal", True),
        ("llama", "rope_scaling", {"type": "linear", "factor": 2.0}),
        ("llama", "rope_parameters", {"rope_type": "dynamic", "factor": 2.0}),
        ("llama", "rope_scaling", {"rope_type": "llama3"}),
        ("llama", "partial_rotary_factor", 0.5),
        ("llama", "is_causal", False),
        ("llama", "num_key_value_heads", 3),
        ("llama", "quantization_config", {"quant_method": "gptq"}),
        ("qwen2", "use_sliding_window", True),
        ("qwen3", "layer_types", ["full_attention", "sliding_attention", "full_attention"]),
    ],
)
def test_a_key_that_would_change_the_numbers_is_refused_by_name(probe, tmp_path, family, key, value):
    tiny_model(family).config.save_pretrained(tmp_path)
    edit_config(tmp_path, **{key: value})
    with pytest.raises(Refused, match=rf"config.json: {key}\S* is "):
        probe.load(tmp_path)
