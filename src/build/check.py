"""Runs a source, and then a check among its names.

Standard input has a password on its first line, and then the check. Standard output gets the password, how the check
ended, and any reason. All that the source prints goes to standard error.
"""

import os
import sys

# Each import would add to the time of every request.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType


def failed_assertion(error: AssertionError) -> str:
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    place = [frame for frame in frames if not frame.filename.endswith("judge_evidence.py")][-1]
    said = f": {error}" if str(error) else ""
    return f"line {place.lineno} of {os.path.basename(place.filename)} failed: {place.line}{said}"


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
        check_code = compile(check, "check", "exec")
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
        exec(check_code, vars(module))  # noqa: S102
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
    end("passed")


main()
