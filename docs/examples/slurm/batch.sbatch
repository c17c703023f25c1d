#!/bin/sh
#SBATCH --job-name=judge-batch
#SBATCH --requeue
# One shard of a file of requests. Every node must see `judge`, REQUESTS and OUT.
#
#   sbatch --array=1-SHARDS batch.sbatch SHARDS REQUESTS OUT [more flags of `judge batch`]
#
# OUT/K.jsonl appears once shard K has answered all its requests, so `cat OUT/*.jsonl` holds each reply once. A shard
# that is requeued starts again.
shards=$1 requests=$2 out=$3 shard=$SLURM_ARRAY_TASK_ID
shift 3
mkdir -p "$out"
judge batch "$requests" "$@" --shard "$shard/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" >"$out/$shard.part"
status=$?
# It also exits with 2 when it has answered a bad line, so the replies are counted.
expected=$(awk -v k="$shard" -v n="$shards" '/[^[:space:]]/ && seen++ % n + 1 == k {count++} END {print count + 0}' "$requests")
[ "$(wc -l <"$out/$shard.part")" -eq "$expected" ] && mv "$out/$shard.part" "$out/$shard.jsonl"
exit $status
