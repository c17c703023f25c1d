"""An output validator of the ICPC format, which asks a checker or an interactor in the protocol that it speaks.

Arguments: ROLE=PROTOCOL[,ROLE=PROTOCOL] INPUT ANSWER FEEDBACK [FLAG...]. The script start-ROLE starts each program.
These flags are the adapter's own, and any others go to the program:

  adapter:scale=N   The program's points are out of N, and not out of 1.
  adapter:share=N   The test earns its share of N points.
  adapter:whole=N   The test earns N points, or is rejected. With neither flag it is only accepted or rejected.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

ACCEPTED, REJECTED = 42, 43
# A checker that works in floating point may miss full marks by this share.
SLACK = 1e-9
TRACES = (b"Traceback (most recent call last):", b"Exception in thread ")


class Test:
    def __init__(self, arguments: list[str], output: Path) -> None:
        self.input, self.answer, feedback, *flags = arguments
        self.feedback = Path(feedback)
        self.output = output
        own = (flag[len("adapter:") :].split("=") for flag in flags if flag.startswith("adapter:"))
        self.settings = {name: float(value) for name, value in own}
        self.flags = [flag for flag in flags if not flag.startswith("adapter:")]

    def run(
        self,
        role: str,
        arguments: list[str],
        stdin: IO[bytes] | None = None,
        stdout: int | None = None,
        pipes: tuple[int, ...] = (),
        folder: Path | None = None,
    ) -> subprocess.CompletedProcess[bytes]:
        """The program ignores SIGPIPE as Python does, so that it outlives a solution that has ended."""
        command = ["sh", str(Path(__file__).with_name(f"start-{role}")), *arguments]
        ended = subprocess.run(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            pass_fds=pipes,
            cwd=folder,
            restore_signals=False,
            check=False,
        )
        with open(self.feedback / "judgemessage.txt", "ab") as message:
            message.write(ended.stderr)
        return ended

    def share_of(self, points: bytes) -> float:
        scale = self.settings.get("scale", 1)
        return float(points) / scale if scale else 1


def testlib(test: Test, role: str) -> float:
    flags = test.flags if role == "checker" else []
    ended = test.run(role, [test.input, str(test.output), test.answer, *flags])
    code = ended.returncode

    def says(pattern: bytes) -> re.Match[bytes] | None:
        """A checker often quotes the output, so a text that the output holds too is not believed."""
        found = re.search(pattern, ended.stderr, re.MULTILINE)
        return found if found and found[0].strip() not in test.output.read_bytes() else None

    partial = says(rb"^partially correct \((\d{1,3})\)")
    if partial and code - int(partial[1]) in (0, 50):
        return int(partial[1]) / 100
    if code == 0 and not partial and not says(rb"^wrong (answer|output format)\b(?=.*\s*\Z)"):
        return 1
    if code in (1, 2, 4, 8) and not any(says(b"^" + re.escape(trace)) for trace in TRACES):
        return 0
    points = says(rb"^\s*points (\S+)") or re.search(rb"^\s*points (\S+)", ended.stderr, re.MULTILINE)
    if code == 7 and points:
        return test.share_of(points[1])
    sys.exit(f"the {role} failed, with exit code {code}")


def icpc(test: Test, role: str) -> float:
    with open(test.output, "rb") as output:
        arguments = [test.input, test.answer, f"{test.feedback}/", *test.flags]
        code = test.run(role, arguments, stdin=output if role == "checker" else None).returncode
    if code not in (ACCEPTED, REJECTED):
        sys.exit(f"the {role} failed, with exit code {code}")
    share = 1.0
    for name, read in (("score.txt", test.share_of), ("score_multiplier.txt", float)):
        if (file := test.feedback / name).exists():
            share = read(file.read_bytes())
            file.unlink()
    return share if code == ACCEPTED else 0


def cms(test: Test, role: str) -> float:
    if role == "checker":
        ended = test.run(role, [test.input, test.answer, str(test.output)], stdout=subprocess.PIPE)
        return first_number(ended, ended.stdout)
    ended = test.run(role, [test.input, test.answer])
    return first_number(ended, ended.stderr)


def manager(test: Test, role: str) -> float:
    pipes = (os.dup(0), os.dup(1))
    folder = test.output.parent
    with open(shutil.copy(test.input, folder / "input.txt"), "rb") as stdin:
        ended = test.run(role, [f"/dev/fd/{pipe}" for pipe in pipes], stdin, subprocess.PIPE, pipes, folder)
    return first_number(ended, ended.stdout)


def first_number(ended: subprocess.CompletedProcess[bytes], text: bytes) -> float:
    ended.check_returncode()
    return float(text.split(b"\n")[0])


def judge(test: Test, programs: dict[str, str]) -> int:
    protocols = {"testlib": testlib, "icpc": icpc, "cms": cms, "manager": manager}
    test.output.write_bytes(b"" if "interactor" in programs else sys.stdin.buffer.read())
    share = 1.0
    # A checker after an interactor reads the file that it wrote. The earlier score stands unless the checker gives one.
    for role, protocol in programs.items():
        given = protocols[protocol](test, role) if share > 0 else 0
        share = share if given == 1 else given
    if not 0 <= share <= 1 + SLACK:
        sys.exit(f"the score {share} is not from 0 to 1")

    next_pass = test.feedback / "nextpass.in"
    is_whole = share >= 1 - SLACK
    if share == 0 or not (is_whole or "share" in test.settings or next_pass.exists()):
        return REJECTED
    points = test.settings.get("share", test.settings.get("whole"))
    if points is not None and not next_pass.exists():
        (test.feedback / "score.txt").write_text(f"{points if is_whole else points * share}\n")
    return ACCEPTED


def main() -> None:
    programs = dict(pair.split("=") for pair in sys.argv[1].split(","))
    with tempfile.TemporaryDirectory() as folder:
        code = judge(Test(sys.argv[2:], Path(folder, "output")), programs)
    sys.exit(code)


main()
