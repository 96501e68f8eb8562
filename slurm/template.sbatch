#!/bin/bash
# A sweep, as `sweepmap submit` writes it. It queues itself again until the sweep is done.
# Jobs for one output folder have one name, and so wait for each other.
#SBATCH --dependency=singleton
#SBATCH --requeue
#SBATCH --no-kill
#SBATCH --open-mode=append
#@DIRECTIVES@

# USR1 warns that the time limit is near. TERM is scancel or pre-emption, after which Slurm decides what comes next.
pid='' warned='' ended=''
trap 'warned=1; [[ -z $pid ]] || kill -USR1 "$pid"' USR1
trap 'ended=1' TERM

# A job that submits the next one tells it how many nodes it asked for, and which jobs came before.
asked_nodes=${1:-@MOST_NODES@} earlier_jobs=${2:-}
set --
# The next job starts from these, less what describes this one.
mapfile -d '' first_variables < <(env -0 | grep -zvE @JOB_VARIABLES@)

# As they were at submission, for sites that pass no variables to a job.
#@VARIABLES@
export SLURM_EXPORT_ENV=ALL
cd @FOLDER@ || exit 2

# Of the site's own lines, and not of the files that they source.
trap '((${#BASH_SOURCE[@]} > 1)) || echo "sweepmap: a line of setup failed: $BASH_COMMAND" >&2' ERR
#@SETUP@

trap - ERR
set +eu
cd @FOLDER@ || exit 2 # Again, as the set-up may have left it.
sweepmap=@SWEEPMAP@
out=@OUT@
launcher=(@LAUNCHER@)
arguments=(@ARGUMENTS@)
restarts=@RESTARTS@
ranks_per_node=@RANKS_PER_NODE@
least_nodes=@LEAST_NODES@
runs_per_node=@RUNS_PER_NODE@ # 0 if the site file fixes the nodes in another way.

export HF_HUB_OFFLINE=1 # `submit` has fetched the models.
export SWEEPMAP_EARLIER_JOBS=$earlier_jobs
# A launcher's own status cannot tell a failed run from a lost rank.
exit_file=$out/.exit-$SLURM_JOB_ID
left_file=@LEFT_FILE@

say() { echo "sweepmap: $*" >&2; }
saved() { "$sweepmap" status "$out" --saved; }

launch() {
  local cores=${SLURM_CPUS_PER_TASK:-1}
  if [[ ${launcher[0]} == *srun ]]; then
    # Slurm's PMIx may be another version than ours. These two choices work across versions.
    export PMIX_MCA_gds=${PMIX_MCA_gds:-hash} PMIX_MCA_psec=${PMIX_MCA_psec:-native}
    export SRUN_CPUS_PER_TASK=$cores
  else
    # mpirun starts one task on each other node, which must get all that the job has there and not one rank's share.
    [[ -z $SLURM_GPUS_PER_TASK ]] || export SLURM_GPUS_PER_NODE=$SLURM_GPUS_ON_NODE
    unset SLURM_TRES_BIND SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK SLURM_GPUS_PER_TASK SLURM_TRES_PER_TASK
    [[ $OMP_NUM_THREADS =~ ^[1-9][0-9]*$ && $OMP_NUM_THREADS -lt $cores ]] || export OMP_NUM_THREADS=$cores
  fi
  exec "${launcher[@]}" "$sweepmap" "${arguments[@]}" --exit-file "$exit_file"
}

# Both launchers read these.
put_ranks_on() {
  local count
  count=$(scontrol show hostnames "$1" | wc -l)
  export SLURM_JOB_NODELIST=$1 SLURM_NODELIST=$1 SLURM_JOB_NUM_NODES=$count SLURM_NNODES=$count
  export SLURM_NTASKS=$((count * ranks_per_node)) SLURM_NPROCS=$((count * ranks_per_node))
  export SLURM_NTASKS_PER_NODE=$ranks_per_node SLURM_TASKS_PER_NODE="$ranks_per_node(x$count)"
}

# Slurm takes a dead node out of the job, but not out of its variables.
keep_to_nodes_left() {
  local list
  list=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format=%N)
  [[ -n $list && $list != "$SLURM_JOB_NODELIST" ]] || return
  say "a node is lost; going on with $list"
  put_ranks_on "$list"
}

# Under --no-kill, a job that loses this script's own node keeps the others, idle, until its time is up. So one of
# those looks out for that.
# shellcheck disable=SC2329 # It is run there.
requeue_on_losing() {
  local list
  while sleep 20; do
    list=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format=%N) || continue
    list=$(scontrol show hostnames "$list") || continue
    [[ -z $list ]] || grep -qxF "$1" <<<"$list" || scontrol requeue "$SLURM_JOB_ID" || scancel "$SLURM_JOB_ID"
  done
}

post_lookout() {
  ((SLURM_JOB_NUM_NODES > 1)) && ! kill -0 "$lookout" 2>/dev/null || return
  srun --overlap --nodes=1 --ntasks=1 --ntasks-per-node=1 --exclude="$SLURMD_NODENAME" --mpi=none --input=none \
    --output=none "$BASH" -c "$(declare -f requeue_on_losing); requeue_on_losing $SLURMD_NODENAME" &>/dev/null &
  lookout=$!
}

submit_on_at_most() {
  local number nodes=()
  ((runs_per_node == 0)) || nodes=("--nodes=$(($1 < least_nodes ? $1 : least_nodes))-$1")
  number=$(env -i "${first_variables[@]}" ${SLURM_CONF:+"SLURM_CONF=$SLURM_CONF"} \
    sbatch --parsable "${nodes[@]}" "$0" "$1" "$earlier_jobs $SLURM_JOB_ID") || return
  say "the sweep goes on as job ${number%%;*}"
}

# A range of nodes is asked for by its cores, and not by its ranks.
[[ -n $SLURM_NTASKS_PER_NODE ]] || ((runs_per_node == 0)) || put_ranks_on "$SLURM_JOB_NODELIST"
saved_before=$(saved)
status='' runs_left='' lookout=''
for ((start = 0; start <= restarts; start++)); do
  [[ -z $warned$ended ]] || break
  if ((start > 0)); then
    say "the launcher failed, or lost a rank or node; starting again ($start of $restarts)"
    keep_to_nodes_left
  fi
  if ! echo lost >"$exit_file"; then
    say "cannot write in $out. If the disk is full, make room, then submit again."
    exit 75
  fi
  post_lookout
  launch &
  pid=$!
  # A signal ends the wait, but not the launcher.
  while kill -0 "$pid" 2>/dev/null; do wait "$pid"; done
  pid=''
  status=$(grep -x '[0-9]*' "$exit_file")
  runs_left=$(grep -sx '[0-9]*' "$left_file")
  rm -f "$exit_file" "$left_file"
  [[ -z $status ]] || break
done

[[ -z $ended ]] || exit "${status:-75}"
if [[ -z $status$warned ]]; then
  say "the sweep was cut short $((restarts + 1)) times. See why above, then submit it again."
  exit 75
fi
[[ ${status:-75} == 75 ]] || exit "$status"
if [[ $(saved) == "$saved_before" ]]; then
  say "this job saved no new work, so it is not requeued. See why above, or give it more time."
  exit 75
fi
# A requeued job asks for as many nodes as before, so one that needs fewer is a new job.
if ((runs_left > 0 && runs_per_node > 0 && runs_left <= (asked_nodes - 1) * runs_per_node)); then
  say "fewer nodes will do for the runs that are left ($runs_left)"
  submit_on_at_most $(((runs_left + runs_per_node - 1) / runs_per_node)) && exit 75
fi
say "requeueing"
scontrol requeue "$SLURM_JOB_ID" || [[ -n $ended ]] || {
  say "Slurm does not requeue this job; submitting another"
  submit_on_at_most "$asked_nodes" || say "Slurm takes no job from here either. The work is saved; submit it again."
}
exit 75
