"""Calls a solution's method. A call of `main` is added at the end."""

from __future__ import annotations
import __future__

import _ast
import os
import sys

BLANKS = " \t\r\n"


class Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.place = 0

    def peek(self) -> str:
        while self.place < len(self.text) and self.text[self.place] in " \t\r\n,":
            self.place += 1
        return self.text[self.place : self.place + 1]

    def until(self, ends: str) -> str:
        self.peek()
        text, start = self.text, self.place
        end = start
        while end < len(text) and text[end] not in ends:
            end += 1
        self.place = end
        return text[start:end]

    def quoted(self) -> str:
        letters = []
        self.place += 1
        while (letter := self.text[self.place]) != '"':
            if letter == "\\":
                self.place += 1
                letter = self.text[self.place].replace("n", "\n")
            letters.append(letter)
            self.place += 1
        self.place += 1
        return "".join(letters)

    def value(self, kind: str, close: str = "", is_last: bool = False) -> object:
        if kind != "string":
            return self.plain(kind, self.until(BLANKS + "," + close))
        if self.peek() == '"':
            return self.quoted()
        return self.until("\n").rstrip(BLANKS) if is_last else self.until(BLANKS + (close and "," + close))

    @staticmethod
    def plain(kind: str, word: str) -> object:
        return word[0] in "tT1" if kind == "bool" else float(word) if kind == "double" else int(word)

    def array(self, kind: str) -> list[object]:
        close = {"{": "}", "[": "]"}.get(self.peek(), "")
        count = 0 if close else int(self.until(BLANKS + ","))
        self.place += len(close)
        if kind != "string":
            # The time counts as the solution's, so numbers are split in one go.
            rest = self.text[self.place :]
            words = (rest[: rest.index(close)] if close else rest).replace(",", " ").split(None, -1 if close else count)
            left = len(rest) - rest.index(close) - 1 if close else len(words.pop()) if len(words) > count else 0
            self.place = len(self.text) - left
            return [self.plain(kind, word) for word in words]
        items: list[object] = []
        while self.peek() not in (close, "") if close else len(items) < count:
            items.append(self.value(kind, close))
        self.place += len(close)
        return items


class Notation:
    def __init__(self, *spelling: str) -> None:
        self.open, self.separator, self.close, self.empty, self.quote, self.yes, self.no = spelling

    def show(self, kind: str, result: object) -> str:
        if kind.endswith("[]") and hasattr(result, "__iter__"):
            items = [self.show(kind[:-2], item) for item in result]
            whole = self.open.replace("#", str(len(items))) + self.separator.join(items) + self.close
            return whole if items else self.empty
        if kind == "bool" and result in (True, False):
            return self.yes if result else self.no
        if self.quote and isinstance(result, str):
            return '"' + result.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
        return str(result)


def load(path: str, class_name: str) -> type:
    """Runs the file a statement at a time. After the class, one that fails is taken for a leftover trial."""
    module = sys.modules["solution"] = type(sys)("solution")
    module.__file__ = path
    with open(path, "rb") as file:
        source = file.read()
    flags = compile(source, path, "exec", dont_inherit=True).co_flags & __future__.annotations.compiler_flag
    tree = compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, _ast.Module)
    for statement in tree.body[:]:
        tree.body = [statement]
        if class_name in vars(module):
            os.lseek(0, 0, os.SEEK_END)  # Or a trial would solve the test too, in the solution's time.
        try:
            exec(compile(tree, path, "exec", flags, dont_inherit=True), vars(module))  # noqa: S102
        except (Exception, SystemExit) as error:
            if class_name not in vars(module) or isinstance(error, MemoryError):
                raise
            print(f"line {statement.lineno} is passed over: {error!r}", file=sys.stderr)
    found: type = getattr(module, class_name)
    return found


def main(file: bytes, class_name: str, method: str, kinds: list[str], returns: str, notation: Notation) -> None:
    reader = Reader(sys.stdin.buffer.read().decode(errors="surrogateescape"))
    arguments = [
        reader.array(kind[:-2]) if kind.endswith("[]") else reader.value(kind, is_last=number == len(kinds))
        for number, kind in enumerate(kinds, 1)
    ]
    sys.stdin.buffer.seek(0)
    output = os.dup(1)
    os.dup2(2, 1)
    path = os.path.join(os.path.dirname(__file__), os.fsdecode(file))
    sys.path[0] = os.path.dirname(path)
    result = getattr(load(path, class_name)(), method)(*arguments)
    with open(output, "wb") as stream:
        stream.write(notation.show(returns, result).encode(errors="surrogateescape") + b"\n")
