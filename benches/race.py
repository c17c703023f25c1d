"""Times commands against each other, interleaved, so that they meet the same machine."""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Runner:
    """A command, and how it must end: a wrong verdict makes its time worthless."""

    name: str
    command: str
    code: int = 0
    says: str = ""
    before: Callable[[], object] | None = None
    # A slow peer need not run in every round.
    most_rounds: int = 1000
    seconds: list[float] = field(default_factory=list)
    peak_kib: int = 0


@dataclass
class Track:
    """A scratch folder, with a cache and the benchmark's small C programs in it."""

    folder: Path
    judge: str
    rounds: int

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run(self, words: list[str]) -> subprocess.CompletedProcess[str]:
        env = os.environ | {"JUDGE_CACHE_DIR": str(self.folder / "cache")}
        return subprocess.run(
            words,
            cwd=self.folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )

    def shell(self, line: str) -> str:
        done = self.run(["sh", "-c", line])
        if done.returncode:
            sys.exit(f"`{line}` failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def time(self, runner: Runner) -> float:
        if runner.before:
            runner.before()
        start = time.perf_counter()
        done = self.run(["./peak", "peak.txt", *shlex.split(runner.command)])
        seconds = time.perf_counter() - start
        printed = done.stdout + done.stderr
        if done.returncode != runner.code or runner.says not in printed:
            sys.exit(f"`{runner.command}` exited with {done.returncode}:\n{printed[-2000:]}")
        runner.peak_kib = int((self.folder / "peak.txt").read_text())
        return seconds

    def race(self, title: str, runners: list[Runner], rounds: int = 0, warm: int = 1) -> None:
        """Prints each runner's median, its range, and its median ratio to the first in the same round."""
        print(f"\n{title}", flush=True)
        present = []
        for runner in runners:
            program = shlex.split(runner.command)[0]
            if "/" in program or shutil.which(program):
                present.append(runner)
            else:
                print(f"  {runner.name:32} skipped: `{program}` is not installed")
        for number in range(-warm, rounds or self.rounds):
            for runner in present:
                if number < 0 and runner.most_rounds > 3:
                    self.time(runner)
                elif 0 <= number < runner.most_rounds:
                    runner.seconds.append(self.time(runner))
        for runner in present:
            times = runner.seconds
            ratio = statistics.median(a / b for a, b in zip(times, present[0].seconds, strict=False))
            spread = f"({min(times):.3f} to {max(times):.3f})"
            figures = f"{statistics.median(times):8.3f} s {spread:20} {ratio:7.2f}x"
            print(f"  {runner.name:32} {figures} {runner.peak_kib / 1024:6.0f} MiB", flush=True)
