#!/bin/sh
# Gradescope runs this for each submission.
set -eu
cd "$(dirname "$0")"
[ -f judge ] || cd source

mkdir -p ../results
chmod +x judge
# Exit code 1 is a submission that failed a test.
./judge run {arguments} --format gradescope ../submission >../results/results.json || [ $? = 1 ]
