# One or two nodes of four GPUs, with a rank on each GPU. Copy this file and fill in your cluster's names.
partition: gpu
account:
nodes: 1-2
gpus_per_node: 4
cores_per_rank: 4
memory: 96G
time: 12h
launcher: srun --mpi=pmix
setup: []  # Lines of shell, such as "module load cuda".
