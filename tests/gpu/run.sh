#!/usr/bin/env bash
# Builds the engine against the PyTorch that python3 imports, tests it on the GPU, and times it beside its peers.
# Needs g++, CMake, CUDA's toolkit, and python3 with torch, transformers, peft, accelerate, h5py and pytest.
# GoogleTest and Google Benchmark come from the system or from pack.sh's kit. Whole runs need that kit.
set -euo pipefail
cd "$(dirname "$0")/../.."

device=cuda
if [[ ${1:-} == --cpu ]]; then
  device=cpu
  shift
fi
parts=()
while [[ ${1:-} =~ ^(test|runs|bench)$ ]]; do
  parts+=("$1")
  shift
done
((${#parts[@]} > 0 || $# > 0)) || parts=(test bench)
if (($# > 0 && ${#parts[@]} != 1)); then
  echo "usage: tests/gpu/run.sh [--cpu] [test] [runs] [bench]    --cpu tries this script where there is no GPU" >&2
  echo "       tests/gpu/run.sh test|runs|bench ARG...           with arguments for ctest, pytest or compare_gpu.py" >&2
  exit 2
fi

build=$PWD/build/engine-$device
mkdir -p "$build/share/sweepmap"
[[ ! -e build/gpu-kit.tar.xz ]] || tar --extract --file build/gpu-kit.tar.xz --directory "$build"
ln -sfn "$PWD"/{configs,docs,jobs,slurm} "$build/share/sweepmap"
# Conda's package has only a link to the library, whose headers lie beside the real file.
library=$(readlink -f "$(python3 -c 'import torch; print(torch.__path__[0])')/lib/libtorch_cpu.so")
torch=${library%/lib/*}
cmake -S . -B "$build" --log-level=WARNING -DSWEEPMAP_ENGINE_ONLY=ON -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_PREFIX_PATH="$torch;$build/usr;${CONDA_PREFIX:-}" -Wno-dev
cmake --build "$build" --parallel "$(nproc)"
export PATH=$build/bin:$PATH
[[ $device == cpu ]] || export SWEEPMAP_EXPECT_GPU=1

run_part() {
  case $1 in
    # A process for each test, because a graph that fails to record leaves CUDA unfit for the next.
    test) OMP_NUM_THREADS=2 ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}" ;;
    runs)
      LD_LIBRARY_PATH=$build/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} OPAL_PREFIX=$build PRTE_PREFIX=$build \
        PMIX_PREFIX=$build OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 python3 -m pytest tests/gpu "${@:2}"
      ;;
    bench) python3 tests/bench/compare_gpu.py --device "$device" ${PEER_SECONDS:+--seconds "$PEER_SECONDS"} "${@:2}" ;;
  esac
}

status=0
for part in "${parts[@]}"; do run_part "$part" "$@" || status=$?; done
exit "$status"
