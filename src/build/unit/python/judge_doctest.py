"""Runs the examples in the teacher's docstrings against the solution, and tells the judge of each docstring."""

from __future__ import annotations

import ast
import contextlib
import doctest
import importlib
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from judge_events import Reporter, first_line


class Examples(NamedTuple):
    docstrings: list[tuple[str, str]]
    imports: list[ast.stmt]


class Runner(doctest.DocTestRunner):
    """Keeps the first example that fails."""

    status = "passed"
    error: BaseException | None = None

    def report_failure(self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        want, got = (text.rstrip() or "nothing" for text in (example.want, got))
        want = f"the error {example.exc_msg.rstrip()}" if example.exc_msg else want
        got = f"the error {got.splitlines()[-1]}" if got.startswith("Traceback") else got
        self.status = "failed"
        self.error = AssertionError(f">>> {example.source.rstrip()}\nexpected {want}\ngot {got}")

    def report_unexpected_exception(
        self, out: Any, test: doctest.DocTest, example: doctest.Example, exc_info: Any
    ) -> None:
        self.status = "crashed"
        self.error = exc_info[1]


def docstrings(node: ast.AST, names: list[str]) -> Iterator[tuple[str, str]]:
    if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
        yield ".".join(names), ast.get_docstring(node, clean=False) or ""
    if isinstance(node, (ast.Module, ast.ClassDef)):
        for inner in node.body:
            if isinstance(inner, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
                yield from docstrings(inner, [*names, inner.name])


def take(path: str) -> Examples:
    """The teacher's file may hold the solution too, so it is gone before any of the student's code runs."""
    with open(path, "rb") as file:
        data = file.read()
    os.remove(path)
    if not path.endswith(".py"):
        return Examples([("", data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))], [])
    tree = ast.parse(data, path)
    imports: list[ast.stmt] = [it for it in tree.body if isinstance(it, (ast.Import, ast.ImportFrom))]
    return Examples(list(docstrings(tree, [])), imports)


def namespace_for(stem: str, examples: Examples) -> dict[str, Any]:
    """That of the module which has the file's name, or else of all modules. The file's own imports lie beneath it."""
    namespace: dict[str, Any] = {}
    for statement in examples.imports:
        with contextlib.suppress(ImportError):
            exec(compile(ast.Module([statement], []), stem, "exec"), namespace)  # noqa: S102
    modules = reporter.job["modules"]
    for module in [stem] if stem in modules else modules:
        namespace.update(vars(importlib.import_module(module)))
    return namespace


def run_file(file: str, examples: Examples) -> None:
    reporter.begin(file)
    stem = os.path.splitext(os.path.basename(file))[0]
    try:
        namespace = namespace_for(stem, examples)
        parse = doctest.DocTestParser().get_doctest
        tests = [parse(text, dict(namespace), name or stem, None, 0) for name, text in examples.docstrings]
    except BaseException as error:  # noqa: BLE001 - an import may raise anything, or exit
        reporter.end(file, None, "crashed", error)
        return
    for test in tests:
        if test.examples and reporter.wants(f"{file}/{test.name}"):
            run_test(f"{file}/{test.name}", test)
    reporter.end(file, None, "passed")


def run_test(id: str, test: doctest.DocTest) -> None:
    reporter.begin(id, is_test=True)
    runner = Runner(verbose=False, optionflags=doctest.FAIL_FAST)
    try:
        if not runner.run(test).attempted:
            runner.status = "skipped"
    except KeyboardInterrupt as error:
        runner.status, runner.error = "crashed", error
    description = first_line(str(test.docstring).partition(">>>")[0])
    reporter.end(id, test.name, runner.status, runner.error, description=description or None)


reporter = Reporter()
all_examples = {file: take(reporter.job["apart"][file]) for file in reporter.job["files"]}
reporter.start()
for test_file in reporter.files:
    run_file(test_file, all_examples[test_file])
reporter.finish()
