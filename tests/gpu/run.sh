#!/usr/bin/env bash
# Builds the engine against the PyTorch that python3 imports, tests it on the GPU, and times it beside Trainer.
# Needs g++, CMake, CUDA's toolkit, and python3 with torch, transformers and accelerate; no network, data or weights.
# GoogleTest and Google Benchmark come from the system, or from build/unpacked (see pack.sh).
set -euo pipefail
cd "$(dirname "$0")/../.."

device=cuda
if [[ ${1:-} == --cpu ]]; then
  device=cpu
  shift
fi
parts=${*:-test bench}
if [[ ! $parts =~ ^(test|bench|test\ bench)$ ]]; then
  echo "usage: tests/gpu/run.sh [--cpu] [test] [bench]    --cpu tries this script where there is no GPU" >&2
  exit 2
fi

build=$PWD/build/engine-$device
torch=$(python3 -c 'import torch; print(torch.__path__[0])')
cmake -S . -B "$build" --log-level=WARNING -DSWEEPMAP_ENGINE_ONLY=ON -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_PREFIX_PATH="$torch;$PWD/build/unpacked/usr;${CONDA_PREFIX:-}"
cmake --build "$build" --parallel "$(nproc)" --target engine_test gpu_benchmark
export PATH=$build/bin:$PATH
[[ $device == cpu ]] || export SWEEPMAP_EXPECT_GPU=1

status=0
if [[ $parts == *test* ]]; then
  # A process for each test, because a graph that fails to record leaves CUDA unfit for the next.
  ctest --test-dir "$build" --parallel "$(($(nproc) < 8 ? $(nproc) : 8))" --output-on-failure --progress --no-tests=error || status=$?
fi
if [[ $parts == *bench* ]]; then
  python3 tests/bench/compare_gpu.py --device "$device" ${PEER_SECONDS:+--seconds "$PEER_SECONDS"} || status=$?
fi
exit "$status"
