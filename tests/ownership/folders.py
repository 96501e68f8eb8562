from pathlib import Path

# A run of a few steps.
BRIEF = {"subsample": {"count": 64}, "record_train": "none", "max_length": 24}


def contents(folder="."):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def assert_nothing_pending(folder="."):
    assert not list(Path(folder).rglob(".*.part"))
