#!/bin/bash
# A sweep, as `sweepmap submit` writes it. It requeues itself until the sweep is done.
# Jobs for one output folder have one name, and so wait for each other.
#SBATCH --dependency=singleton
#SBATCH --requeue
#SBATCH --open-mode=append
#@DIRECTIVES@

# USR1 warns that the time limit is near. TERM is scancel or pre-emption, after which Slurm decides what comes next.
pid='' warned='' ended=''
trap 'warned=1; [[ -z $pid ]] || kill -USR1 "$pid"' USR1
trap 'ended=1' TERM
cd @FOLDER@ || exit 2

#@SETUP@

set +eu
cd @FOLDER@ || exit 2 # Again, as the set-up may have left it.
sweepmap=@SWEEPMAP@
out=@OUT@
launcher=(@LAUNCHER@)
arguments=(@ARGUMENTS@)
restarts=@RESTARTS@

export HF_HUB_OFFLINE=1 # `submit` has fetched the models.
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}
# A launcher's own status cannot tell a failed run from a lost rank.
exit_file=$out/.exit-$SLURM_JOB_ID

saved() { "$sweepmap" status "$out" --saved; }

saved_before=$(saved)
status=''
for ((start = 0; start <= restarts; start++)); do
  [[ -z $warned$ended ]] || break
  ((start == 0)) || echo "sweepmap: the launcher failed, or lost a rank or node; starting again ($start of $restarts)" >&2
  if ! echo lost >"$exit_file"; then
    echo "sweepmap: cannot write in $out. If the disk is full, make room, then submit again." >&2
    exit 75
  fi
  "${launcher[@]}" "$sweepmap" run --wait 2m --exit-file "$exit_file" "${arguments[@]}" &
  pid=$!
  # A signal ends the wait, but not the launcher.
  while kill -0 "$pid" 2>/dev/null; do wait "$pid"; done
  pid=''
  status=$(grep -x '[0-9]*' "$exit_file")
  rm -f "$exit_file"
  [[ -z $status ]] || break
done

[[ -z $ended ]] || exit "${status:-75}"
if [[ -z $status$warned ]]; then
  echo "sweepmap: the sweep was cut short $((restarts + 1)) times. See why above, then submit it again." >&2
  exit 75
fi
[[ ${status:-75} == 75 ]] || exit "$status"
if [[ $(saved) == "$saved_before" ]]; then
  echo "sweepmap: this job saved no new work, so it is not requeued. See why above, or give it more time." >&2
  exit 75
fi
echo "sweepmap: requeueing" >&2
scontrol requeue "$SLURM_JOB_ID"
exit 75
