"""Small tokenizers of the kinds whose real files the tests do not download. Each is trained on the awkward texts."""

import functools
import io
import json

import sentencepiece
from parity.token_ids import AWKWARD, awkward_texts
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX as QWEN_PATTERN

LLAMA3_PATTERN = QWEN_PATTERN.replace(r"|\p{N}|", r"|\p{N}{1,3}|")
PIECES = [
    *AWKWARD,
    *["▁", "▁▁a", "   ", " " * 30, " \n ", "\n\n", "'S", "'ſ", "'Ll", "1234567", "٣٤", "0" * 11, "." * 14, "!" * 9],
    *["ａｂ", "ｶﾞ", "ﬁ\u0301", "ª\u0301", "e\u0323\u0302", "\u1100\u1161\u11a8", "가\u11a7", "क़", "\u0600a", "™\x1e"],
    *["<s>NOTUSED", "<unk>NOTUSED", " [MASK]", "<0x0A>", "<|im_end|>", " <|endoftext|> ", "|||IP_ADDRESS|||", "<sym>"],
]
TEXTS = awkward_texts(1000, PIECES)


def write_folder(folder, model_type, config=None, **model_config):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"model_type": model_type, **model_config}))
    (folder / "tokenizer_config.json").write_text(json.dumps(config or {}))
    return folder


def sentencepiece_model(**options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS[:600]),
        model_writer=model,
        vocab_size=250,
        hard_vocab_limit=False,
        character_coverage=0.99,
        user_defined_symbols=["<sym>"],
        minloglevel=2,
        num_threads=1,
        **options,
    )
    return model.getvalue()


def byte_pairs(splitters, ignore_merges=False):
    """Trained on whole texts, so that merges cross the borders of words, and a wrong border changes the ids."""
    tokenizer = Tokenizer(models.BPE(ignore_merges=ignore_merges))
    whole = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = whole
    trainer = trainers.BpeTrainer(vocab_size=2000, initial_alphabet=whole.alphabet(), show_progress=False)
    tokenizer.train_from_iterator(TEXTS, trainer)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splitters)
    # No merge leads to this word.
    content = json.loads(tokenizer.to_str())
    content["model"]["vocab"]["Ġunmerged"] = len(content["model"]["vocab"])
    tokenizer = Tokenizer.from_str(json.dumps(content))
    tokenizer.add_special_tokens([AddedToken("<|endoftext|>", lstrip=True, rstrip=True), "<|im_end|>", "<s>"])
    return tokenizer


def split_by(pattern):
    whole = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    return [pre_tokenizers.Split(Regex(pattern), "isolated"), whole]


def starting_with_bos(tokenizer):
    bos = [("<s>", tokenizer.token_to_id("<s>"))]
    return processors.TemplateProcessing(single="<s> $A", pair="<s> $A <s>:1 $B:1", special_tokens=bos)


@functools.cache
def qwen():
    tokenizer = byte_pairs(split_by(QWEN_PATTERN))
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.post_processor = processors.ByteLevel()
    return tokenizer


@functools.cache
def llama3():
    tokenizer = byte_pairs(split_by(LLAMA3_PATTERN), ignore_merges=True)
    tokenizer.post_processor = processors.Sequence([processors.ByteLevel(), starting_with_bos(tokenizer)])
    return tokenizer


def digits(individual):
    return byte_pairs([pre_tokenizers.Digits(individual), pre_tokenizers.ByteLevel(add_prefix_space=not individual)])


@functools.cache
def llama2():
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    reserved = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    trainer = trainers.BpeTrainer(vocab_size=900, special_tokens=reserved, limit_alphabet=90, show_progress=False)
    tokenizer.train_from_iterator(TEXTS, trainer)
    content = json.loads(tokenizer.to_str())
    del content["added_tokens"][3:]
    tokenizer = Tokenizer.from_str(json.dumps(content))
    tokenizer.post_processor = starting_with_bos(tokenizer)
    return tokenizer


def without_bytes(*missing):
    """Llama 2's, with characters in place of these bytes' tokens."""
    content = json.loads(llama2().to_str())
    vocabulary = content["model"]["vocab"]
    for byte in missing:
        number = vocabulary.pop(f"<0x{byte:02X}>")
        vocabulary[chr(byte) if chr(byte) not in vocabulary else f"<unused{byte}>"] = number
    return Tokenizer.from_str(json.dumps(content))
