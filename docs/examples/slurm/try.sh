#!/bin/bash
# Tries submit.sh on a one-node cluster of its own: kills a shard, requeues it, and compares the grades with those
# of one run. Needs root, `judge` in PATH, Python, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
#
# The cluster lives in private network, mount, UTS and PID namespaces, so all of it ends with this script.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if [ $$ != 1 ]; then
    for tool in judge python3 slurmctld slurmd sbatch munged mungekey ip; do
        command -v $tool >/dev/null || { echo "$tool is not in PATH" >&2; exit 2; }
    done
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    chmod 755 "$work"
    unshare --net --mount --uts --pid --fork --kill-child --mount-proc bash "$0" "$work"
    exit
fi

work=$1
cd "$work"
export SLURM_CONF=$work/slurm.conf JUDGE_CACHE_DIR=$work/cache
trap 'exit 130' INT TERM

# Waits up to five minutes for a command to succeed.
await() {
    for _ in $(seq 1500); do
        "$@" && return
        sleep 0.2
    done
    echo "gave up waiting for: $*" >&2
    tail -n 20 ./*.log out/logs/* >&2
    exit 1
}

isolate() {
    # Slurm then finds no control groups, and can make none.
    mount -t tmpfs -o ro tmpfs /sys/fs/cgroup
    hostname localhost
    ip link set lo up
    # Name lookups skip IPv4 while 127.0.0.1 is the only address.
    ip address add 127.0.0.2/8 dev lo
}

start_cluster() {
    mkdir state spool
    mungekey --create --keyfile munge.key
    munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" --pid-file "$work/munge.pid" \
        --log-file "$work/munge.log" --seed-file "$work/munge.seed"
    echo CgroupPlugin=cgroup/v1 >cgroup.conf
    cat >slurm.conf <<END
ClusterName=judge
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
    slurmctld
    slurmd
    await is_idle
}

# Twelve students who each fail a different number of twenty tests, slowly enough to be caught at it.
make_class() {
    mkdir class double
    for test in $(seq 20); do
        echo "$test" >"double/$test.in"
        echo $((2 * test)) >"double/$test.out"
    done
    for student in $(seq 12); do
        echo "import time; time.sleep(0.05); print(2 * max(int(input()), $student))" >"class/student$student.py"
    done
}

is_idle() { [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; }
is_in_state() { [ "$(squeue --noheader --states all --jobs "$1" --format %T)" = "$2" ]; }
has_ended() { [ -z "$(squeue --noheader --jobs "$1")" ]; }

isolate
start_cluster
make_class
judge grade class -p double --out whole >/dev/null

read -r array merge < <("$here/submit.sh" 3 out class -p double)
shard=${array}_1
await test -s out/shards/1/.grading/journal
# Held, so that the merge does not start in the moment between the shard's death and its requeueing.
scontrol hold "$merge"
scancel --signal KILL --full "$shard"
await has_ended "$shard"
[ ! -e out/shards/1/results.json ] || { echo "the shard ended before it was killed" >&2; exit 1; }
echo "killed shard 1, which had saved $(wc -l <out/shards/1/.grading/journal) of 80 results"
scontrol requeue "$shard"
await is_in_state "$shard" PENDING
scontrol update JobId="$shard" StartTime=now
scontrol update JobId="$merge" Dependency="afterany:$array"
scontrol release "$merge"
await has_ended "$merge"

grep reused out/logs/shard-1.txt
cat out/logs/merge.txt
cmp whole/grades.csv out/graded/grades.csv
diff -r whole/feedback out/graded/feedback
echo "the grades and the feedback are those of one run"
