# One node of the default partition, without GPUs. Copy this file and fill in your cluster's names.
partition:
account:
nodes: 1
ranks_per_node: 2
cores_per_rank: 2
time: 4h
launcher: mpirun  # For a Slurm without PMIx: `srun --mpi=list` tells.
setup: []
