"""Puts texts through tokenizer_probe and the `tokenizers` library."""

import random
import subprocess
from array import array

from tokenizers import Tokenizer

UNCASED, CASED, ROBERTA, MPNET = MODELS = [
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "FacebookAI/roberta-base",
    "sentence-transformers/all-mpnet-base-v2",
]
XLMR, MULTILINGUAL, DEBERTA, MODERNBERT, SMOLLM = NEWER_MODELS = [
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "cross-encoder/nli-deberta-v3-xsmall",
    "answerdotai/ModernBERT-base",
    "HuggingFaceTB/SmolLM2-135M",
]
UNLIMITED = 1_000_000

AWKWARD = [
    *["", " ", "  ", "\t", "\n", "\r\n", "\v", "\f", "\0", "\x1f", "\x7f", "\x85", "\xa0", "\xad", "\u180e", "\u2028"],
    *["\u3000", "\u200b", "\u200d", "\ufeff", "\ufffd", "\ue000", "\u0378", "\U0010ffff"],
    *["Hello", "WORLD", "unaffable", "don't", "DON'T", "'s", "'re", "'ll", "''d", "’s", "1,234.5", "$5+^`|~", "##ing"],
    *["Café", "Cafe\u0301", "İstanbul", "ΟΔΟΣ", "Straße", "ẞ", "ǅ", "ﬁ", "Å", "\u212a", "½²Ⅷ", "\u037e", "≠", "…—«»"],
    *["中文", "豈", "\U0002b820", "がぎ", "한국어", "ภาษาไทย", "हिन्दी", "العَرَبِية", "👩‍👩‍👧", "🇫🇷", "❤️"],
    *["\u0301", "\u0345", "\u034f", "\u302e", "\U0001d16d", "\U0001d165", "\u1dfb", "\u07fd"],
    *["[SEP]", "[CLS]", "[MASK]", "[mask]", "[UNK]", "[PAD]", "[SE", "[S\u200bEP]", "[unused1]"],
    *["<s>", "</s>", "<mask>", " <mask>", "<MASK>", "<pad>", "<unk>", "<", "<|endoftext|>"],
    *["a" * 100, "a" * 101, "я" * 100, "я" * 101, "é" * 100],
]


def probe(*arguments, texts=()):
    given = b"".join(text.encode() + b"\xff" for text in texts)
    return subprocess.run(
        ["tokenizer_probe", *map(str, arguments)], input=given, stdout=subprocess.PIPE, check=True
    ).stdout


def ours(folder, examples, length, *template):
    """Yields ids, token types and whether any were cut, for pairs or for single texts."""
    pairs = isinstance(examples[0], tuple)
    texts = [text for pair in examples for text in pair] if pairs else examples
    numbers = array("i", probe("pairs" if pairs else "singles", folder, length, *template, texts=texts))
    start = 0
    while start < len(numbers):
        count, cut = numbers[start : start + 2]
        middle = start + 2 + count
        yield numbers[start + 2 : middle].tolist(), numbers[middle : middle + count].tolist(), bool(cut)
        start = middle + count


def theirs(reference, examples, length, side="right"):
    reference.no_padding()
    reference.enable_truncation(length, direction=side)
    for start in range(0, len(examples), 2000):
        for encoding in reference.encode_batch_fast(examples[start : start + 2000]):
            yield encoding.ids, encoding.type_ids


def assert_same_ids(folder, examples, length, reference=None, side="right", has_types=True):
    reference = reference or Tokenizer.from_file(str(folder / "tokenizer.json"))
    results = zip(examples, ours(folder, examples, length), theirs(reference, examples, length, side), strict=True)
    for example, (ids, types, _), expected in results:
        expected = expected if has_types else (expected[0], [0] * len(ids))
        assert (ids, types) == expected, f"{example!a} at length {length}: {(ids, types)}, not {expected}"


def awkward_texts(count, pieces=AWKWARD):
    draw = random.Random(1)
    mixed = (
        "".join(draw.choice(pieces) + draw.choice(["", " "]) for _ in range(draw.randint(2, 8))) for _ in range(count)
    )
    return [*pieces, *mixed]


def in_lines(texts):
    return [" ".join(texts[start : start + 16]) for start in range(0, len(texts), 16)]


def in_pairs(texts):
    return list(zip(texts, reversed(texts), strict=True))
