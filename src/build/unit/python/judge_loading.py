"""Loads a solution so that one slip costs only the tests that depend on it.

A statement at the top of a module, or a notebook's cell, is a step. One that fails is left out. A name that the tests
import and the solution lacks stands as `Missing` until a test uses it.
"""

from __future__ import annotations

import ast
import builtins
import functools
import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import judge_evidence
import judge_notebook

if TYPE_CHECKING:
    from judge_events import Reporter

# The name by which the teacher's files find this module. No source can spell it.
NAME = "@loading"
STANDARD_INPUT = (sys.stdin, input)


class Avoided(Exception):
    """Stands for the end of a step that brought an earlier process down."""


class Failure(NamedTuple):
    place: str
    error: BaseException


class State:
    reporter: Reporter

    def __init__(self) -> None:
        self.is_in_test = False
        self.failures: list[Failure] = []
        # The names that a failed step would have defined. `*` stands for any.
        self.lost: dict[str, Failure] = {}
        self.used_missing: NameError | None = None


state = State()


def install(reporter: Reporter) -> None:
    state.reporter = reporter
    setattr(builtins, NAME, sys.modules[__name__])
    judge_evidence.changes.append(functools.partial(tolerant, modules=reporter.job["modules"]))
    judge_notebook.run_cell = run_cell
    SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign, assignment]
    if reporter.job["displaced"]:
        builtins.__import__ = functools.partial(import_own, builtins.__import__)


def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
    path = os.path.abspath(loader.path)
    if not path.startswith(state.reporter.home) or judge_evidence.is_teachers(path):
        super(SourceFileLoader, loader).exec_module(module)
        return
    tree = ast.parse(loader.get_data(path), path)
    flags = compile(tree, path, "exec", dont_inherit=True).co_flags & judge_notebook.FUTURE_FLAGS
    # The solution may itself expect that one of its other modules cannot be imported.
    is_tested = module.__name__.partition(".")[0] in state.reporter.job["modules"]
    for index, statement in enumerate(tree.body):
        # Alone, any text would be taken for the docstring.
        if index and isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            continue
        part = ast.Module([statement], [])
        code = compile(part, path, "exec", flags, dont_inherit=True)
        work = functools.partial(exec, code, vars(module))
        attempt(path, statement.lineno, work, functools.partial(names_in, part), is_tested and not state.is_in_test)


def run_cell(kernel: judge_notebook.Kernel, cell: judge_notebook.Cell, goes_on: bool = True) -> None:
    attempt(
        cell.file, cell.line, functools.partial(kernel.run, cell), functools.partial(names_of, kernel, cell), goes_on
    )


def attempt(file: str, line: int, work: Callable[[], object], names: Callable[[], set[str]], goes_on: bool) -> None:
    """Announces a step, so that the judge can have it avoided if it never ends. Inside a test it is the test's."""
    reporter = state.reporter
    place = f"{os.path.abspath(file).removeprefix(reporter.home)}:{line}"
    step = f"@{place}"
    is_announced = not state.is_in_test
    try:
        if step in reporter.avoided:
            raise Avoided(f"it {reporter.avoided[step]}")
        if is_announced:
            reporter.send({"event": "step", "id": step})
        work()
    except BaseException as error:
        is_unanswered = isinstance(error, EOFError) and (sys.stdin, input) == STANDARD_INPUT
        if not (goes_on or is_unanswered or isinstance(error, Avoided)):
            raise
        cause = cause_of(error)
        failure = cause[1] if cause else Failure(place, error)
        state.failures.append(failure)
        state.lost.update(dict.fromkeys(names(), failure))
    finally:
        if is_announced and step not in reporter.avoided:
            reporter.send({"event": "stepped"})


def names_of(kernel: judge_notebook.Kernel, cell: judge_notebook.Cell) -> set[str]:
    try:
        return names_in(kernel.parse(cell))
    except (SyntaxError, ValueError):
        return set(re.findall(r"(?m)^(?:def |class )?(\w+)", cell.source))


def names_in(node: ast.AST) -> set[str]:
    """Those that it defines in its module."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return {node.name}
    if isinstance(node, ast.alias):
        return {(node.asname or node.name).partition(".")[0]}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    return set[str]().union(*map(names_in, ast.iter_child_nodes(node)))


def cause_of(error: BaseException) -> tuple[str, Failure] | None:
    """The name that this error misses and the failed step that would have defined it, if there is one."""
    is_of_name = isinstance(error, (NameError, AttributeError, ImportError))
    found = re.search(r"(?:name|^(?:\w+ \w+ )?module .* has no attribute|has nothing named) ['`](\w+)", str(error))
    if not is_of_name or not found:
        return None
    failure = state.lost.get(found[1]) or state.lost.get("*")
    return (found[1], failure) if failure else None


def import_own(usual: Callable[..., Any], name: str, namespace: Any = None, *rest: Any, **options: Any) -> Any:
    """A hidden helper has taken the place of one of the solution's modules. The solution still gets its own."""
    path = state.reporter.job["displaced"].get(name)
    importer = os.path.abspath((namespace or {}).get("__file__") or os.sep)
    if not path or not importer.startswith(state.reporter.home) or judge_evidence.is_teachers(importer):
        return usual(name, namespace, *rest, **options)
    own = f"{name}@own"
    if own not in sys.modules:
        loader = SourceFileLoader(own, state.reporter.home + path)
        spec = importlib.util.spec_from_loader(own, loader)
        assert spec
        sys.modules[own] = importlib.util.module_from_spec(spec)
        loader.exec_module(sys.modules[own])
    return sys.modules[own]


class Missing:
    """It lets a file of tests load, and fails the test that uses it."""

    def __init__(self, module: ModuleType, name: str) -> None:
        import difflib

        near = difflib.get_close_matches(name.lower(), [own for own in vars(module) if not own.startswith("_")], 1)
        file = os.path.basename(getattr(module, "__file__", None) or module.__name__)
        self._message = f"{file} has nothing named `{name}`" + "".join(f", but it has `{own}`" for own in near)
        self.__name__ = name

    def __call__(self, *_: object, **__: object) -> NoReturn:
        state.used_missing = NameError(self._message)
        raise state.used_missing

    def __getattr__(self, name: str) -> Any:
        # A framework asks each name in a file whether it is a test or a fixture.
        if state.is_in_test:
            self()
        raise AttributeError(name)

    def __eq__(self, other: object) -> bool:
        return self() if state.is_in_test else self is other

    def __hash__(self) -> int:
        return id(self)


def take_missing() -> NameError | None:
    error, state.used_missing = state.used_missing, None
    return error


def taken(module: str, name: str) -> object:
    """As `from module import name`."""
    return member(__import__(module, fromlist=[name]), name)


def member(module: Any, name: str) -> object:
    is_missing = isinstance(module, ModuleType) and not hasattr(module, name)
    return Missing(module, name) if is_missing else getattr(module, name)


def present(value: object) -> object:
    return value() if isinstance(value, Missing) and state.is_in_test else value


def tolerant(tree: ast.Module, modules: list[str]) -> None:
    """Only plain imports at the top are changed. One under `try` is the teacher's own way to deal with its failure."""
    changer = Tolerant()
    body: list[ast.stmt] = []
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            changer.modules.update(it.asname or it.name for it in statement.names if it.name in modules)
        if not isinstance(statement, ast.ImportFrom) or not names_members(statement, modules):
            body.append(statement)
            continue
        for alias in statement.names:
            changer.names.add(alias.asname or alias.name)
            value = call("taken", statement, ast.Constant(statement.module), ast.Constant(alias.name))
            assignment = ast.Assign([ast.Name(alias.asname or alias.name, ast.Store())], value)
            body.append(ast.fix_missing_locations(ast.copy_location(assignment, statement)))
    tree.body = body
    changer.visit(tree)


def names_members(statement: ast.ImportFrom, modules: list[str]) -> bool:
    is_of_solution = not statement.level and str(statement.module).partition(".")[0] in modules
    return is_of_solution and statement.names[0].name != "*"


class Tolerant(ast.NodeTransformer):
    """While a file loads, a missing name is passed along. In a function, to use it fails at once."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self.names: set[str] = set()

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        node.decorator_list = [self.visit(decorator) for decorator in node.decorator_list]
        if self.names:
            node.body = [Present(self.names).visit(statement) for statement in node.body]
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in self.modules and isinstance(node.ctx, ast.Load):
            return call("member", node, node.value, ast.copy_location(ast.Constant(node.attr), node))
        return self.generic_visit(node)


class Present(ast.NodeTransformer):
    def __init__(self, names: set[str]) -> None:
        self.names = names

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return call("present", node, node) if node.id in self.names and isinstance(node.ctx, ast.Load) else node

    def visit_Match(self, node: Any) -> ast.AST:
        """A pattern can hold no call."""
        for case in node.cases:
            case.body = [self.visit(statement) for statement in case.body]
        return node  # type: ignore[no-any-return]


call = functools.partial(judge_evidence.call, module=NAME)
