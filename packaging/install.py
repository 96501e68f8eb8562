"""For `./dev install`: installs a build with libraries of its own, so that it needs neither checkout nor cache."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from runtime_environment import InstallError, loaded_from, loaded_libraries, make_runtime, needed_packages

PROGRAMS = ["sweepmap", "sweepmap-trainer", "sweepmap-arrow"]
RUNTIME = Path("lib/sweepmap")
READELF = "x86_64-conda-linux-gnu-readelf"  # It comes with the compiler.


def repoint_rpath(program: Path, environment: Path) -> None:
    """From the environment's folders to the runtime's. A site's folders stay, and so does the order."""
    dynamic = subprocess.run([READELF, "-d", program], check=True, stdout=subprocess.PIPE, text=True).stdout
    (old,) = re.findall(r"\(R(?:UN)?PATH\).*?\[(.*)\]", dynamic)
    folders = [
        f"$ORIGIN/../{RUNTIME / folder.relative_to(environment)}" if folder.is_relative_to(environment) else str(folder)
        for folder in map(Path, old.split(":"))
    ]
    new = ":".join(dict.fromkeys(folders))
    if len(new) > len(old):
        raise InstallError(f"{program} has no room for the search path {new}. Give SWEEPMAP_CACHE a longer name.")
    script = f"file(RPATH_SET FILE [=[{program}]=] NEW_RPATH [=[{new}]=])"
    subprocess.run(["cmake", "-P", "/dev/stdin"], input=script, check=True, stdout=subprocess.DEVNULL, text=True)


def link(path: Path, target: Path | str) -> None:
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def describe_size(folder: Path) -> str:
    """Folders and links count as files, as they do for a quota."""
    sizes = [os.lstat(Path(at, name)).st_size for at, folders, files in os.walk(folder) for name in folders + files]
    return f"{len(sizes):,} files, {sum(sizes) / 1e9:.1f} GB"


def install(build: Path, environment: Path, prefix: Path, manager: str, site_mpi: str) -> None:
    runtime = prefix / RUNTIME
    libraries = loaded_from(environment, [build / "bin" / name for name in PROGRAMS])
    make_runtime(runtime, needed_packages(environment, libraries), manager)
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL)
    programs = [prefix / "bin" / name for name in PROGRAMS]
    for program in programs:
        repoint_rpath(program, environment)
    if lost := libraries - loaded_from(runtime, programs):
        raise InstallError(
            f"the installed programs do not load {', '.join(sorted(lost))} from {runtime}. "
            "Delete that folder, unset LD_LIBRARY_PATH, and install again."
        )
    link(prefix / "share/sweepmap/python", "../.." / RUNTIME / "bin/python3")
    # Not into bin/, where it would hide the mpirun of the user's other programs.
    mpirun = Path(site_mpi or runtime) / "bin/mpirun"
    link(prefix / "share/sweepmap/mpirun", mpirun)

    print(f"Installed {programs[0]}. Its launcher is {mpirun}.")
    print(f"It runs with {runtime}: {describe_size(runtime)}.")
    print(f"It was built in {environment}: {describe_size(environment)}.")
    disposable = [build.resolve().parents[1], environment.resolve().parent]
    still_needed = sorted(
        path
        for path in loaded_libraries(programs) | {runtime.resolve()}
        if any(path.is_relative_to(folder) for folder in disposable)
    )
    if still_needed:
        print(f"Keep {still_needed[0]}, which it needs, if you delete the checkout or the cache.")
    else:
        print(f"It needs neither {disposable[0]} nor {disposable[1]}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--environment", type=Path, required=True, help="the conda environment of that build")
    parser.add_argument("--prefix", type=Path, required=True)
    parser.add_argument("--manager", required=True, help="micromamba, mamba or conda")
    parser.add_argument("--site-mpi", default="", help="the folder of a site's own MPI, if the build has that")
    try:
        install(**vars(parser.parse_args()))
    except (InstallError, OSError, subprocess.CalledProcessError) as error:
        print(f"dev: install: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
