#!/usr/bin/env bash
# Runs a sweep across three hosts made of network namespaces, over TCP; kills one host; runs the sweep again on the
# other two; and compares its logits with an unbroken sweep's. Needs root, iproute2 and util-linux:
#   ./dev exec tests/cluster/three_hosts.sh
set -euo pipefail

# mpirun calls this script in place of ssh, with a host and a command.
if [[ ${1:-} == --remote ]]; then
  host=$2
  shift 2
  exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
fi

script=$(readlink -f "$0")
scratch=$(mktemp -d)
hosts=("sweepmap$$a" "sweepmap$$b" "sweepmap$$c")

# A namespace holds only processes that this script started.
kill_host() { ip netns pids "$1" | xargs -r kill -KILL 2>/dev/null || true; }

clean_up() {
  for host in "${hosts[@]}"; do
    kill_host "$host"
    ip netns delete "$host"
    rm -r "/etc/netns/$host"
  done
  rm -rf "$scratch"
}
trap clean_up EXIT

# The bridge is inside the first host, so the real network is not touched.
for i in 0 1 2; do
  host=${hosts[i]}
  ip netns add "$host"
  ip -n "$host" link set lo up
  mkdir -p "/etc/netns/$host"
  for j in 0 1 2; do echo "10.77.0.$((j + 1)) ${hosts[j]}"; done >"/etc/netns/$host/hosts"
  if ((i == 0)); then
    ip -n "$host" link add name lan type bridge
  else
    ip -n "$host" link add name lan type veth peer name "port$i" netns "${hosts[0]}"
    ip -n "${hosts[0]}" link set "port$i" master lan up
  fi
  ip -n "$host" address add "10.77.0.$((i + 1))/24" dev lan
  ip -n "$host" link set lan up
done

cd "$scratch"
cat >job.yaml <<'JOB'
run: {model: toy, train: toy_dev, dev: toy_challenge, epochs: 20, dropout: 0.5, optimizer: {lr: 1e-3}}
sweep: {seed: [1, 2, 3, 4, 5, 6]}
JOB
sweepmap run job.yaml --out unbroken --slots 2 --threads 1 >/dev/null

sweep_on() {
  "$script" --remote "${hosts[0]}" mpirun --host "$(IFS=, && echo "$*")" --bind-to none \
    --prtemca plm_ssh_agent "'$script --remote'" --prtemca plm_ssh_no_tree_spawn 1 --mca pml ob1 --mca btl self,tcp \
    sweepmap run job.yaml --out out --threads 1 --checkpoint-every 0.2s --wait 1m --exit-file ended
}

sweep_on "${hosts[@]}" &
first=$!
until (($(find out -name epoch-5.h5 2>/dev/null | wc -l) >= 3)); do
  kill -0 "$first"
  sleep 0.1
done
sweepmap status out
kill_host "${hosts[2]}"
wait "$first" || true # mpirun may exit with 0 when it loses a host.
if [[ -e ended ]]; then
  echo "The sweep ended before its host was killed." >&2
  exit 1
fi
sweep_on "${hosts[0]}" "${hosts[1]}"

PYTHONPATH=$(dirname "$script")/.. python - <<'PYTHON'
from support.sweeps import assert_same_logits, logits_of, provenances

assert_same_logits(logits_of("out"), logits_of("unbroken"))
hosts = {start["host"] for run in provenances("out") for start in [run, *run.get("resumed_from", [])]}
assert len(hosts) == 3, hosts
print("Three hosts trained, one was killed, and the logits equal an unbroken sweep's.")
PYTHON
