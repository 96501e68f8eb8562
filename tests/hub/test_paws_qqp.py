"""`sweepmap fetch` rebuilds PAWS-QQP from made-up questions, against a server on loopback."""

import csv
import gzip
import io

import pytest
from hub.archives import tar_of, zip_of
from hub.fetching import FAMILIES, listed, sha256

PUNKT = {
    "abbrev_types.txt": "dr\nu.s\netc",
    "collocations.tab": "##number##\tmarch",
    "sent_starters.txt": "but",
    "ortho_context.tab": "however\t34\nthen\t38\nebay\t16",
}
# Each with the tokens that NLTK 3.2.5's word_tokenize gave under that model.
QUESTIONS = {
    "Why can't I sleep? I'm tired.": "Why ca n't I sleep ? I 'm tired .",
    '"Is" it "so" (or ["not"])?': "`` Is '' it `` so '' ( or [ `` not '' ] ) ?",
    "Is 'a' the dogs' or James's?": "Is 'a ' the dogs ' or James 's ?",
    "Pay $1,000, or 5% at 9:30: why,,now": "Pay $ 1,000 , or 5 % at 9:30 : why , ,now",
    "I cannot, Gonna wanna go, wanna-be 'tis": "I can not , Gon na wan na go , wanna-be 't is",
    "Wait... what--now.... ok..": "Wait ... what -- now ... . ok..",
    "“Café” isn’t «naïve.»": "“ Café ” isn ’ t « naïve . »",
    "Ask Dr. Who. Or ex-dr. No.Really": "Ask Dr. Who . Or ex-dr. No.Really",
    "In the U.S. But etc. However etc. Then": "In the U.S . But etc . However etc. Then",
    "J. Bach got a B. Then a C. then a D. ebay": "J. Bach got a B . Then a C. then a D . ebay",
    "On 3. March or 4. then 5. Why": "On 3. March or 4. then 5 . Why",
    'He said "go." Then (left.) Why.?': "He said `` go . '' Then ( left . ) Why . ?",
    "Two\nlines.\r\nA\ttab\N{NO-BREAK SPACE}too ": "Two lines . A tab too",
}
HEADER = ("id", "sentence1", "sentence2", "label")


def tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def release_of(questions):
    """Question N is the Nth. Its id comes again with another text, which must not count."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t")
    writer.writerow(["id", "qid1", "qid2", "question1", "question2", "is_duplicate"])
    writer.writerows([qid, qid, qid, question, "Another text?", 0] for qid, question in enumerate(questions))
    return text.getvalue().encode()


def index_of(rows):
    return tsv([("id", "qid1", "sentence1", "qid2", "sentence2", "label"), *rows])


@pytest.fixture
def output(data):
    return data / "paws_qqp" / "output"


@pytest.fixture
def serve(site):
    """Serves the sources, and returns the declaration of a set that is rebuilt from them."""

    def run(questions, index, **keys):
        site.files["quora"] = release_of(questions)
        site.files["punkt"] = zip_of([(f"english/{name}", text.encode()) for name, text in PUNKT.items()])
        site.files["index"] = tar_of([("paws_qqp/index.tsv", index_of(index))])
        sources = {
            "questions": {"url": f"{site.url}/quora", "sha256": sha256(site.files["quora"])},
            "punkt": {"url": f"{site.url}/punkt", "member": "english"},
            "index": {"url": f"{site.url}/index", "member": "paws_qqp/index.tsv"},
        }
        return {"rows": None, "rebuild": {**sources, **keys}}

    return run


def test_tokens_are_those_of_nltk(sweepmap, serve, site, output):
    index, rows = [], [HEADER]
    for qid, tokens in enumerate(QUESTIONS.values()):
        places = "/".join(map(str, range(len(tokens.split()))))
        index.append((qid + 1, qid, places, 0, "3/(0,1):(0, 2)/(3,1):(3,2)/4", qid % 2))
        rows.append((qid + 1, tokens, "I can't $1,000 sleep", qid % 2))
    sets = {"paws_qqp_eval": serve(QUESTIONS, index, sha256=sha256(tsv(rows)))}
    assert listed(sweepmap(sets))["paws_qqp_eval"] == str(len(QUESTIONS))
    assert (output / "dev_and_test.tsv").read_bytes() == tsv(rows)

    (output / "dev_and_test.tsv").unlink()
    sweepmap(sets, HF_HUB_OFFLINE="1")
    assert [request.file for request in site.requests] == ["index", "punkt", "quora"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (
            (1, 0, "0/1", 0, "1/0", 0),
            "not the known " + FAMILIES["paws_qqp"]["sets"]["paws_qqp_eval"]["rebuild"]["sha256"],
        ),
        ((1, 0, "0/3", 0, "0", 0), "index_dev_and_test.tsv:2: question 0 has 3 tokens, so none at position 3"),
        ((1, 0, "0", 0, "(7,0)", 0), "index_dev_and_test.tsv:2: Quora's release has no question 7"),
        ((1, 0, "0//1", 0, "0", 0), "'' is not a number"),
        ((1, 0, "(", 0, "0", 0), "'(' is not a token's position"),
        ((1, 0, "0"), "3 fields, but the header has 6"),
    ],
)
def test_a_wrong_result_is_not_written(sweepmap, serve, output, row, message):
    errors = sweepmap({"paws_qqp_eval": serve(["Why not?"], [row])}, status=2).stderr
    assert message in errors and "delete that folder" in errors
    assert [path.name for path in output.iterdir()] == ["sources"]


def test_an_unchecked_result_is_not_made(sweepmap, serve, site):
    sets = {"paws_qqp_eval": serve(["Why not?"], [(1, 0, "0", 0, "1", 0)], sha256="none")}
    assert "nothing would check" in sweepmap(sets, status=2).stderr
    assert site.requests == []


def test_dead_addresses_give_way_to_the_next_or_to_a_file_put_by_hand(sweepmap, serve, site, output):
    index = [(1, 0, "0/1", 0, "1/0", 0)]
    known = sha256(tsv([HEADER, (1, "Why not", "not Why", 0)]))
    site.files.update(page=b"<!DOCTYPE html>\n<html>Sorry</html>", copy=index_of(index))
    copies = [f"{site.url}/{name}" for name in ("gone", "page", "copy")]
    sets = {"paws_qqp_eval": serve(["Why not?"], index, sha256=known)}
    sets["paws_qqp_eval"]["rebuild"].update(index=copies, questions=f"{site.url}/gone")
    by_hand = output / "sources" / "quora_duplicate_questions.tsv"
    assert f"status 404. If you have that file, put it at {by_hand}" in sweepmap(sets, status=2).stderr
    by_hand.write_bytes(site.files["quora"])
    assert listed(sweepmap(sets))["paws_qqp_eval"] == "1"


def test_a_finished_file_or_a_download_of_one_ends_the_rebuild(sweepmap, site, output):
    site.files["finished"] = tsv([HEADER, (1, "Why not", "not Why", 0)])
    sweepmap({"paws_qqp_eval": {"download": f"{site.url}/finished"}})
    assert listed(sweepmap({"paws_qqp_eval": None}))["paws_qqp_eval"] == "1"
    assert [path.name for path in output.iterdir()] == ["dev_and_test.tsv"]
    assert "no file for dataset" in sweepmap({"paws_qqp_eval": {"path": "mine.tsv"}}, status=2).stderr
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({}, 0, ""),
        ({row: ("other", 0) for row in (1, 3, 5)}, 0, "97 of 100 rebuilt rows equal the known copy"),
        ({row: ("other", 0) for row in (1, 3, 5, 7)}, 2, "4 of 100 rebuilt rows have not the known text"),
        ({2: ("other", 0)}, 2, "row 2 has not the known text"),
        ({1: ("Why", 1)}, 2, "have not the known labels"),
        ({101: ("Why", 0)}, 2, "has 100 rows, but the known one has 101"),
    ],
)
def test_only_a_few_rows_with_quotes_may_differ_from_the_known_copy(
    sweepmap, serve, output, tmp_path, changes, status, message
):
    known = {row: ("Why", 0) for row in range(1, 101)} | changes
    marks = {row: sha256(f"{row}\t{text}\tnot".encode())[:4] for row, (text, _) in known.items()}
    labels = "".join(str(label) for _, label in known.values())
    (tmp_path / "known").write_text("\n".join([sha256(labels.encode()), *marks.values()]))
    index = [(row, row % 2, "0", 0, "1", 0) for row in range(1, 101)]
    sets = {"paws_qqp_train": serve(["Why not?", "Why 'a'?"], index, fingerprints=str(tmp_path / "known"))}
    errors = sweepmap(sets, status=status).stderr
    assert message in errors and (changes or "known copy" not in errors)
    assert (output / "train.tsv").exists() == (status == 0)


@pytest.mark.parametrize(("name", "file"), [("paws_qqp_eval", "dev_and_test.tsv"), ("paws_qqp_train", "train.tsv.gz")])
def test_the_known_copies_pass_the_checks_that_come_with_the_program(sweepmap, serve, output, shared_data, name, file):
    """Quora's release is not at hand, so each character is a question, and the index spells the words."""
    known = (shared_data / "paws_qqp" / file).read_bytes()
    known = gzip.decompress(known) if file.endswith(".gz") else known
    characters = sorted(set(known.decode()) - set(" \t\n"))
    places = {character: f"({qid},0)" for qid, character in enumerate(characters)}

    def spelt(sentence):
        return "/".join(":".join(map(places.get, word)) for word in sentence.split(" "))

    rows = [line.split("\t") for line in known.decode().split("\n")[1:-1]]
    index = [(number, 0, spelt(first), 0, spelt(second), label) for number, first, second, label in rows]
    result = sweepmap({name: {"rebuild": serve(characters, index)["rebuild"]}})
    assert "warning" not in result.stderr
    assert (output / file.removesuffix(".gz")).read_bytes() == known
