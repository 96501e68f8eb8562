#!/usr/bin/env bash
# Unpacks Debian's GoogleTest and Google Benchmark into build/unpacked, to be copied to a GPU machine that has no network.
set -euo pipefail
unpacked=$(readlink -f "$(dirname "$0")/../..")/build/unpacked
rm -rf "$unpacked"
mkdir -p "$unpacked"
cd "$unpacked"
library=$(apt-cache depends libbenchmark-dev | grep -oE 'libbenchmark[0-9][^ ]*')
apt-get download -qq libgtest-dev libgmock-dev libbenchmark-dev "$library"
for package in *.deb; do dpkg-deb --extract "$package" .; done
rm ./*.deb
echo "$unpacked"
