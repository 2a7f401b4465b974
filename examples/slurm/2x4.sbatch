#!/bin/bash
# Four cores on each of two nodes: one rank on each, with four threads.
#   sbatch 2x4.sbatch TWEETS PLACES
#SBATCH --job-name=tweets-2x4
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=1G
#SBATCH --time=00:30:00
set -euo pipefail

# Some versions of srun do not inherit --cpus-per-task. `srun --mpi=list` shows what your site has.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
  muster tweets "$1" --places "$2" --out answers --report 2x4.html
