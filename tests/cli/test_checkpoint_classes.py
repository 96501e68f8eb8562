import json
import shutil

from support.sweeps import run, sweepmap, write_job


def test_unnamed_classes_are_refused_until_named_and_a_wrong_order_is_warned_of(tmp_path):
    out = tmp_path / "out"
    trained = [
        "train=toy_train",
        "epochs=4",
        "dropout=0",
        "optimizer.lr=2e-3",
        "keep_weights=last",
        "record_train=none",
    ]
    run(write_job(tmp_path), out, *(f"--set={setting}" for setting in trained))
    model = shutil.copytree(next(out.glob("runs/*/last_weights")), tmp_path / "unnamed")
    config = json.loads((model / "config.json").read_text())
    classes = [config["id2label"][str(i)] for i in range(3)]
    config["id2label"] = {i: f"LABEL_{i}" for i in range(3)}
    config["label2id"] = {f"LABEL_{i}": i for i in range(3)}
    (model / "config.json").write_text(json.dumps(config))

    def score(name, status=0, **settings):
        job = write_job(tmp_path, name=name, model=model, epochs=0, train=None, dev=None, eval="toy_dev", **settings)
        return run(job, out, status=status)

    assert "does not name its classes" in score("refused", status=2).stderr
    assert "swapped" not in score("right", classes=classes).stdout
    assert "labels swapped?" in score("wrong", classes=classes[1:] + classes[:1]).stdout
    assert (
        "nothing is trained"
        in sweepmap("export", "model", out / "right/results.h5", "--out", tmp_path / "m", status=2).stderr
    )

    model = next(out.glob("runs/*/last_weights"))
    assert "overrides the order" not in score("same", classes=classes).stderr
    assert "overrides the order" in score("reordered", classes=classes[::-1]).stderr
