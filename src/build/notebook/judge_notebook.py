"""Runs a notebook's code cells one after another. What is not plain Python goes through the real IPython."""

from __future__ import annotations

import ast
import functools
import importlib
import linecache
import os
import re
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any, NamedTuple

# The first is ours. The second is Jupyter's, in a notebook that was saved as a script.
MARK = re.compile(r"# Code cell (\d+)(?: \((.*)\))?|# In\[.*\]:")
# No other import from `__future__` still does anything.
FUTURE_FLAGS = annotations.compiler_flag
IS_COROUTINE = 0x80


class Cell(NamedTuple):
    """`line` is that of its first line in the file, and `id` is nbgrader's."""

    file: str
    line: int
    source: str
    id: str | None = None


def cells_of(file: str, script: str) -> list[Cell]:
    remember(file, script)
    cells: list[Cell] = []
    start, lines = Cell(file, 1, ""), list[str]()
    for number, line in enumerate(script.split("\n"), 1):
        mark = MARK.fullmatch(line)
        if mark and (not mark[1] or int(mark[1]) == len(cells) + 1):
            cells.append(start._replace(source="\n".join(lines)))
            start, lines = Cell(file, number + 1, "", mark[2]), []
        else:
            lines.append(line)
    return [*cells, start._replace(source="\n".join(lines))]


def remember(file: str, script: str) -> None:
    """Tracebacks then quote the script, and not the file that starts it."""
    linecache.cache[file] = (len(script), None, [line + "\n" for line in script.split("\n")], file)


class Kernel:
    """Runs cells in one namespace."""

    def __init__(self, namespace: dict[str, Any], packages: str | None) -> None:
        """`packages` is the folder that holds IPython, for cells that need it."""
        self.namespace = namespace
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.shell = None if packages is None else ipython(namespace, packages)

    def parse(self, cell: Cell) -> ast.Module:
        source = cell.source
        line = cell.line
        if self.shell:
            # IPython drops the blank lines at the top.
            line += source[: len(source) - len(source.lstrip())].count("\n")
            source = self.shell.transform_cell(source.rstrip())
        return ast.parse("\n" * (line - 1) + source, cell.file)

    def run(self, cell: Cell, change: Callable[[ast.Module], ast.Module] | None = None) -> Any:
        """Gives the value of its last line."""
        # An earlier cell may have written a module.
        importlib.invalidate_caches()
        tree = self.parse(cell)
        tree = change(tree) if change else tree
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            return self.evaluate(compile(tree, cell.file, "exec", self.flags, dont_inherit=True))
        tree.body.pop()
        self.evaluate(compile(tree, cell.file, "exec", self.flags, dont_inherit=True))
        return self.evaluate(compile(ast.Expression(last.value), cell.file, "eval", self.flags, dont_inherit=True))

    def evaluate(self, code: CodeType) -> Any:
        self.flags |= code.co_flags & FUTURE_FLAGS
        value = eval(code, self.namespace)
        return event_loop().run_until_complete(value) if code.co_flags & IS_COROUTINE else value


@functools.cache
def event_loop() -> Any:
    import asyncio  # It takes long to import, and few notebooks need it.

    return asyncio.new_event_loop()


def ipython(namespace: dict[str, Any], packages: str) -> Any:
    shell = start_ipython(packages)
    shell.user_module, shell.user_ns = shell.prepare_user_module(sys.modules.get(namespace["__name__"]), namespace)
    namespace["get_ipython"] = shell.get_ipython
    return shell


@functools.cache
def start_ipython(packages: str) -> Any:
    """What IPython itself says goes to standard error, since it is none of the program's output."""
    if packages not in sys.path:
        sys.path.append(packages)
    main = sys.modules["__main__"]
    config = importlib.import_module("traitlets.config").Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.colors = "NoColor"
    shell = importlib.import_module("IPython.core.interactiveshell").InteractiveShell.instance(config=config)
    sys.modules["__main__"] = main
    # Newer versions load a magic at its first use, which is too late for what follows.
    for kind, magics in shell.magics_manager.magics.items():
        for name in list(magics):
            shell.find_magic(name, kind)
    for name, module in list(sys.modules.items()):
        if name.startswith(("IPython.core.magics", "IPython.core.interactiveshell")):
            vars(module)["print"] = say
    shell.system = functools.partial(run_command, shell)
    shell.enable_gui = lambda gui=None: None
    shell.display_pub.publish = show
    for timers in shell.magics_manager.magics.values():
        timers["timeit"] = functools.partial(time_once, timers["timeit"])
    return shell


def say(*values: object, **options: Any) -> None:
    print(*values, **{"file": sys.stderr, **options})


def show(data: dict[str, Any], *_: object, **__: object) -> None:
    """`display` prints, but a picture has no text."""
    if "text/plain" in data and not any(kind.startswith("image/") for kind in data):
        print(data["text/plain"])


def time_once(timeit: Callable[..., object], line: str = "", *cell: str) -> object:
    """Left alone, `%timeit` would repeat the code for longer than a test may take."""
    return timeit("-n1 -r1 " + re.sub(r"^(?:\s*-[nr]\s*\d+)+", "", line), *cell)


def run_command(shell: Any, line: str) -> None:
    """There is no network, so an installer could only use up the time."""
    import subprocess

    if not re.search(r"\b(?:pip3?|conda|mamba|apt|apt-get)\b.*\b(?:install|update)\b", line):
        subprocess.call(shell.var_expand(line, depth=1), shell=True, stdin=subprocess.DEVNULL, stdout=2)


def report(error: BaseException) -> None:
    import traceback

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    lines = [*traceback.format_list(frames), *traceback.format_exception_only(type(error), error)]
    sys.stderr.write("Traceback (most recent call last):\n" + "".join(lines))


def run_cell(kernel: Kernel, cell: Cell, goes_on: bool) -> None:
    """The drivers of unit tests put their own in its place."""
    try:
        kernel.run(cell)
    except Exception as error:  # noqa: BLE001 - a cell may raise anything
        report(error)
        if not goes_on:
            sys.exit(1)


def run(namespace: dict[str, Any], script: str, packages: str | None, goes_on: bool) -> None:
    """A notebook that is imported always goes on after a cell that fails."""
    # Jupyter finds modules in the working folder, where a cell may write one.
    sys.path.append(os.getcwd())
    kernel = Kernel(namespace, packages)
    for cell in cells_of(namespace["__file__"], script):
        run_cell(kernel, cell, goes_on or namespace["__name__"] != "__main__")
