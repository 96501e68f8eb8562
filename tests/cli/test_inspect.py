from support import ROOT
from support.sweeps import rows_of, sweepmap
from tokenizers import BertWordPieceTokenizer


def test_rows_carry_the_worked_overlaps(tmp_path):
    file = tmp_path / "a: [b] #c.tsv"
    file.write_text("premise\thypothesis\tlabel\nThe cat saw a dog.\tthe dog saw the bird.\tneutral\na\t\t-\n")
    first, second = rows_of(file)
    assert (first["overlap"], first["m2"], first["m1"], first["label"]) == (5 / 6, 4 / 5, 4 / 6, "neutral")
    assert (second["text_b"], second["overlap"], second["label"]) == ("", 0, None)


def test_a_model_adds_its_tokens():
    tokenizer = BertWordPieceTokenizer(str(ROOT / "configs/models/toy/vocab.txt"))
    tokenizer.enable_truncation(10)
    found = rows_of("toy_dev", "--model", "toy", "--max-length", 10)
    expected = [tokenizer.encode(row["text_a"], row["text_b"]) for row in found]
    assert [row["input_ids"] for row in found] == [each.ids for each in expected] != []
    assert [row["token_type_ids"] for row in found] == [each.type_ids for each in expected]


def test_the_summary_counts_the_labels():
    labels = [row["label"] for row in rows_of("toy_dev")]
    assert f"neutral: {labels.count('neutral')}" in sweepmap("inspect", "toy_dev").stdout


def test_the_summary_names_the_columns_that_were_read(tmp_path):
    (tmp_path / "a.csv").write_text("idx,Text,label,gold_label\n7,A,1,1\n")
    assert "text_a: Text, text_b: none, label: gold_label, id: idx" in sweepmap("inspect", tmp_path / "a.csv").stdout


def test_a_job_gives_the_sets_that_it_declares_but_does_not_use(tmp_path):
    (tmp_path / "a.tsv").write_text("x\ty\tz\nleft\tright\tneutral\n")
    (tmp_path / "job.yaml").write_text("datasets: {spare: {path: a.tsv, text_a: y, text_b: x, label: z}}")
    assert [row["text_a"] for row in rows_of("spare", "--job", tmp_path / "job.yaml")] == ["right"]
