import pytest
from data.files import inspect


@pytest.fixture
def read(tmp_path):
    def read(contents, name="data.txt", **keys):
        (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return inspect(tmp_path / name, **keys)

    return read
