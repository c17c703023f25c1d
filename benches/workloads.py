"""The workloads. Each makes its own files, and races a floor, `judge` and the peers."""

import itertools
import json
import os
import shutil
import statistics
import uuid

from race import Runner, Track

SUM = '#include <stdio.h>\nint main(void) { long a, b; scanf("%ld%ld", &a, &b); printf("%ld\\n", a + b); }\n'

CONTEST_SUM = """#include <bits/stdc++.h>
using namespace std;
int main() {
    vector<long long> numbers(2);
    for (auto &number : numbers) cin >> number;
    sort(numbers.begin(), numbers.end());
    cout << numbers[0] + numbers[1] + VERSION * (numbers[0] > 1e15) << endl;
}
"""

# Prints 50 MB. `last` spoils the last token, and `all` every one.
FLOOD = r"""#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    static char block[50000];
    for (int i = 0; i < 50000; i++) block[i] = i % 10 == 9 ? '\n' : '1' + i / 10 % 7 + !strcmp(words[1], "all");
    for (int i = 0; i < 1000; i++) {
        if (i == 999 && !strcmp(words[1], "last")) block[49998]++;
        fwrite(block, 1, sizeof block, stdout);
    }
}
"""

# Five million numbers, with the last digit that it is given. It is quick, so that the floor is low.
FLOATS = r"""#include <stdio.h>
int main(int count, char **words) {
    static char block[12 * 5000 + 1];
    for (int i = 0; i < 5000; i++) sprintf(block + 12 * i, "%d.%08d%c\n", 1 + i % 9, i * 19997, *words[1]);
    for (int i = 0; i < 1000; i++) fwrite(block, 1, 12 * 5000, stdout);
}
"""

WORK = """#include <stdlib.h>
int main(void) {
    enum { SIZE = 1 << 23 };
    unsigned *table = calloc(SIZE, sizeof *table), state = 1;
    for (int i = 0; i < 20000000; i++) state = state * 1664525 + 1013904223, table[state >> 9] += i;
    for (int i = 0; i < 100000000; i++) state = state * 1664525 + (state >> 7);
    return table[state >> 9] == 7;
}
"""


def build(track: Track, name: str, source: str) -> None:
    track.write(f"{name}.c", source)
    track.shell(f"cc -O2 -w -static -o {name} {name}.c")


def sums(track: Track, count: int) -> str:
    """A folder of tiny tests."""
    for test in range(1, count + 1):
        track.write(f"sums{count}/{test}.in", f"{test} {test}\n")
        track.write(f"sums{count}/{test}.out", f"{2 * test}\n")
    return f"sums{count}"


def package(track: Track, count: int) -> str:
    """The same tests as an ICPC package, for BAPCtools."""
    name = f"package{count}"
    # It would fail for want of PyPy, which it does not use here.
    track.write("languages.yaml", "python3:\n  compile: python3 -m py_compile {files}\n  run: python3 {mainfile}\n")
    track.write(f"{name}/problem.yaml", f"problem_format_version: 2025-09\nname: Sum\nuuid: {uuid.uuid4()}\n")
    track.write(f"{name}/statement/problem.en.tex", "\\problemname{Sum}\n")
    track.write(f"{name}/submissions/accepted/sum.c", SUM)
    for test in range(1, count + 1):
        track.write(f"{name}/data/secret/{test}.in", f"{test} {test}\n")
        track.write(f"{name}/data/secret/{test}.ans", f"{2 * test}\n")
    return name


def peers(track: Track, count: int, most_rounds: int) -> list[Runner]:
    oj = Runner("oj", f"oj test -c ./sum -d sums{count} -t 1", says="test success", most_rounds=most_rounds)
    bt = Runner("BAPCtools", f"bt run -G -B -j1 --problem {package(track, count)}", most_rounds=most_rounds)
    return [oj, bt]


def tiny(track: Track) -> None:
    build(track, "sum", SUM)
    tests = sums(track, 1000)

    def judge(flags: str) -> Runner:
        return Runner(f"judge {flags}", f"{track.judge} run -p {tests} ./sum {flags}", says="1000 of 1000")

    levels = [judge(f"-j 1 --isolation {level}") for level in ("namespaces", "landlock", "limits")]
    confined = f"./floor {tests} 1000 /usr/bin/bwrap --unshare-all --ro-bind / / ./sum"
    bubblewrap = [Runner("bubblewrap, in the floor's loop", confined, most_rounds=3)]
    if not shutil.which("bwrap"):
        bubblewrap = [Runner("bubblewrap", "bwrap")]
    floor = Runner("floor: spawn and compare", f"./floor {tests} 1000 ./sum")
    track.race("1,000 tiny tests", [floor, *levels, *bubblewrap, *peers(track, 1000, 2)])
    track.race("The same with two jobs", [judge("-j 2"), judge("-j 1")])


def single(track: Track) -> None:
    build(track, "sum", SUM)
    judge = Runner("judge", f"{track.judge} run -p {sums(track, 1)} sum.c", says="1 of 1")
    track.race("One test, build cached, start to exit", [judge, *peers(track, 1, 1000)])


def against_cmp(track: Track, title: str, program: str, code: int, flags: str, oj_flags: str) -> None:
    floor = Runner("floor: program, then cmp", f"sh -c '{program} > output; cmp output big/1.out; rm output'")
    verdict = "0 of 1" if code else "1 of 1"
    judge = Runner("judge", f"{track.judge} run -p big -c '{program}' {flags}", code, verdict)
    oj = Runner("oj", f"oj test -c '{program}' -d big {oj_flags}", code, most_rounds=1)
    # With every line wrong, oj's diff does not end in any useful time.
    track.race(title, [floor, judge] + ([] if program.endswith("all") else [oj]))


def output(track: Track) -> None:
    build(track, "flood", FLOOD)
    track.write("big/1.in", "")
    track.shell("./flood right > big/1.out")
    for kind, title in {"right": "right", "last": "last token wrong", "all": "all wrong"}.items():
        against_cmp(track, f"50 MB of output, {title}", f"./flood {kind}", int(kind != "right"), "", "")


def floats(track: Track) -> None:
    build(track, "floats", FLOATS)
    track.write("big/1.in", "")
    track.shell("./floats 1 > big/1.out")
    against_cmp(track, "5 million floats, differing in the last digit", "./floats 2", 0, "--tolerance 1e-6", "-e 1e-6")


def edit(track: Track) -> None:
    versions = itertools.count()

    def change() -> None:
        track.write("edit.cpp", CONTEST_SUM.replace("VERSION", str(next(versions))))

    plain = Runner("floor: g++ -O2", "g++ -O2 edit.cpp -o edit", before=change)
    judge = Runner("judge", f"{track.judge} run -p {sums(track, 1)} edit.cpp", says="1 of 1", before=change)
    track.race("Edit and rerun a file that includes bits/stdc++.h", [plain, judge], warm=2)


def classroom(track: Track) -> None:
    for student in range(100):
        track.write(f"class/student{student}.cpp", CONTEST_SUM.replace("VERSION", str(student)))
    one = f'g++ -O2 $0 -o $0.bin && for t in {sums(track, 20)}/*.in; do ./$0.bin < $t | cmp - ${{t%in}}out || exit 1; done'
    track.write("loop.sh", f"ls class/*.cpp | xargs -P $(nproc) -n 1 sh -c '{one}' && rm class/*.bin")

    def forget() -> None:
        track.shell("rm -rf cache graded")

    judge = Runner("judge grade", f"{track.judge} grade class -p sums20 --out graded", before=forget)
    loop = Runner("parallel shell loop", "sh loop.sh")
    track.race("100 C++ students by 20 tests, cold", [judge, loop], rounds=min(track.rounds, 3), warm=0)
    all_full_marks(track, "graded")


def all_full_marks(track: Track, out: str) -> None:
    results = json.loads((track.folder / out / "results.json").read_text())["results"]
    if {result["score"] for result in results} != {100}:
        raise SystemExit(f"a grade in {out} is wrong")


def students(track: Track, count: int) -> str:
    for student in range(count):
        track.write(f"class{count}/student{student}.c", f"// {student}\n{SUM}")
    return f"class{count}"


def regrade(track: Track) -> None:
    versions = itertools.count(100)

    def change() -> None:
        number = next(versions)
        track.write("sums50/7.in", f"{number} 0\n")
        track.write("sums50/7.out", f"{number}\n")

    command = f"{track.judge} grade {students(track, 100)} -p {sums(track, 50)} --out regraded"
    first = Runner("first grading", command, before=lambda: track.shell("rm -rf cache regraded"))
    again = Runner("regrade", command, before=change)
    track.race("100 C students by 50 tests, then one test changed", [first, again], min(track.rounds, 3), 0)
    all_full_marks(track, "regraded")


def scale(track: Track) -> None:
    build(track, "sum", SUM)
    runs = [
        Runner(f"{count} tests", f"{track.judge} run -p {sums(track, count)} ./sum", says=f"{count} of {count}")
        for count in (1000, 10000)
    ]
    track.race("Ten times the tests", runs, min(track.rounds, 5))
    grade = f"{track.judge} grade -p {sums(track, 50)} --fresh"
    classes = [Runner(f"{n} students", f"{grade} {students(track, n)} --out scaled{n}") for n in (30, 300)]
    track.race("Ten times the students, by 50 tests, builds cached", classes, min(track.rounds, 3))
    all_full_marks(track, "scaled300")


def report(track: Track) -> None:
    tests = sums(track, 20)
    for student in range(1000):
        source = f"read a b\necho $((a + b + (a == {student % 40})))\n" + "# A line of the source\n" * 60
        track.write(f"thousand/student{student}.sh", source)
    track.shell(f"{track.judge} grade thousand -p {tests} --out shown")
    track.write("empty.html", "<p>Nothing</p>")
    flags = "--headless --disable-gpu --disable-background-networking --disable-component-update --user-data-dir=profile"
    browser = f"chromium {flags} {'--no-sandbox' if os.geteuid() == 0 else ''} --screenshot=page.png"
    pages = [("an empty page", "empty.html"), ("the report", "shown/report.html")]
    track.race("Chromium, from its start to a picture, 1,000 students", [Runner(n, f"{browser} {p}") for n, p in pages], 3)


def repeatable(track: Track) -> None:
    build(track, "work", WORK)
    for test in range(24):
        track.write(f"same/{test}.in", "")
        track.write(f"same/{test}.out", "")
    print("\nThe reported CPU time of one fixed program, in 24 runs")
    cores = len(os.sched_getaffinity(0))
    for jobs in (1, cores, 4 * cores):
        printed = track.shell(f"{track.judge} run -p same ./work -j {jobs} --format json")
        times = [test["cpu_ms"] for test in json.loads(printed)["results"][0]["tests"]]
        middle = statistics.median(times)
        print(f"  -j {jobs:<3} {middle:6.0f} ms, from {min(times) / middle - 1:+.0%} to {max(times) / middle - 1:+.0%}")


ALL = [tiny, single, output, floats, edit, classroom, regrade, scale, report, repeatable]
