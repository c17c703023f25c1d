"""Calls a solution as LeetCode does. A call of `main` is added at the end."""

from __future__ import annotations
import __future__

import _ast
import builtins
import os
import sys

# Importing `typing` would take longer than most tests do.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    # By the name that a test has for it: a method's own name, the types of its parameters, and that of its result.
    Methods = dict[str, tuple[str, list[str], str]]

BLANKS = " \t\r\n"
BRACKETS = {"{": "}", "[": "]"}
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
CONSTANTS = {"true": True, "false": False, "null": None}

# The site imports each of these, and all that is in it. Of two that have a name, the earlier gives it.
LIBRARIES = (
    *("collections", "typing", "math", "heapq", "bisect", "functools", "itertools", "operator", "string", "copy"),
    *("random", "re", "datetime", "statistics", "json", "io", "sys"),
)
SORTED_CONTAINERS = ("SortedList", "SortedDict", "SortedSet", "SortedKeyList")
RECURSION_LIMIT = 550_000


class ListNode:
    def __init__(self, val: int = 0, next: ListNode | None = None) -> None:
        self.val = val
        self.next = next


class TreeNode:
    def __init__(self, val: int = 0, left: TreeNode | None = None, right: TreeNode | None = None) -> None:
        self.val = val
        self.left = left
        self.right = right


class Reader:
    def __init__(self, text: str, names: dict[str, Any]) -> None:
        self.text = text
        self.place = 0
        # The solution's globals, which may have its own classes of nodes.
        self.names = names
        self.tree: list[Any] = []

    def peek(self) -> str:
        while self.place < len(self.text) and self.text[self.place] in " \t\r\n,":
            self.place += 1
        return self.text[self.place : self.place + 1]

    def skip_bracket(self) -> None:
        self.peek()
        self.place += 1

    def until(self, ends: str) -> str:
        self.peek()
        text, start = self.text, self.place
        end = start
        while end < len(text) and text[end] not in ends:
            end += 1
        self.place = end
        return text[start:end]

    def quoted(self) -> str:
        text, start = self.text, self.place + 1
        end = text.index('"', start)
        if text.find("\\", start, end) < 0:
            self.place = end + 1
            return text[start:end]
        letters = []
        while (letter := text[start]) != '"':
            start += 1
            if letter == "\\" and text[start] == "u":
                letter = chr(int(text[start + 1 : start + 5], 16))
                start += 5
            elif letter == "\\":
                letter = ESCAPES.get(text[start], text[start])
                start += 1
            letters.append(letter)
        self.place = start + 1
        # Two escapes may be the halves of one letter.
        return "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def value(self, kind: str, close: str = "", is_last: bool = False) -> Any:
        first = self.peek()
        if kind.endswith("[]"):
            return self.array(kind[:-2])
        if kind == "ListNode":
            return self.linked_list()
        if kind == "TreeNode":
            return self.binary_tree() if first in BRACKETS else self.node_of_tree(self.value("any", close))
        if first == '"':
            return self.quoted()
        if first == "[" and kind == "any":
            return self.array(kind)
        if kind == "string":
            return self.until("\n").rstrip(BLANKS) if is_last else self.until(BLANKS + (close and "," + close))
        return PARSERS[kind](self.until(BLANKS + "," + close))

    def array(self, kind: str) -> list[Any]:
        close = BRACKETS.get(self.peek(), "")
        count = 0 if close else int(self.until(BLANKS + ","))
        self.place += len(close)
        # The time counts as the solution's, so numbers are split in one go.
        if kind in ("int", "long", "double", "bool", "node") and close:
            start, self.place = self.place, self.text.index(close, self.place) + 1
            return list(map(PARSERS[kind], self.text[start : self.place - 1].replace(",", " ").split()))
        if kind in ("int", "long", "double", "bool") and count > 1000:
            words = self.text[self.place :].replace(",", " ").split(None, count)
            self.place = len(self.text) - (len(words.pop()) if len(words) > count else 0)
            return list(map(PARSERS[kind], words))
        items: list[Any] = []
        while self.peek() not in (close, "") if close else len(items) < count:
            items.append(self.value(kind, close))
        self.place += len(close)
        return items

    def linked_list(self) -> Any:
        head = None
        for value in reversed(self.array("int")):
            node = self.names.get("ListNode", ListNode)(value)
            node.next, head = head, node
        return head

    def binary_tree(self) -> Any:
        make = self.names.get("TreeNode", TreeNode)
        slots = [None if value is None else make(value) for value in self.array("node")]
        nodes = [node for node in slots if node is not None]
        children = iter(slots[1:])
        for node in nodes:
            node.left, node.right = next(children, None), next(children, None)
        self.tree = self.tree or nodes
        return slots[0] if slots else None

    def node_of_tree(self, value: int | None) -> Any:
        return next((node for node in self.tree if node.val == value), None)


def constant_or_number(word: str) -> object:
    if word in CONSTANTS:
        return CONSTANTS[word]
    return int(word) if word.lstrip("+-").isdigit() else float(word)


PARSERS: dict[str, Callable[[str], object]] = {
    "int": int,
    "long": int,
    "double": float,
    "bool": lambda word: word[0] in "tT1",
    "char": str,
    "node": constant_or_number,
    "any": constant_or_number,
}


class Notation:
    def __init__(self, *spelling: str) -> None:
        self.open, self.separator, self.close, self.empty, self.quote, self.yes, self.no = spelling

    def joined(self, items: list[str]) -> str:
        return self.open.replace("#", str(len(items))) + self.separator.join(items) + self.close if items else self.empty

    def show(self, kind: str, result: Any) -> str:
        if isinstance(result, str) and not kind.endswith("[]"):
            text = result.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            return f'"{text}"' if self.quote else result
        if kind.endswith(("[]", "any")) and hasattr(result, "__iter__"):
            return self.joined([self.show(kind.replace("[]", "", 1), item) for item in result])
        if (kind == "bool" and result in (True, False)) or (kind == "any" and isinstance(result, bool)):
            return self.yes if result else self.no
        if hasattr(result, "val") or (result is None and kind.endswith("Node")):
            return self.joined([self.show("any", value) for value in values_of(result)])
        return "null" if result is None else str(result)


def values_of(first: Any) -> list[object]:
    """Of a list's nodes in order, or of a tree's level by level, with `None` for a gap."""
    nodes = [first]
    for node in nodes:
        if node is not None:
            nodes += (node.left, node.right) if hasattr(node, "left") else (node.next,)
    while nodes and nodes[-1] is None:
        nodes.pop()
    return [None if node is None else node.val for node in nodes]


def implicit_names(code: CodeType) -> dict[str, object]:
    """What the site supplies, of the names that the code uses and does not define. It imports no more than that takes."""
    import dis

    used: set[str] = set()
    defined = set(dir(builtins))
    parts = [code]
    for part in parts:
        parts += [inner for inner in part.co_consts if isinstance(inner, type(code))]
        for step in dis.get_instructions(part):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
                used.add(step.argval)
            elif step.opname == "STORE_GLOBAL" or (step.opname == "STORE_NAME" and part is code):
                defined.add(step.argval)
    wanted = {name for name in used - defined if not name.startswith("_")}
    names: dict[str, object] = {"ListNode": ListNode, "TreeNode": TreeNode}
    for name in wanted:
        if name in LIBRARIES:
            names[name] = __import__(name)
        elif name in SORTED_CONTAINERS:
            names[name] = getattr(__import__("sortedcontainers"), name)
    for library in LIBRARIES:
        if missing := wanted - names.keys():
            module = __import__(library)
            names.update({name: getattr(module, name) for name in missing & {*getattr(module, "__all__", dir(module))}})
    return names


def load(path: str, class_name: str) -> dict[str, Any]:
    """Runs the file a statement at a time. After the class, one that fails is taken for a leftover trial."""
    module = sys.modules["solution"] = type(sys)("solution")
    module.__file__ = path
    with open(path, "rb") as file:
        source = file.read()
    code = compile(source, path, "exec", dont_inherit=True)
    # The solution's file may have the name of a library.
    del sys.path[0]
    vars(module).update(implicit_names(code))
    sys.path.insert(0, os.path.dirname(path))
    flags = code.co_flags & __future__.annotations.compiler_flag
    tree = compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, _ast.Module)
    for statement in tree.body[:]:
        tree.body = [statement]
        if class_name in vars(module) and sys.stdin.seekable():
            os.lseek(0, 0, os.SEEK_END)  # Or a trial would solve the test too, in the solution's time.
        try:
            exec(compile(tree, path, "exec", flags, dont_inherit=True), vars(module))  # noqa: S102
        except (Exception, SystemExit) as error:
            if class_name not in vars(module) or isinstance(error, MemoryError):
                raise
            print(f"line {statement.lineno} is passed over: {error!r}", file=sys.stderr)
    return vars(module)


def call_method(solution: type, reader: Reader, methods: Methods, notation: Notation) -> str:
    [(name, kinds, returns)] = methods.values()
    arguments = [reader.value(kind, is_last=number == len(kinds)) for number, kind in enumerate(kinds, 1)]
    result = getattr(solution(), name)(*arguments)
    if returns == "void":
        return notation.show(kinds[0], arguments[0])
    if returns == "TreeNode" and not notation.open:
        return notation.show("any", getattr(result, "val", result))
    return notation.show(returns, result)


def make_calls(solution: type, reader: Reader, methods: Methods, notation: Notation) -> str:
    results: list[str] = []
    calls = reader.array("string")
    reader.skip_bracket()
    for called in calls:
        name, kinds, returns = methods.get(called, (called, [], "any"))
        reader.skip_bracket()
        arguments = [reader.value(kind, "]") for kind in kinds]
        while reader.peek() not in ("]", ""):
            arguments.append(reader.value("any", "]"))
        reader.skip_bracket()
        if not results:
            instance = solution(*arguments)
        results.append(notation.show(returns, getattr(instance, name)(*arguments)) if results else "null")
    return notation.joined(results)


def main(
    file: bytes,
    class_name: str,
    run: Callable[[type, Reader, Methods, Notation], str],
    methods: Methods,
    notation: Notation,
) -> None:
    text = sys.stdin.buffer.read().decode(errors="surrogateescape")
    if sys.stdin.seekable():
        sys.stdin.buffer.seek(0)
    output = os.dup(1)
    os.dup2(2, 1)
    sys.setrecursionlimit(RECURSION_LIMIT)
    names = load(os.path.join(os.path.dirname(__file__), os.fsdecode(file)), class_name)
    result = run(names[class_name], Reader(text, names), methods, notation)
    with open(output, "wb") as stream:
        stream.write(result.encode(errors="surrogateescape") + b"\n")
