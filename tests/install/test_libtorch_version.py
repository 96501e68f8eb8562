import subprocess

import pytest
from support import ROOT


@pytest.mark.parametrize(("minor", "folder"), [(8, "csrc/api/include/torch"), (9, "headeronly")])
def test_a_libtorch_for_cuda_that_is_too_old_is_refused_before_compiling(tmp_path, minor, folder):
    torch = tmp_path / "torch"
    (torch / "lib").mkdir(parents=True)
    for name in ["libtorch_cpu.so", "libtorch_cuda.so"]:
        (torch / "lib" / name).touch()
    (torch / "include/torch" / folder).mkdir(parents=True)
    header = f"#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR {minor}\n"
    (torch / "include/torch" / folder / "version.h").write_text(header)
    command = ["cmake", "-S", ROOT, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={torch}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert f"is version 2.{minor}. With CUDA, sweepmap needs 2.10 or later" in " ".join(done.stderr.split())
