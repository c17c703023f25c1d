#!/bin/sh
#SBATCH --job-name=judge-shard
#SBATCH --requeue
#SBATCH --open-mode=append
# One shard. When it is requeued, it carries on from the results that it saved.
shards=$1 out=$2
shift 2
exec judge grade "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$out/shards/$SLURM_ARRAY_TASK_ID" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}"
