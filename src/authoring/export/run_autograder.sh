#!/bin/sh
# Gradescope runs this for each submission.
{environment}
# The results say how it went, and not the exit code. After a fault of ours they hold no score.
../runtime/judge run {arguments} --format gradescope ../submission >../results/results.json ||
  [ -s ../results/results.json ]
