"""Writing a dataset as Python does, and reading it back with `sweepmap inspect`."""

import csv
import io
import json

import pyarrow as pa
from support import sweeps


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def arrow(data, writer=pa.ipc.new_stream):
    sink = io.BytesIO()
    with writer(sink, data.schema) as stream:
        stream.write_table(data, max_chunksize=2)
    return sink.getvalue()


def inspect(path, **keys):
    job = path.parent / "job.yaml"
    job.write_text(json.dumps({"datasets": {"x": {"path": path.name, **keys}}, "run": {"model": "toy", "train": "x"}}))
    rows, result = sweeps.inspect("x", "--job", job, status=None)
    assert result.returncode == (0 if rows else 2), result.stderr
    return [[row["text_a"], row["text_b"], row["label"]] for row in rows], result.stderr
