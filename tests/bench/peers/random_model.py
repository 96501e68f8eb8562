"""Writes a model's folder as transformers does: a BERT of the given shape with random weights, and a tokenizer."""

import argparse
from pathlib import Path

import transformers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("out", type=Path)
    for name in ["hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"]:
        parser.add_argument(name, type=int)
    shape = vars(parser.parse_args())
    tokenizer, out = shape.pop("tokenizer"), shape.pop("out")
    transformers.set_seed(1)
    transformers.BertModel(transformers.BertConfig(**shape)).save_pretrained(out)
    transformers.AutoTokenizer.from_pretrained(tokenizer).save_pretrained(out)


if __name__ == "__main__":
    main()
