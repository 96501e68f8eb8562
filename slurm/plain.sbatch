#!/bin/bash
# For those who write their own batch scripts. Run `sweepmap submit JOB --site SITE --dry-run` once on the login node
# to check the job and fetch its models, and then, from a shell that has sweepmap on PATH:
#   sbatch slurm/plain.sbatch jobs/quickstart.yaml --out out
# If the job ends with status 75, or is cut short, submit it again: the sweep goes on.
#SBATCH --job-name=sweepmap
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=2
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@120

export HF_HUB_OFFLINE=1 SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK SLURM_EXPORT_ENV=ALL
export PMIX_MCA_gds=hash PMIX_MCA_psec=native # For a Slurm whose PMIx is another version than ours.
# exec, so that the warning signal reaches srun, which passes it on.
exec srun --mpi=pmix --kill-on-bad-exit=1 --wait=0 sweepmap run "$@"
