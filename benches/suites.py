"""Classes that are graded by unit tests, against a loop over the framework's own command.

Each has 20 quick tests, half of them hidden. One student in five has a fault, and no two submissions are the same.
"""

import csv
from collections.abc import Callable
from pathlib import Path

from race import Runner, Track
from runtimes import can_import, real_python

HALF = 10


def against_framework(
    track: Track,
    framework: str,
    students: int,
    solution: Callable[[int, str], dict[str, str]],
    tests: dict[str, str],
    own: str,
) -> None:
    """`solution` gives a student's files, with this for `a + b`. `own` runs the tests in a student's folder."""
    track.shell("rm -rf course suite")
    public, hidden = tests
    track.write(
        "suite/problem.toml", f"[unit]\nframework = '{framework}'\npublic = ['{public}']\nhidden = ['{hidden}']"
    )
    for name, text in tests.items():
        track.write(f"suite/{name}", text)
    for name, text in solution(-1, "a + b").items():
        track.write(f"suite/solutions/accepted/reference/{name}", text)
    for student in range(students):
        for name, text in solution(student, "a + b" if student % 5 else "a + b + a / 9").items():
            track.write(f"course/student{student}/{name}", text)

    def lay_out() -> None:
        track.shell(
            f"rm -rf looped; cp -r course looped; for it in looped/*; do cp suite/{public} suite/{hidden} $it; done"
        )

    track.write(
        "loop.sh", f"ls -d looped/* | xargs -P $(nproc) -n 1 sh -c 'cd $0 && {own} >log 2>&1 && echo passed' | wc -l"
    )
    right = students - len(range(0, students, 5))
    loop = Runner("the framework in a loop", "sh loop.sh", says=str(right), before=lay_out)
    command = f"{track.judge} grade course -p suite --out graded"
    judge = Runner("judge grade", command, before=lambda: track.shell("rm -rf cache graded"))
    track.race(f"{students} students under {framework}, cold", [loop, judge], rounds=min(track.rounds, 3), warm=0)
    with (track.folder / "graded/grades.csv").open(encoding="utf-8-sig") as grades:
        assert sum(row["total"] == "100" for row in csv.DictReader(grades)) == right


def pytest(track: Track) -> None:
    def solution(student: int, body: str) -> dict[str, str]:
        return {"calc.py": f"STUDENT = {student}\n\ndef add(a, b):\n    return {body.replace('/', '//')}\n"}

    cases = "".join(f"def test_{n}():\n    assert calc.add({n}, 1) == {n + 1}\n" for n in range(HALF))
    tests = {f"test_{name}.py": f"import calc\n{cases}" for name in "ab"}
    if can_import(track, "pytest"):
        against_framework(track, "pytest", 60, solution, tests, f"{real_python(track)} -m pytest -q")


def junit(track: Track) -> None:
    def solution(student: int, body: str) -> dict[str, str]:
        return {"Calc.java": f"class Calc {{ int id = {student}; static int add(int a, int b) {{ return {body}; }} }}"}

    cases = "".join(
        f"@Test public void t{n}() {{ Assert.assertEquals({n + 1}, Calc.add({n}, 1)); }}\n" for n in range(HALF)
    )
    tests = {f"{name}Test.java": f"import org.junit.*;\npublic class {name}Test {{\n{cases}}}\n" for name in "AB"}
    jars = "-cp /usr/share/java/junit4.jar:."
    own = f"javac {jars} *.java && java {jars} org.junit.runner.JUnitCore ATest BTest"
    against_framework(track, "junit", 40, solution, tests, own)


def gtest(track: Track) -> None:
    """Each student has a header of their own, so the tests must be compiled for each."""

    def solution(student: int, body: str) -> dict[str, str]:
        header = f"const int STUDENT = {student};\nint add(int a, int b);\n"
        return {"calc.h": header, "calc.cpp": f'#include "calc.h"\nint add(int a, int b) {{ return {body}; }}\n'}

    tests = {}
    for name in "ab":
        cases = "".join(f"TEST({name}, t{n}) {{ EXPECT_EQ(add({n}, 1), {n + 1}); }}\n" for n in range(HALF))
        tests[f"{name}_test.cpp"] = f'#include <gtest/gtest.h>\n#include "calc.h"\n{cases}'
    if Path("/usr/include/gtest").exists():
        against_framework(track, "gtest", 40, solution, tests, "g++ *.cpp -lgtest_main -lgtest -pthread && ./a.out")


ALL = [pytest, junit, gtest]
