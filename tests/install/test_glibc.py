"""The programs must run on RHEL and Rocky 8, whatever machine built them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

OLDEST_GLIBC = (2, 28)
ENVIRONMENT = Path(os.environ["CONDA_PREFIX"])
# These come with the machine.
GLIBC = re.compile(r"(ld-linux-x86-64|libc|libdl|libm|libmvec|libpthread|libresolv|librt|libutil)\.so")


def version(text):
    return tuple(map(int, text.split(".")))[:2]


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def glibc_needed_by(file):
    listing = output_of("x86_64-conda-linux-gnu-readelf", "--version-info", "--wide", file)
    needs = listing.partition("Version needs section")[2]
    # Packed relocations have a version without a number, which came with 2.36.
    names = re.findall(r"Name: GLIBC_(\S+)", needs.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36"))
    return max(map(version, names), default=(0, 0))


@pytest.mark.parametrize("name", ["sweepmap", "sweepmap-trainer", "sweepmap-arrow"])
def test_a_program_and_its_libraries_need_no_newer_glibc(name):
    program = shutil.which(name)
    listing = output_of("ldd", program)
    assert "not found" not in listing
    libraries = [path for path in re.findall(r"=> (/.*) \(0x", listing) if not GLIBC.match(Path(path).name)]
    assert libraries and all(Path(path).is_relative_to(ENVIRONMENT) for path in libraries), libraries
    needs = {file: glibc_needed_by(file) for file in [program, *libraries]}
    assert needs[program] > (2, 0)
    assert {file: need for file, need in needs.items() if need > OLDEST_GLIBC} == {}


def test_no_package_of_the_environment_asks_for_a_newer_glibc():
    records = [json.loads(path.read_bytes()) for path in ENVIRONMENT.glob("conda-meta/*.json")]
    asked = [
        (record["name"], version(least))
        for record in records
        for spec in record["depends"] + record.get("constrains", [])
        for least in re.findall(r"^__glibc[ >=]+(\d+\.\d+)", spec)
    ]
    assert "libtorch" in dict(asked)
    assert [(name, least) for name, least in asked if least > OLDEST_GLIBC] == []
