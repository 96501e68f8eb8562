#!/usr/bin/env bash
# usage: tests/install/try_installs.sh [clone] [conda]
# Installs the last commit from a clone by git URL and from its conda package, deletes the clone, and runs the
# quickstart with each from an empty folder. Needs micromamba and conda-forge; about 15 minutes on two cores.
set -euo pipefail
url=file://$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

install_clone() { "$work/checkout/dev" install "$work/clone"; }

install_conda() {
  micromamba create --yes --quiet --prefix "$work/builder" --channel conda-forge rattler-build
  "$work/builder/bin/rattler-build" build --recipe "$work/checkout/packaging" --channel conda-forge \
    --output-dir "$work/channel"
  micromamba create --yes --quiet --prefix "$work/conda" --channel "file://$work/channel" --channel conda-forge sweepmap
  rm -rf "$work/builder" "$work/channel"
}

# With nothing of this shell's environment, so that only the installation can supply what is needed.
run_quickstart() {
  mkdir "$work/$1-user"
  cd "$work/$1-user"
  local sweepmap=(env -i HOME="$PWD" PATH="$work/$1/bin:/usr/bin:/bin" sweepmap)
  "${sweepmap[@]}" --version
  "${sweepmap[@]}" run quickstart --slots "$(nproc)"
  test -s out/quickstart/report/index.html
  test -s out/quickstart/report/removal.png
  echo "try_installs: the quickstart ran from the $1 install"
}

(($# > 0)) || set -- clone conda
git clone --quiet "$url" "$work/checkout"
for kind in "$@"; do
  case $kind in
    clone) install_clone ;;
    conda) install_conda ;;
    *)
      echo "usage: tests/install/try_installs.sh [clone] [conda]" >&2
      exit 2
      ;;
  esac
done
rm -rf "$work/checkout"
for kind in "$@"; do run_quickstart "$kind"; done
