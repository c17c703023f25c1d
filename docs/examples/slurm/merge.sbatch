#!/bin/sh
#SBATCH --job-name=judge-merge
# Joins the shards into OUT/graded.
shards=$1 out=$2
set --
for shard in $(seq "$shards"); do
    set -- "$@" "$out/shards/$shard"
done
exec judge merge "$@" --out "$out/graded"
