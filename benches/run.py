#!/usr/bin/env python3
"""Times `judge` against the least that could be done, and against its peers where they are installed.

The peers: `pip install online-judge-tools bapctools`, and `apt install bubblewrap`.
"""

import argparse
import shlex
import subprocess
import tempfile
from pathlib import Path

import batches
import runtimes
import suites
import workloads
from race import Track

HERE = Path(__file__).resolve().parent


def main() -> None:
    known = {workload.__name__: workload for workload in workloads.ALL + runtimes.ALL + suites.ALL + batches.ALL}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of: {', '.join(known)} (default: all)")
    parser.add_argument("--rounds", type=int, default=9, help="how often each quick command is timed")
    parser.add_argument("--judge", type=Path, help="the binary to time (default: a release build)")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(known):
        parser.error(f"unknown workload: {', '.join(unknown)}")
    if not options.judge:
        subprocess.run(["cargo", "build", "--release"], cwd=HERE, check=True)
    judge = (options.judge or HERE.parent / "target/release/judge").resolve()

    with tempfile.TemporaryDirectory() as folder:
        track = Track(Path(folder), shlex.quote(str(judge)), options.rounds)
        for tool in ("floor", "peak"):
            workloads.build(track, tool, (HERE / f"{tool}.c").read_text())
        print("Median time, its range, the median ratio to the first line, and the largest process.")
        for name in options.workloads or known:
            known[name](track)


if __name__ == "__main__":
    main()
