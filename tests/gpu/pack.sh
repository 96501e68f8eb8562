#!/usr/bin/env bash
# Unpacks Debian's GoogleTest and Google Benchmark into build/carry, to be copied to a GPU machine that has no network.
set -euo pipefail
carry=$(readlink -f "$(dirname "$0")/../..")/build/carry
rm -rf "$carry"
mkdir -p "$carry"
cd "$carry"
library=$(apt-cache depends libbenchmark-dev | grep -oE 'libbenchmark[0-9][^ ]*')
apt-get download -qq libgtest-dev libgmock-dev libbenchmark-dev "$library"
for package in *.deb; do dpkg-deb --extract "$package" .; done
rm ./*.deb
echo "$carry"
