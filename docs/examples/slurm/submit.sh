#!/bin/sh
# Grades a class on a Slurm cluster: a job array with a shard for each task, and a job that merges them.
# Prints the ids of the two jobs. Every node must see `judge`, the submissions, the problems and OUT.
#
#   submit.sh SHARDS OUT SUBMISSIONS -p PROBLEM [more flags of `judge grade`]
#
# Slurm reads a site's settings from the environment, such as SBATCH_PARTITION and SBATCH_TIMELIMIT.
set -eu
[ $# -ge 3 ] || { echo "usage: $0 SHARDS OUT SUBMISSIONS -p PROBLEM [FLAG...]" >&2; exit 2; }
here=$(dirname "$0") shards=$1 out=$2
shift 2
mkdir -p "$out/logs"
array=$(sbatch --parsable --array="1-$shards" --output="$out/logs/shard-%a.txt" \
    "$here/shard.sbatch" "$shards" "$out" "$@")
# After any ending: a shard exits with 2 when a hand-in is ambiguous, and the merge refuses one that is unfinished.
merge=$(sbatch --parsable --dependency="afterany:${array%;*}" --output="$out/logs/merge.txt" \
    "$here/merge.sbatch" "$shards" "$out")
echo "${array%;*} ${merge%;*}"
