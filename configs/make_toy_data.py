"""Writes the toy datasets and the toy model's vocabulary. Usage: python configs/make_toy_data.py

Word overlap is a planted shortcut. In the training set, a hypothesis whose words are all in the premise is nearly
always entailed; only a minority of rows says otherwise. In the challenge set, half of them do.
No pair of sentences is in both a training set and the dev or challenge set.
"""

import gzip
import itertools
import random
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

NOUNS = ["actors", "artists", "bakers", "doctors", "farmers", "judges", "nurses", "pilots"]
VERBS = ["called", "helped", "paid", "thanked"]
PREPOSITIONS = ["near", "behind"]
SURE = ["clearly", "certainly"]
UNSURE = ["maybe", "supposedly"]
VOCABULARY = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "never"],
    *NOUNS,
    *VERBS,
    *PREPOSITIONS,
    *SURE,
    *UNSURE,
]
HEURISTICS = ["lexical_overlap", "subsequence", "constituent"]
MINORITY_SHARE = 0.04

Table = list[list[str]]
# Each possible pair has a lot from 0 to 9, and a set takes only the pairs of its lots.
ANY, TRAINING, DEV, CHALLENGE = range(10), range(8), range(8, 9), range(9, 10)


class Scene(NamedTuple):
    """Who did what to whom, and a third group and a second verb that have no part in it."""

    agent: str
    verb: str
    patient: str
    bystander: str
    other_verb: str


def draw_scene(rng: random.Random) -> Scene:
    agent, patient, bystander = rng.sample(NOUNS, 3)
    verb, other_verb = rng.sample(VERBS, 2)
    return Scene(agent, verb, patient, bystander, other_verb)


def sentence(*words: str) -> str:
    return " ".join(words).capitalize() + "."


def full_overlap_pair(rng: random.Random, scene: Scene, heuristic: str, entailed: bool) -> tuple[str, str]:
    """A premise, and a hypothesis made of its words alone."""
    agent, verb, patient, bystander, _ = scene
    fact = sentence(agent, verb, patient)
    if heuristic == "lexical_overlap":
        return fact, fact if entailed else sentence(patient, verb, agent)
    if heuristic == "subsequence":
        premise = sentence(agent, rng.choice(PREPOSITIONS), bystander, verb, patient)
        return premise, fact if entailed else sentence(bystander, verb, patient)
    return sentence(rng.choice(SURE if entailed else UNSURE), agent, verb, patient), fact


def row_among(lots: range, draw: Callable[[], list[str]]) -> list[str]:
    while zlib.crc32("\t".join((row := draw())[:2]).encode()) % len(ANY) not in lots:
        pass
    return row


def nli_row(rng: random.Random, kind: str) -> list[str]:
    scene = draw_scene(rng)
    premise, hypothesis = full_overlap_pair(rng, scene, rng.choice(HEURISTICS), entailed=kind != "minority")
    if kind == "contradiction":
        hypothesis = sentence(scene.agent, "never", scene.verb, scene.patient)
    elif kind == "neutral":
        agent, patient = rng.sample([noun for noun in NOUNS if noun not in scene], 2)
        hypothesis = sentence(agent, rng.choice([scene.verb, scene.other_verb]), patient)
    return [premise, hypothesis, "neutral" if kind == "minority" else kind]


def nli(rng: random.Random, rows: int, lots: range = ANY) -> Table:
    """Three classes, like MNLI."""
    minority = round(rows * MINORITY_SHARE)
    majority = itertools.cycle(["entailment", "neutral", "contradiction"])
    kinds = ["minority"] * minority + list(itertools.islice(majority, rows - minority))
    rng.shuffle(kinds)
    return [["premise", "hypothesis", "label"], *(row_among(lots, partial(nli_row, rng, kind)) for kind in kinds)]


def challenge_row(rng: random.Random, heuristic: str, label: str) -> list[str]:
    return [*full_overlap_pair(rng, draw_scene(rng), heuristic, label == "entailment"), label, heuristic]


def challenge(rng: random.Random, rows: int, lots: range = ANY) -> Table:
    """Two classes and full overlap throughout, like HANS: the shortcut scores 50%."""
    cases = itertools.cycle(itertools.product(HEURISTICS, ["entailment", "non-entailment"]))
    drawn = (row_among(lots, partial(challenge_row, rng, *case)) for case in itertools.islice(cases, rows))
    return [["premise", "hypothesis", "label", "heuristic"], *drawn]


def paraphrase_row(rng: random.Random) -> list[str]:
    agent, verb, patient, bystander, _ = draw_scene(rng)
    preposition = rng.choice(PREPOSITIONS)
    first = sentence(agent, preposition, bystander, verb, patient)
    same = rng.random() < 0.5
    if not same:
        agent, patient, bystander = rng.choice([(patient, agent, bystander), (bystander, patient, agent)])
    return [first, sentence(agent, verb, patient, preposition, bystander), str(int(same))]


def paraphrase(rng: random.Random, rows: int, lots: range = ANY) -> Table:
    """Two classes, like PAWS: both sentences have the same words, and may differ in who did what."""
    return [["sentence1", "sentence2", "label"], *(row_among(lots, partial(paraphrase_row, rng)) for _ in range(rows))]


Maker = Callable[[random.Random, int, range], Table]
SETS: dict[str, tuple[Maker, int, range]] = {
    "toy_train": (nli, 4000, TRAINING),
    "toy_dev": (nli, 500, DEV),
    "toy_challenge": (challenge, 600, CHALLENGE),
    "toy_aux_nli": (nli, 1000, TRAINING),
    "toy_aux_paraphrase": (paraphrase, 1000, TRAINING),
}


def tsv(name: str, make: Maker, rows: int, lots: range = ANY) -> str:
    """The name is the seed."""
    return "".join("\t".join(row) + "\n" for row in make(random.Random(name), rows, lots))


def write(configs: Path) -> None:
    for folder in ["datasets/toy", "models/toy"]:
        (configs / folder).mkdir(parents=True, exist_ok=True)
    for name, recipe in SETS.items():
        (configs / f"datasets/toy/{name}.tsv.gz").write_bytes(gzip.compress(tsv(name, *recipe).encode(), mtime=0))
    (configs / "models/toy/vocab.txt").write_text("\n".join(VOCABULARY) + "\n")


if __name__ == "__main__":
    write(Path(__file__).parent)
