#!/usr/bin/env bash
# Runs the Slurm tests on Debian 13's Slurm 24.11. The first time, it puts that system in sweepmap's cache with
# debootstrap, from the mirror that this machine's apt uses. Needs root. Arguments go to pytest.
#   ./dev exec tests/cluster/newer_slurm.sh
set -euo pipefail
cd "$(dirname "$0")/../.."
system=${SWEEPMAP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sweepmap}/debian-13

if [[ ! -e $system/.complete ]]; then
  command -v debootstrap >/dev/null || apt-get -qq install --yes debootstrap
  # shellcheck disable=SC2016 # apt fills it in.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Identifier: Packages' | grep -v security | sed -n 1p)
  # libpmix-dev needs automake by a name that debootstrap cannot resolve.
  packages=slurmctld,slurmd,slurm-client,munge,libpmix-dev,automake
  # With mounts of its own, so that none can be left behind.
  rm -rf "$system"
  unshare --mount debootstrap --variant=minbase --include="$packages" trixie "$system" "$mirror"
  touch "$system/etc/hosts" "$system/.complete"
fi
(($# > 0)) || set -- tests/cluster/test_slurm*.py
SWEEPMAP_SLURM_SYSTEM=$system exec python -m pytest "$@"
