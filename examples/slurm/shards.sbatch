#!/bin/sh
# Runs one proviso command as a Slurm job array, with one shard for each task:
#
#   sbatch --array=1-8 --wait shards.sbatch results check libvendor.a vendor.h
#   proviso merge results
#
# The present folder must be shared among the nodes. Set PROVISO if the program is not on the PATH.
#SBATCH --job-name=proviso
#SBATCH --array=1-4
#SBATCH --output=proviso-%A-%a.log
#SBATCH --requeue
set -u
results=$1
analysis=$2
shift 2
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT
"${PROVISO:-proviso}" "$analysis" --shard "$shard" --results "$results" --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"

# A verdict, whatever it is, is no failure of the task.
case $? in 0 | 1 | 3) ;; *) exit 1 ;; esac
