import random
import struct
import zipfile

import pytest
from hub.archives import Link, tar_of, zip_of

CONTENT = random.Random(1).randbytes(600_000)
both_kinds = pytest.mark.parametrize("pack", [zip_of, tar_of])


@pytest.fixture
def unpack(run_probe, tmp_path):
    """Returns the member's bytes or the error, having checked that nothing else was written."""

    def run(archive, member, status=0, limit=10**6):
        (tmp_path / "archive").write_bytes(archive)
        target = tmp_path / "data" / "set" / "file"
        result = run_probe("unpack", tmp_path / "archive", member, target, str(limit), status=status)
        written = {path for path in tmp_path.rglob("*") if path.is_symlink() or not path.is_dir()}
        assert written - {tmp_path / "archive"} == (set() if status else {target})
        assert not target.is_symlink()
        return result.stderr if status else target.read_bytes()

    return run


@both_kinds
@pytest.mark.parametrize(("written", "asked"), [("a/b.tsv", "a/b.tsv"), ("./b.tsv", "b.tsv"), ("né.tsv", "né.tsv")])
def test_only_the_member_is_unpacked(unpack, pack, written, asked):
    assert unpack(pack([("Icon\r", b""), ("日本", b"x"), (written, CONTENT), ("z/b.tsv", b"y")]), asked) == CONTENT


@both_kinds
@pytest.mark.parametrize("member", ["file", "../escaped", "out/escaped"])
def test_names_and_links_lead_nowhere(unpack, pack, tmp_path, member):
    names = ["../escaped", str(tmp_path / "escaped"), "out/escaped", "file"]
    assert (
        unpack(pack([("out", Link(str(tmp_path))), *((name, name.encode()) for name in names)]), member)
        == member.encode()
    )


@pytest.mark.parametrize(("pack", "hard"), [(zip_of, False), (tar_of, False), (tar_of, True)])
def test_member_that_is_a_link(unpack, pack, hard):
    assert "b is a link" in unpack(pack([("a", b"text"), ("b", Link("a", hard))]), "b", status=2)


@both_kinds
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_member_that_is_there_twice(unpack, pack):
    assert "holds a twice" in unpack(pack([("a", b"old"), ("a", b"new")]), "a", status=2)


@both_kinds
def test_absent_member_lists_the_others(unpack, pack):
    error = unpack(pack([("v2/a", b""), ("\x1b[2Jb", b"")]), "a", status=2)
    assert "holds no a. Set download's member to one of its files: v2/a, ?[2Jb" in error


@both_kinds
@pytest.mark.parametrize("length", [0, 20, 300_000])
def test_cut_archive(unpack, pack, length):
    error = unpack(pack([("a", CONTENT)])[:length], "a", status=2)
    assert "not a whole zip" in error or "cannot be unpacked" in error


def test_changed_byte_in_a_zip(unpack):
    archive = bytearray(zip_of([("a", CONTENT)], zipfile.ZIP_STORED))
    archive[300_000] ^= 1
    assert "CRC" in unpack(archive, "a", status=2)


@both_kinds
def test_size_limit(unpack, pack):
    assert "limit of 1.0 MB" in unpack(pack([("a", bytes(10**6 + 1))]), "a", status=2)


def test_size_limit_counts_what_a_tar_passes_over(unpack):
    assert "limit of 1.0 MB" in unpack(tar_of([("x", CONTENT), ("y", CONTENT), ("a", b"")]), "a", status=2)


def test_zip_that_understates_a_size(unpack):
    archive = zip_of([("a", bytes(5_000_000))])
    assert archive.count(struct.pack("<I", 5_000_000)) == 2
    error = unpack(archive.replace(struct.pack("<I", 5_000_000), struct.pack("<I", 10)), "a", status=2)
    assert "limit of 1.0 MB" in error or "cannot be unpacked" in error
