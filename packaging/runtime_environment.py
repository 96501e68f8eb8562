"""The part of a conda environment that given programs need in order to run, made anew in another folder."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

DRAWS_FIGURES = "vl-convert-python"
# Python depends on these to build extensions, to install packages and to open windows.
NEVER_RUN = {"ld_impl_linux-64", "pip", "tk"}
# Conda's libraries come with what it takes to compile against them, which is most of their files.
UNUSED_FILES = [
    *["include", "targets/*/include", "lib/**/*.a", "lib/cmake", "lib/pkgconfig", "lib/python3*/config-*"],
    *["compiler_compat", "man", "share/aclocal", "share/cmake", "share/doc", "share/info", "share/man"],
    *["lib/terminfo", "share/terminfo", "share/zoneinfo", "lib/python3*/ensurepip", "lib/python3*/idlelib"],
]
USED_PROGRAMS = re.compile(r"python[\d.]*|mpirun|mpiexec|prte.*|prun|.*_info")


class InstallError(Exception):
    pass


@dataclass
class Package:
    url: str
    sha256: str
    depends: list[str]
    files: list[str]


def read_packages(environment: Path) -> dict[str, Package]:
    records = (json.loads(path.read_bytes()) for path in (environment / "conda-meta").glob("*.json"))
    return {
        record["name"]: Package(
            record["url"],
            record["sha256"],
            [re.split("[ =<>]", spec)[0] for spec in record["depends"]],
            record["files"],
        )
        for record in records
    }


def loaded_libraries(programs: Iterable[Path]) -> set[Path]:
    listing = subprocess.run(["ldd", *programs], check=True, stdout=subprocess.PIPE, text=True).stdout
    return {Path(path).resolve() for path in re.findall(r"=> (/.*) \(0x", listing)}


def loaded_from(environment: Path, programs: Iterable[Path]) -> set[str]:
    home = environment.resolve()
    return {str(path.relative_to(home)) for path in loaded_libraries(programs) if path.is_relative_to(home)}


def needed_packages(environment: Path, loaded: set[str]) -> dict[str, Package]:
    """Those that hold these libraries, and all that they depend on, which covers what is loaded later."""
    packages = read_packages(environment)
    waiting = [DRAWS_FIGURES, *(name for name, package in packages.items() if not loaded.isdisjoint(package.files))]
    needed = {}
    while waiting:
        name = waiting.pop()
        # A virtual package, such as __glibc, is not among them.
        if name in packages and name not in needed and name not in NEVER_RUN:
            needed[name] = packages[name]
            waiting += packages[name].depends
    return needed


def remove_unused_files(runtime: Path) -> None:
    unused = [path for pattern in UNUSED_FILES for path in runtime.glob(pattern)]
    unused += [path for path in runtime.glob("*bin/*") if not USED_PROGRAMS.fullmatch(path.name)]
    for path in unused:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def make_runtime(runtime: Path, packages: dict[str, Package], manager: str) -> None:
    """By URL and checksum, so no solver can choose another build. One that is as wanted is left for running sweeps."""
    # Some packages have their folder written into them, so one that was moved is not as wanted.
    wanted = "\n".join([f"# {runtime}", "@EXPLICIT", *sorted(f"{p.url}#{p.sha256}" for p in packages.values()), ""])
    record = runtime / "sweepmap-packages.txt"
    if record.exists() and record.read_text() == wanted:
        return
    if runtime.exists():
        if any(runtime.iterdir()) and not (runtime / "conda-meta").is_dir():
            raise InstallError(f"{runtime} holds files that are not sweepmap's. Move them, or install elsewhere.")
        record.unlink(missing_ok=True)
        shutil.rmtree(runtime)
    # Symbolic links would lead into the package cache, which the user may delete.
    no_links = {
        f"{tool}_{when}": "false" for tool in ("CONDA", "MAMBA") for when in ("ALLOW_SOFTLINKS", "ALWAYS_SOFTLINK")
    }
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.write(wanted)
        listing.flush()
        command = [manager, "create", "--yes", "--quiet", "--prefix", str(runtime), "--file", listing.name]
        done = subprocess.run(command, env=os.environ | no_links, capture_output=True, text=True)
    if done.returncode != 0:
        raise InstallError(
            f"{manager} could not make {runtime}. Mend this, and install again:\n{done.stdout}{done.stderr}"
        )
    remove_unused_files(runtime)
    record.write_text(wanted)
