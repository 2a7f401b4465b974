#!/bin/bash
# Any job, however long: it saves before the time limit, and queues itself again until it is done.
#   sbatch requeue.sbatch sql -f day.sql --out day.parquet
#SBATCH --job-name=muster
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=1G
#SBATCH --time=00:30:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail

# A job keeps its number when it is requeued. Two minutes before the limit, Slurm sends SIGUSR1 to every rank.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
  muster "$@" --checkpoint "checkpoint-$SLURM_JOB_ID"
status=$?
# A job gets no further if a part that cannot be saved outlasts the limit, so it does not try for ever.
if ((status == 75 && ${SLURM_RESTART_COUNT:-0} < 20)); then scontrol requeue "$SLURM_JOB_ID"; fi
# srun may give 0 for tasks that it could not launch. Only a job that is done leaves its folder empty.
if ((status == 0)); then rmdir "checkpoint-$SLURM_JOB_ID" || exit; fi
exit $status
