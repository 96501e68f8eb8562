#!/usr/bin/env bash
# usage: ./dev exec tests/fuzz/fuzz.sh SECONDS [TARGET...]
# Fuzzes each of our parsers for so long with libFuzzer, under ASan and UBSan. An input that finds a fault is written
# into corpus/, where it is a failing test until the fault is mended; give it a name that says what it holds.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:?how many seconds for each target?}
shift
# shellcheck disable=SC2046 # The names are single words.
(($# > 0)) || set -- $(ls tests/fuzz/corpus)

build=$PWD/build/fuzz
toolchain="--sysroot=$(g++ -print-sysroot) --gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"
cmake --preset release -B "$build" --log-level=WARNING -DCMAKE_COMPILE_WARNING_AS_ERROR=OFF \
  -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS_RELEASE="-O0 -gline-tables-only" \
  -DCMAKE_CXX_FLAGS="$toolchain -isystem $CONDA_PREFIX/include -D_GLIBCXX_ASSERTIONS \
    -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" \
  -DCMAKE_EXE_LINKER_FLAGS="-L$CONDA_PREFIX/lib -Wl,-rpath,$CONDA_PREFIX/lib" \
  -DOpenMP_CXX_FLAGS=-fopenmp -DOpenMP_CXX_LIB_NAMES=gomp -DOpenMP_gomp_LIBRARY="$CONDA_PREFIX/lib/libgomp.so"
cmake --build "$build" --target fuzzer

status=0
for target in "$@"; do
  rm -rf "$build/scratch"
  mkdir -p "$build/scratch" "$build/corpus/$target"
  echo "fuzz: $target"
  FUZZ_TARGET=$target FUZZ_FOLDER=$build/scratch "$build/bin/fuzzer" -max_total_time="$seconds" -timeout=20 \
    -max_len=4096 -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="tests/fuzz/corpus/$target/" \
    "$build/corpus/$target" "tests/fuzz/corpus/$target" || status=1
done
exit "$status"
