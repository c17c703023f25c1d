"""The workloads whose time is mostly a runtime or a toolchain starting. They use the first of each in PATH."""

import itertools
import shutil

from race import Runner, Track
from workloads import SUM, all_full_marks, sums

PYTHON_SUM = "a, b = map(int, input().split())\nprint(a + b)\n"
NUMPY_SUM = "import numpy as np\nprint(np.array(input().split(), dtype=int).sum())\n"

JAVA_SUM = """import java.util.Scanner;
public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        System.out.println(in.nextLong() + in.nextLong());
    }
}
"""

GO_SUM = 'package main\nimport "fmt"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b + a/1e6*VERSION) }\n'


def real_python(track: Track) -> str:
    """A version manager's shim would slow the loop down, and flatter `judge`."""
    return track.shell("python3 -c 'import sys; print(sys.executable)'").strip()


def can_import(track: Track, library: str) -> bool:
    found = track.run(["python3", "-c", f"import {library}"]).returncode == 0
    if not found:
        print(f"\nSkipped: {library} is not installed")
    return found


def against_loop(
    track: Track, title: str, sources: list[str], name: str, build: str, run: str, tests: int = 20, rounds: int = 3
) -> None:
    """Grades a class from an empty cache. The loop has no sandbox, and runs its commands in each student's folder."""
    track.shell("rm -rf course")
    for student, source in enumerate(sources):
        track.write(f"course/student{student}/{name}", source)
    problem = sums(track, tests)
    check = f'for t in ../../{problem}/*.in; do {run} < $t | cmp - ${{t%in}}out || exit 1; done'
    track.write("loop.sh", f"ls -d looped/* | xargs -P $(nproc) -n 1 sh -c 'cd $0 && {build} && {check}'")
    loop = Runner("parallel shell loop", "sh loop.sh", before=lambda: track.shell("rm -rf looped; cp -r course looped"))
    command = f"{track.judge} grade course -p {problem} --out graded"
    judge = Runner("judge grade", command, before=lambda: track.shell("rm -rf cache graded"))
    track.race(f"{title}, by {tests} tests, cold", [loop, judge], rounds=min(track.rounds, rounds), warm=0)
    all_full_marks(track, "graded")


def c(track: Track) -> None:
    """Nearly all of the time is the compiler's. The loop gives it the flags that `judge` does."""
    sources = [f"// {student}\n{SUM}" for student in range(100)]
    build = "gcc -O2 -std=gnu17 -Wreturn-type -pipe -DONLINE_JUDGE -I. -o program main.c -lm -pthread"
    against_loop(track, "100 small C programs", sources, "main.c", build, "./program", tests=6, rounds=9)


def python_class(track: Track, title: str, source: str) -> None:
    # As in the sandbox, numpy gets one thread. Starting more would slow the loop down.
    interpreter = f"OPENBLAS_NUM_THREADS=1 {real_python(track)}"
    sources = [f"# {student}\n{source}" for student in range(100)]
    against_loop(track, title, sources, "main.py", f"{interpreter} -m py_compile main.py", f"{interpreter} main.py")


def python(track: Track) -> None:
    python_class(track, "100 Python students", PYTHON_SUM)


def numpy(track: Track) -> None:
    if can_import(track, "numpy"):
        python_class(track, "100 Python students who import numpy", NUMPY_SUM)


def java(track: Track) -> None:
    sources = [f"// {student}\n{JAVA_SUM}" for student in range(40)]
    against_loop(track, "40 Java students", sources, "Main.java", "javac Main.java", "java Main")


def go(track: Track) -> None:
    if not shutil.which("go"):
        print("\nSkipped: Go is not installed")
        return
    versions = itertools.count()

    def change() -> None:
        track.write("edit.go", GO_SUM.replace("VERSION", str(next(versions))))

    plain = Runner("floor: warm go build", "go build -o edit edit.go", before=change)
    judge = Runner("judge", f"{track.judge} run -p {sums(track, 1)} edit.go", says="1 of 1", before=change)
    track.race(f"A further Go program, with {track.shell('go env GOVERSION').strip()}", [plain, judge])


def matplotlib(track: Track) -> None:
    if not can_import(track, "matplotlib"):
        return
    track.write("draw.py", f"import matplotlib.pyplot\n{PYTHON_SUM}")
    tests = sums(track, 1)
    outside = Runner("floor: a warm run outside", f"sh -c 'OPENBLAS_NUM_THREADS=1 {real_python(track)} draw.py < {tests}/1.in'")
    judge = Runner("judge", f"{track.judge} run -p {tests} draw.py --time-limit 10", says="1 of 1")
    track.race("One test that imports matplotlib", [outside, judge])


ALL = [c, python, numpy, java, go, matplotlib]
