"""What the tests must know of each family: how to ask transformers for a small one, and what it calls things."""

import dataclasses

import pytest

EMBEDDINGS, ATTENTION, ATTENTION_OUTPUT, FEED_FORWARD, POOLER_INPUT, HEAD_INPUT = range(6)
SIZES = {"hidden_size": 48, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 100}


@dataclasses.dataclass(frozen=True)
class Family:
    """BERT's, unless given."""

    sizes: dict = dataclasses.field(default_factory=SIZES.copy)
    other_settings: dict = dataclasses.field(default_factory=dict)
    token_types: int = 2
    # The keys of the rates of hidden states, attention and, if it has its own, the classifier.
    dropouts: tuple = ("hidden_dropout_prob", "attention_probs_dropout_prob", "classifier_dropout")
    layer_sites: tuple = (ATTENTION, ATTENTION_OUTPUT, FEED_FORWARD)
    head_sites: tuple = (HEAD_INPUT,)
    classifier: str = "classifier"
    # The layer under the classifier: in transformers, and in the engine.
    dense: tuple = ("bert.pooler.dense", "pooler.dense")


FAMILIES = {
    "bert": Family(),
    "roberta": Family(
        other_settings={"layer_norm_eps": 1e-5},
        token_types=1,
        head_sites=(POOLER_INPUT, HEAD_INPUT),
        classifier="classifier.out_proj",
        dense=("classifier.dense", "pooler.dense"),
    ),
    "distilbert": Family(
        sizes={"dim": 48, "n_layers": 3, "n_heads": 4, "hidden_dim": 100},
        token_types=0,
        dropouts=("dropout", "attention_dropout", "seq_classif_dropout"),
        layer_sites=(ATTENTION, FEED_FORWARD),
        dense=("pre_classifier", "pre_classifier"),
    ),
    "electra": Family(
        sizes=SIZES | {"embedding_size": 20},
        head_sites=(POOLER_INPUT, HEAD_INPUT),
        classifier="classifier.out_proj",
        dense=("classifier.dense", "classifier.dense"),
    ),
    "mpnet": Family(
        token_types=0,
        dropouts=("hidden_dropout_prob", "attention_probs_dropout_prob"),
        head_sites=(POOLER_INPUT, HEAD_INPUT),
        classifier="classifier.out_proj",
        dense=("classifier.dense", "classifier.dense"),
    ),
}

each_family = pytest.mark.parametrize("family", FAMILIES)


def engine_name(name, model_type):
    """Of a parameter of the family's model for sequence classification."""
    family = FAMILIES[model_type]
    module, _, kind = name.rpartition(".")
    renamed = {family.dense[0]: family.dense[1], family.classifier: "heads.0"}
    return f"{renamed.get(module, module.partition('.')[2])}.{kind}"


def is_key_bias(name):
    """The softmax ignores these, so their gradients are only rounding."""
    return name.endswith(("key.bias", "k_lin.bias", "attn.k.bias"))
