"""Runs a source, and then a check among its names.

Standard input has a password on its first line, and then the check. Standard output gets the password, how the check
ended, and any reason. All that the source prints goes to standard error.
"""

import _ast
import os
import sys

# Each import would add to the time of every request.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from unittest import TestResult

DEFINITIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)
IMPORTS = (_ast.Import, _ast.ImportFrom)
DATA = (_ast.Constant, _ast.Dict, _ast.List, _ast.Tuple)


def failed_assertion(error: AssertionError) -> str:
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    place = [frame for frame in frames if not frame.filename.endswith("judge_evidence.py")][-1]
    said = f": {error}" if str(error) else ""
    return f"line {place.lineno} of {os.path.basename(place.filename)} failed: {place.line}{said}"


def compiled(check: bytes) -> "CodeType":
    """Refuses a check that only defines its tests, since every source would pass it."""
    tree = compile(check, "check", "exec", _ast.PyCF_ONLY_AST)
    assert isinstance(tree, _ast.Module)
    names = [statement.name for statement in tree.body if isinstance(statement, DEFINITIONS)]
    others = [statement for statement in tree.body if not isinstance(statement, DEFINITIONS + IMPORTS)]
    if names and all(isinstance(getattr(statement, "value", None), DATA) for statement in others):
        raise ValueError(f"it defines `{names[-1]}`, and never calls it")
    return compile(tree, "check", "exec")


def unittest_runs() -> "list[TestResult]":
    """Gains the result of each later run of unittest, which keeps its failed assertions to itself."""
    import unittest

    runs: list[TestResult] = []
    setattr(unittest.TestResult, "startTestRun", lambda result: runs.append(result))  # noqa: B010
    return runs


def ends_unittest(error: SystemExit) -> bool:
    import traceback

    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    return frame.f_globals.get("__name__") == "unittest.main"


def watched(check: bytes) -> "CodeType":
    """The check as the unit tests have it: an object that equals anything fails it."""
    import ast
    import builtins

    import judge_evidence

    judge_evidence.teachers_files.add(os.path.realpath("check"))
    setattr(builtins, judge_evidence.NAME, judge_evidence)
    judge_evidence.watch_unittest()
    return compile(judge_evidence.watched(ast.parse(check, "check")), "check", "exec")


def main() -> None:
    password, _, check = sys.stdin.buffer.read().partition(b"\n")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    outlet = os.dup(1)
    os.dup2(2, 1)
    write, leave = os.write, os._exit

    def end(outcome: str, reason: str = "") -> None:
        write(outlet, password + f" {outcome} {reason}".encode(errors="replace"))
        leave(0)

    try:
        check_code = compiled(check)
    except (SyntaxError, ValueError) as error:
        end("broken", str(error))
    module = sys.modules["__main__"] = type(sys)("__main__")
    module.__file__ = sys.argv[0] = os.path.join(os.path.dirname(__file__), "main.py")
    with open(module.__file__, "rb") as file:
        source = file.read()
    source_code = compile(source, "main.py", "exec")
    # To watch the comparisons costs more than most checks do, and only such a source has objects that could lie.
    if any(word in source for word in (b"__eq__", b"__ne__", b"mock", b"pytest")):
        check_code = watched(check)
    try:
        exec(source_code, vars(module))  # noqa: S102
        runs = unittest_runs() if b"unittest" in check else []
        try:
            exec(check_code, vars(module))  # noqa: S102
        except SystemExit as error:
            if not runs or not ends_unittest(error):
                raise
    except Exception as error:  # noqa: BLE001
        import linecache
        import traceback

        linecache.cache["check"] = (len(check), None, check.decode(errors="replace").splitlines(True), "check")
        sys.stdout.flush()
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        sys.stderr.flush()
        if isinstance(error, AssertionError):
            end("failed", failed_assertion(error))
        leave(1)
    for run in runs:
        if run.errors:
            leave(1)
        elif not run.testsRun:
            end("broken", "unittest finds no test in it")
        elif not run.wasSuccessful():
            end("failed", f"{len(run.failures)} of {run.testsRun} tests failed")
    end("passed")


main()
