"""Tries many variants of one Python file, one after another in a copy of this process.

The job comes on standard input. For each variant a line goes back: null if it does not compile, and otherwise a
status and an output for each test that was run. A variant that brings the copy down has failed, and a new copy goes on.
"""

from __future__ import annotations

import importlib
import itertools
import json
import os
import re
import resource
import signal
import sys
import types
import warnings
from typing import Any, NoReturn

LONGEST_OUTPUT = 1 << 20


class OutOfTime(BaseException):
    """Ends a test that has had its time."""


def stop(*_: object) -> NoReturn:
    raise OutOfTime


def read(name: str) -> bytes:
    with open(name, "rb") as file:
        return file.read()


def copy_sources() -> list[str]:
    """Puts the build's files into the working folder, as a test finds them. Gives the Python files' texts."""
    build = os.path.dirname(os.path.abspath(__file__))
    texts = []
    for folder, _, names in os.walk(build):
        for name in names:
            source = os.path.join(folder, name)
            copy = os.path.relpath(source, build)
            os.makedirs(os.path.dirname(copy) or ".", exist_ok=True)
            if not os.path.lexists(copy):
                with open(copy, "wb") as file:
                    file.write(read(source))
            if name.endswith(".py"):
                texts.append(read(source).decode(errors="replace"))
    return texts


def import_libraries(texts: list[str]) -> None:
    """So that no test pays for them. The program's own modules are not yet on the path."""
    for name in set(re.findall(r"(?m)^(?:import|from) +(\w+)", "\n".join(texts))):
        try:
            importlib.import_module(name)
        except ImportError:
            continue


def parameters(function: Any, number: int) -> dict[str, Any]:
    """The arguments that pytest's `parametrize` gives the case with this number."""
    axes = []
    for mark in getattr(function, "pytestmark", []):
        if mark.name == "parametrize":
            names, cases = mark.args
            names = [name.strip() for name in names.split(",")] if isinstance(names, str) else names
            axes.append([dict(zip(names, case if len(names) > 1 else [case])) for case in cases])
    case = list(itertools.product(*axes))[number - 1]
    return {name: value for part in case for name, value in part.items()}


def essence(text: str, by_word: bool) -> list[str]:
    return text.split() if by_word else [line.rstrip() for line in text.rstrip().split("\n")]


class Sieve:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        started = {test["unit"].partition(".py/")[0] + ".py" if test["unit"] else job["entry"] for test in job["tests"]}
        self.compiled = {path: compile(read(path), path, "exec") for path in started}
        self.input = os.open(".judge-input", os.O_RDWR | os.O_CREAT)
        self.output = os.open(".judge-output", os.O_RDWR | os.O_CREAT | os.O_APPEND)
        self.libraries = set(sys.modules)
        sys.path[:0] = [os.path.abspath(os.path.dirname(path)) for path in [*started, job["file"], "."]]

    def run(self) -> None:
        variants = self.job["variants"]
        done = 0
        while done < len(variants):
            reading, writing = os.pipe()
            child = os.fork()
            if child == 0:
                self.be_the_copy(variants[done:], writing)
            os.close(writing)
            with open(reading) as reports:
                for line in reports:
                    print(line, end="", flush=True)
                    done += 1
            os.waitpid(child, 0)
            if done < len(variants):
                print(json.dumps([["broken", ""]]), flush=True)
                done += 1

    def be_the_copy(self, variants: list[str], reports: int) -> NoReturn:
        try:
            resource.setrlimit(resource.RLIMIT_DATA, (self.job["memory"], self.job["memory"]))
            signal.signal(signal.SIGPROF, stop)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            for source in variants:
                os.write(reports, json.dumps(self.trial(source)).encode() + b"\n")
        finally:
            os._exit(0)

    def trial(self, source: str) -> list[tuple[str, str]] | None:
        try:
            self.compiled[self.job["file"]] = compile(source, self.job["file"], "exec")
        except (SyntaxError, ValueError):
            return None
        outcomes = []
        failures = 0
        for test in self.job["tests"]:
            outcomes.append(self.attempt(test))
            failures += outcomes[-1][0] != "passed"
            if failures and (len(outcomes) <= self.job["strict"] or failures >= self.job["most_failures"]):
                break
        return outcomes

    def attempt(self, test: dict[str, Any]) -> tuple[str, str]:
        self.reset(test["input"])
        try:
            try:
                # The later timers kill the copy, for a variant that ignores the first or that sleeps.
                signal.setitimer(signal.ITIMER_PROF, test["seconds"])
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.03 + 2 * test["seconds"])
                signal.setitimer(signal.ITIMER_REAL, 2 + 8 * test["seconds"])
                if test["unit"]:
                    return self.run_unit_test(test["unit"]), ""
                output = self.run_program()
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except BaseException:  # noqa: BLE001 - whatever a variant raises is its failure
            return "broken", ""
        if essence(output, test["by_word"]) == essence(test["answer"], test["by_word"]):
            return "passed", ""
        return "wrong", output[: self.job["kept"]]

    def reset(self, given: str) -> None:
        """Forgets the program's own modules, and gives it fresh streams."""
        for name in set(sys.modules) - self.libraries:
            if (getattr(sys.modules[name], "__file__", None) or "").startswith(os.getcwd()):
                del sys.modules[name]
        sys.stdin = sys.stdout = sys.stderr
        os.ftruncate(self.output, 0)
        os.ftruncate(self.input, 0)
        os.pwrite(self.input, given.encode(), 0)
        os.lseek(self.input, 0, os.SEEK_SET)
        os.dup2(self.input, 0)
        os.dup2(self.output, 1)
        sys.stdin = open(0, closefd=False)  # noqa: SIM115 - the variant uses them
        sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115

    def execute(self, path: str, name: str = "") -> types.ModuleType:
        name = name or os.path.splitext(os.path.basename(path))[0]
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = os.path.abspath(path)
        exec(self.compiled[path], module.__dict__)  # noqa: S102 - running it is the job
        return module

    def run_program(self) -> str:
        try:
            if self.job["file"] != self.job["entry"]:
                self.execute(self.job["file"])
            self.execute(self.job["entry"], "__main__")
        except SystemExit as leaving:
            if leaving.code:
                raise
        sys.stdout.flush()
        return os.pread(self.output, min(os.fstat(self.output).st_size, LONGEST_OUTPUT), 0).decode(errors="replace")

    def run_unit_test(self, test_id: str) -> str:
        path, _, rest = test_id.partition(".py/")
        *classes, last = rest.split("/")
        name, _, number = last.rstrip("]").partition("[")
        self.execute(self.job["file"])
        owner: Any = self.execute(path + ".py")
        for inner in classes:
            owner = getattr(owner, inner)
        if hasattr(owner, "setUpClass"):
            owner.setUpClass()
            result = sys.modules["unittest"].TestResult()
            owner(name).run(result)
            return "broken" if result.errors else "wrong" if result.failures else "passed"
        function = getattr(owner() if classes else owner, name)
        try:
            function(**parameters(function, int(number or 1)))
        except AssertionError:
            return "wrong"
        return "passed"


def main() -> None:
    job = json.load(sys.stdin)
    warnings.simplefilter("ignore")
    del sys.path[0]
    import_libraries(copy_sources() + job["variants"][:1])
    Sieve(job).run()


# A variant takes the place of `__main__`, which must not be the end of this module's names.
THIS = sys.modules[__name__]
main()
