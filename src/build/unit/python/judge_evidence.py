"""Sees to it that a test which passes has run to its end, against the solution's own code.

Only the teacher's files are changed, as they are imported. The solution runs as it was written.
"""

from __future__ import annotations

import ast
import builtins
import functools
import gc
import operator
import os
import sys
import traceback
import unittest
from collections.abc import Awaitable, Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from inspect import isasyncgen, isawaitable, iscoroutine, iscoroutinefunction, isgenerator
from types import CodeType, FunctionType
from typing import Any

# The name by which the teacher's files find this module. No source can spell it.
NAME = "@judge"
PLAIN = frozenset([bool, bytes, complex, float, int, str, type(None)])
BY_IDENTITY: object = object.__eq__
OPERATORS = {ast.Eq: "equal", ast.NotEq: "unequal", ast.In: "among", ast.NotIn: "not_among"}
# How the names end of a mock's assertions that compare arguments.
CALL_ASSERTIONS = ("_with", "any_call", "has_calls", "any_await", "has_awaits")
# No honest value equals both of a pair. The numbers differ by a prime, for the sake of modular arithmetic.
NUMBERS = (2**60, 1 - 2**60)
TEXTS = ("~q7#z", "]w{ &k!~")
# How far objects are followed into objects. A node may lead to all of a graph that its `__eq__` never looks at.
MOST_GENERATIONS = 3
# unittest takes this for the end of a test that has passed.
SILENT_STOP = getattr(unittest.case, "_ShouldStop", KeyboardInterrupt)

# In characters.
LONGEST_VALUE = 480

teachers_files: set[str] = set()
# What else is done to a teacher's file.
changes: list[Callable[[ast.Module], None]] = []
# The last two values that were found unequal, and the line that compared them.
difference: list[Any] = []
wildcards: dict[type, object] = {}


class Solution:
    """Finds the assignment's modules in the solution and nowhere else, whatever else has their names."""

    def __init__(self, names: list[str], folders: list[str]) -> None:
        self.names = names
        self.folders = folders

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in self.names:
            return None
        spec = PathFinder.find_spec(name, self.folders)
        if spec is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec


def install(files: list[str], modules: list[str], folders: list[str]) -> None:
    teachers_files.update(map(os.path.realpath, files))
    setattr(builtins, NAME, sys.modules[__name__])
    watch_imports()
    watch_unittest()
    # The framework keeps the standard modules that it has imported, such as `calendar`.
    for loaded in [name for name in sys.modules if name.partition(".")[0] in modules]:
        del sys.modules[loaded]
    sys.meta_path.insert(0, Solution(modules, folders))


def watch_imports() -> None:
    usual = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, *more: Any, **options: Any) -> CodeType:
        if is_teachers(path):
            return compile(watched(ast.parse(data, path)), path, "exec", dont_inherit=True)
        return usual(loader, data, path, *more, **options)  # type: ignore[misc, no-any-return, unused-ignore]

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]


def watch_unittest() -> None:
    """Both frameworks run a `TestCase` by its own methods."""
    usual_run = unittest.TestCase.run

    def run(test: unittest.TestCase, result: Any = None) -> Any:
        method = getattr(test, test._testMethodName)
        is_awaited = iscoroutinefunction(method) and hasattr(test, "asyncSetUp")
        if not is_awaited:
            setattr(test, test._testMethodName, to_its_end(method))
        return usual_run(test, result)

    unittest.TestCase.run = run  # type: ignore[method-assign, assignment]
    for name, assertion in list(vars(unittest.TestCase).items()):
        if name in ("assertIsNotNone", "assertNotEqual"):
            setattr(unittest.TestCase, name, checking(assertion, awaited))
        elif name.startswith("assert") and ("Equal" in name or name == "assertIn"):
            setattr(unittest.TestCase, name, checking(assertion, examine_whole))
        elif name in ("assertTrue", "assertLess", "assertGreater"):
            setattr(unittest.TestCase, name, checking(assertion, examine))


def checking(assertion: Callable[..., Any], check: Callable[[Any], object]) -> Callable[..., Any]:
    @functools.wraps(assertion)
    def checked(test: unittest.TestCase, *values: Any, **options: Any) -> Any:
        result = assertion(test, *values, **options)
        if assertion.__name__ == "assertIn" and len(values) > 1:
            examine_find(*values[:2])
        else:
            for value in values[:2]:
                check(value)
        return result

    return checked


def to_its_end(test: Callable[..., Any]) -> Callable[..., Any]:
    """A framework passes an `async` test, or one with `yield`, as soon as it has been called."""

    @functools.wraps(test)
    def run(*arguments: Any, **options: Any) -> Any:
        try:
            result = test(*arguments, **options)
        except SILENT_STOP as stop:
            raise RuntimeError("the test was stopped before its end") from stop
        if isgenerator(result) or isasyncgen(result):
            raise TypeError("a test with `yield` in it never runs")
        if isawaitable(result):
            import asyncio  # It takes long to import, and few suites need it.

            return asyncio.run(wait_for(result))
        return result

    return run


async def wait_for(result: Awaitable[Any]) -> Any:
    return await result


@functools.lru_cache(maxsize=4096)
def is_teachers(file: str) -> bool:
    return os.path.realpath(file) in teachers_files


def watched(module: ast.Module) -> ast.Module:
    Watcher().visit(module)
    for change in changes:
        change(module)
    return module


class Watcher(ast.NodeTransformer):
    """Routes the comparisons of a teacher's file through the functions below."""

    def __init__(self) -> None:
        self.names_of_any = {"ANY"}
        self.is_asserting = False

    def visit_alias(self, node: ast.alias) -> ast.AST:
        if node.name == "ANY" and node.asname:
            self.names_of_any.add(node.asname)
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        is_any = node.id in self.names_of_any and isinstance(node.ctx, ast.Load)
        return call("wildcard", node, node) if is_any else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        is_any = node.attr == "ANY" and isinstance(node.ctx, ast.Load)
        return call("wildcard", node, node) if is_any else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """The assertions of mocks and of libraries such as numpy compare outside the teacher's file."""
        self.generic_visit(node)
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        if not name.startswith("assert_"):
            return node
        if isinstance(node.func, ast.Attribute) and name.endswith(CALL_ASSERTIONS):
            node.func.value = call("examine_calls", node, node.func.value)
        elif name.endswith(("equal", "close")):
            node.args = [it if isinstance(it, ast.Starred) else call("examine_whole", node, it) for it in node.args]
        return node

    def visit_MatchValue(self, node: ast.AST) -> ast.AST:
        """A pattern can hold no call."""
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        self.visit_assertion(node)
        node.test = call("examine", node.test, node.test)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """pytest has made each part of an `assert` an assignment."""
        if getattr(node.targets[0], "id", "").startswith("@py_assert"):
            return self.visit_assertion(node)
        return self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST:
        """pytest ends each `assert` with `if not ...: raise`."""
        self.generic_visit(node)
        test = node.test
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not) and isinstance(node.body[-1], ast.Raise):
            test.operand = call("examine", test, test.operand)
        return node

    def visit_assertion(self, node: ast.AST) -> ast.AST:
        self.is_asserting = True
        self.generic_visit(node)
        self.is_asserting = False
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        kind = type(node.ops[0])
        if len(node.ops) == 1 and kind in OPERATORS:
            return call(OPERATORS[kind], node, node.left, node.comparators[0])
        if self.is_asserting:
            check = "awaited" if kind in (ast.Is, ast.IsNot) else "examine"
            node.left = call(check, node, node.left)
            if check == "examine":
                node.comparators = [call(check, node, value) for value in node.comparators]
        return node


def call(function: str, place: ast.AST, *arguments: ast.expr, module: str = NAME) -> ast.expr:
    owner = ast.copy_location(ast.Name(module, ast.Load()), place)
    target = ast.copy_location(ast.Attribute(owner, function, ast.Load()), place)
    return ast.copy_location(ast.Call(target, list(arguments), []), place)


def wildcard(value: object) -> object:
    """The teacher gets an `ANY` of their own, so that the solution's can be told from it."""
    kind = type(value)
    return wildcards.setdefault(kind, kind()) if kind.__name__ == "_ANY" else value


def equal(left: Any, right: Any) -> Any:
    return compared(operator.eq, True, left, right)


def unequal(left: Any, right: Any) -> Any:
    return compared(operator.ne, False, left, right)


def compared(comparison: Callable[[Any, Any], Any], if_equal: bool, left: Any, right: Any) -> Any:
    """Only values that were found equal are searched, since to find that took as long."""
    result = comparison(left, right)
    if result is False and if_equal:
        difference[:] = left, right, sys._getframe(2).f_lineno
    if type(left) not in PLAIN or type(right) not in PLAIN:
        check: Callable[[Any], object] = awaited if result is (not if_equal) else examine_whole
        check(left)
        check(right)
    return result


def last_difference(error: BaseException) -> str | None:
    """For a bare `assert a == b`, which says nothing of its values."""
    lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
    if not difference or difference[2:] != lines[-1:]:
        return None
    return f"assert {shown(difference[0])} == {shown(difference[1])}"


def shown(value: object) -> str:
    try:
        text = repr(value).replace("\n", "\\n")
    except Exception:  # noqa: BLE001 - the solution's `__repr__` may raise anything
        text = f"<{type(value).__name__}>"
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "..."


def among(value: Any, container: Any) -> bool:
    if value not in container:
        return False
    examine_find(value, container)
    return True


def examine_find(value: Any, container: Any) -> None:
    examine_whole(value)
    examine(container)
    if type(container) in (list, tuple):
        examine_whole(container[container.index(value)])
    elif type(container) is type({}.values()):
        examine_whole(list(container))


def not_among(value: Any, container: Any) -> bool:
    return not among(value, container)


def awaited(value: Any) -> Any:
    if iscoroutine(value):
        raise AssertionError(f"`{value.__name__}` is `async` and was never awaited, so it has given no result")
    return value


def examine(value: Any) -> Any:
    if type(value) not in PLAIN and may_lie(type(value)) and equals_anything(value):
        raise AssertionError(f"an object of type `{type(value).__name__}` equals anything, so it is no result")
    return awaited(value)


def examine_calls(mock: Any) -> Any:
    examine_whole([made[-2:] for made in getattr(mock, "mock_calls", [])])
    return mock


def examine_whole(value: Any) -> Any:
    """Also examines all that a comparison of it looks at, such as the items of a list or the fields of a dataclass."""
    awaited(value)
    seen: set[int] = set()
    level = [value]
    generations = 0
    while generations < MOST_GENERATIONS and not PLAIN.issuperset(map(type, level)):
        kinds = {kind for kind in set(map(type, level)) - PLAIN if equality_of(kind) is not BY_IDENTITY}
        holders = {id(item): item for item in level if type(item) in kinds and id(item) not in seen}
        seen.update(holders)
        if any(map(may_lie, kinds)):
            generations += 1
            for holder in holders.values():
                examine(holder)
        level = gc.get_referents(*holders.values())
    return value


def equality_of(kind: type) -> object:
    """The `__eq__` of a mock is made on demand and records its calls, so it is left alone unless it was set."""
    method = next(vars(base)["__eq__"] for base in kind.__mro__ if "__eq__" in vars(base))
    is_mock = type(method).__name__ == "MagicProxy" or hasattr(method, "_mock_return_value")
    return BY_IDENTITY if is_mock and getattr(method, "_mock_return_value", None) is not True else method


def may_lie(kind: type) -> bool:
    """The matchers of the teacher and of libraries are trusted, but for those that any solution can import."""
    method = equality_of(kind)
    if isinstance(method, type(BY_IDENTITY)):
        return False
    if not isinstance(method, FunctionType) or kind.__name__ == "_ANY" or "_pytest" in kind.__module__:
        return True
    file = method.__code__.co_filename
    return not is_teachers(file) and "-packages" not in file


def equals_anything(value: object) -> bool:
    if value is wildcards.get(type(value)):
        return False
    # An empty collection that is compared item by item honestly equals any text.
    texts = [TEXTS] if isinstance(value, str) or not isinstance(value, Iterable) else []
    for strangers in [(object(),), NUMBERS, *texts]:
        try:
            if all(value == stranger for stranger in strangers):
                return True
        except Exception:  # noqa: BLE001, S112 - an honest `__eq__` may expect its own kind
            continue
    return False
