#!/usr/bin/env bash
# Makes build/gpu-kit.tar.xz, with which run.sh needs only PyTorch and a compiler on a GPU machine that has no network.
# It holds Debian's GoogleTest and Google Benchmark; sweepmap and mpirun with their libraries; and the trainer but for
# its engine, which is built there. Run it as `./dev exec tests/gpu/pack.sh`, on Debian.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$PWD/build/release
kit=$(mktemp -d)
trap 'rm -rf "$kit"' EXIT
cmake --build "$build" --target programs faults

mkdir "$kit"/{bin,lib,share}
library=$(apt-cache depends libbenchmark-dev | grep -oE 'libbenchmark[0-9][^ ]*')
(cd "$kit" && apt-get download -qq libgtest-dev libgmock-dev libbenchmark-dev "$library")
for package in "$kit"/*.deb; do dpkg-deb --extract "$package" "$kit"; done
rm "$kit"/*.deb

cp "$build"/bin/{sweepmap,libfaults.so} "$CONDA_PREFIX"/bin/{mpirun,prterun,prted} "$kit/bin"
ldd "$kit"/bin/* "$CONDA_PREFIX"/bin/{mpirun,prterun} 2>/dev/null |
  awk -v prefix="$CONDA_PREFIX" 'index($3, prefix) == 1 { print $3 }' | xargs -d '\n' realpath -s | sort -u | xargs -d '\n' cp -Lft "$kit/lib"
cp -r "$CONDA_PREFIX"/share/{openmpi,pmix,prte} "$kit/share"
mapfile -t objects < <(find "$build/src/trainer/CMakeFiles/sweepmap-trainer.dir" -name '*.o')
mapfile -t archives < <(find "$build/src" -name '*.a' ! -name libsweepmap_engine.a)
ld --relocatable "${objects[@]}" --start-group "${archives[@]}" --end-group -o "$kit/trainer.o"
strip --strip-debug "$kit"/lib/*

tar --create --directory "$kit" . | xz -1 --threads 0 >build/gpu-kit.tar.xz
du -h build/gpu-kit.tar.xz
