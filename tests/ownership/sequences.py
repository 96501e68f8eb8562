"""Random sequences of run, kill, --redo, edit, report and export, in one folder that also holds a user's files.
After every step, no finished logit, kept model or file of the user's may be lost.

    ./dev exec env PYTHONPATH=tests python tests/ownership/sequences.py --seeds 10 --steps 60
"""

import argparse
import collections
import json
import random
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
from ownership.folders import BRIEF, contents, write
from support.sweeps import NO_DRAWING, command, descendants, environment, faults, is_alive, wait_for, write_job

SETS = ["toy_challenge", "toy_aux_nli"]
# Parts of the names of files as they are put in place.
MOMENTS = [
    "epoch-1.h5",
    "epoch-3.h5",
    ".checkpoint",
    "state.json",
    "_weights",
    "/checksums",
    "runs/.",
    "results.h5",
    ".files",
    ".md",
]
USERS_FILES = [
    "notes.txt",
    "a/report/index.html",
    "b/report/accuracy.tex",
    "a/status.json",
    "runs/notes.txt",
    "datasets/.my.part",
    "exported.h5",
]


class Sequence:
    def __init__(self, folder, seed):
        self.folder, self.draw = folder, random.Random(seed)
        self.counts = collections.Counter()
        self.users = set()  # What the user has written, or exported.
        self.logits, self.models = {}, {}  # Of finished runs, by run and epoch.
        for name in "ab":
            self.edit_job(name)
        for name in USERS_FILES:
            self.write_as_user(folder / name)

    def write_as_user(self, path):
        self.users.discard(path.read_bytes() if path.exists() else None)
        write(path, text := f"mine {self.draw.random()}")
        self.users.add(text.encode())

    def sweepmap(self, *arguments, killed=False):
        """If it is to be killed, that happens as some file is put in place, or else at some time."""
        frozen = self.folder / "frozen"
        frozen.unlink(missing_ok=True)
        env = NO_DRAWING | (
            faults(after=self.draw.choice(MOMENTS), signal=int(signal.SIGSTOP), once=frozen) if killed else {}
        )
        end = time.monotonic() + (self.draw.expovariate(2) if killed else 600)
        output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command(arguments), env=environment(env), cwd=self.folder, **output) as process:
            wait_for(lambda: process.poll() is not None or frozen.exists() or time.monotonic() > end, 700)
            trainers = descendants(process.pid, "sweepmap-trainer")
            process.kill()
            wait_for(lambda: not any(map(is_alive, trainers)))
            errors = process.stderr.read()
        self.counts["killed"] += process.returncode == -signal.SIGKILL
        assert process.returncode in ([0, -signal.SIGKILL] if arguments[0] == "run" else [0, 2, -signal.SIGKILL]), (
            errors
        )
        return process.returncode

    def edit_job(self, name=None):
        dev, other = self.draw.sample(SETS, 2)
        write_job(
            self.folder,
            {"seed": self.draw.choice([[1], [2], [1, 2]])},
            name or self.draw.choice("ab"),
            self.draw.choice([[], [{"table": "t"}], [{"table": "accuracy"}, {"map": "m", "dataset": "dev"}]]),
            dev=dev,
            eval=[other],
            keep_weights=self.draw.choice(["none", "best", "best", "last", "both"]),
            **BRIEF,
        )

    def edit_file(self):
        patterns = ["?/report/[a-z]*", "?/report/[a-z]*", "runs/*/*_weights/config.json", "runs/*/state.json"]
        for path in self.draw.sample(found := sorted(self.folder.glob(self.draw.choice(patterns))), min(len(found), 1)):
            self.write_as_user(path.with_name("notes.txt") if path.name == "state.json" else path)

    def run(self, *options):
        jobs = self.draw.choice([["a.yaml"], ["b.yaml"], ["a.yaml", "b.yaml"]])
        self.sweepmap(
            "run",
            *jobs,
            "--out",
            ".",
            "--threads",
            1,
            "--checkpoint-every",
            0,
            *options,
            killed=self.draw.random() < 0.5,
        )

    def redo(self):
        self.run("--redo")

    def report(self):
        job = self.draw.choice([[], ["--job", "a.yaml"], ["--job", "b.yaml"]])
        out = self.draw.choice([[], ["--out", "."], ["--out", "a"]])
        self.sweepmap("report", f"{self.draw.choice('ab')}/results.h5", *job, *out, killed=self.draw.random() < 0.3)

    def export(self):
        kind, out = self.draw.choice(
            [("results", "exported.h5"), ("results", "b/results.1.h5"), ("model", "model{seed}"), ("model", "a")]
        )
        before = contents(self.folder)
        if self.sweepmap("export", kind, f"{self.draw.choice('ab')}/results.h5", "--out", out) == 0:
            self.users |= {
                data for path, data in contents(self.folder).items() if path not in before and kind == "results"
            }

    def stored(self):
        """Read straight from the runs' folders."""
        logits, models = {}, {}
        for path in self.folder.glob("runs/[0-9a-f]*/state.json"):
            state, run = json.loads(path.read_text()), path.parent
            for epoch in [record["epoch"] for record in state["epochs"]] * (state["status"] == "done"):
                with h5py.File(run / f"epoch-{epoch}.h5", locking=False) as shard:
                    logits[run.name, epoch] = [
                        array[:].tobytes() for group in shard.values() for array in group.values()
                    ]
            for weights in run.glob("*_weights") if state["status"] == "done" else []:
                epoch = len(state["epochs"]) if weights.name == "last_weights" else int((weights / "epoch").read_text())
                models[run.name, epoch] = (weights / "model.safetensors").read_bytes()
        return logits, models

    def check(self):
        logits, models = self.stored()
        assert [key for key in self.logits if logits.get(key) != self.logits[key]] == []
        assert [key for key in self.models if models.get(key) != self.models[key]] == []
        assert not self.users - set(contents(self.folder).values())
        self.counts["more models of a finished run"] += any(
            key in self.logits for key in models.keys() - self.models.keys()
        )
        self.logits, self.models = logits, models

    def step(self):
        action = self.draw.choice(
            [self.run, self.redo, self.redo, self.edit_job, self.edit_job, self.edit_file, self.report, self.export]
        )
        action()
        self.counts[action.__name__] += 1
        self.check()

    def end(self):
        """Whatever has happened, one more sweep gives each job its report and its model."""
        assert self.sweepmap("run", "a.yaml", "b.yaml", "--out", ".", "--redo", "--threads", 1) == 0
        self.check()
        for name in "ab":
            keep = json.loads((self.folder / f"{name}.yaml").read_text())["run"]["keep_weights"]
            edited = any(path.read_bytes() in self.users for path in self.folder.glob("runs/*/*_weights/config.json"))
            epoch = ["--epoch", "last"] * (keep == "last")
            if keep != "none" and not edited:
                assert (
                    self.sweepmap("export", "model", f"{name}/results.h5", *epoch, "--out", f"end-{name}{{seed}}") == 0
                )


def follow_sequence(folder, seed, steps):
    """Returns how often each thing happened."""
    sequence = Sequence(folder, seed)
    for _ in range(steps):
        sequence.step()
    sequence.end()
    return sequence.counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--steps", type=int, default=60)
    arguments = parser.parse_args()
    total = collections.Counter()
    for seed in range(1, arguments.seeds + 1):
        with tempfile.TemporaryDirectory() as scratch:
            total += follow_sequence(Path(scratch), seed, arguments.steps)
    print(dict(total))
