"""Runs tests under unittest, and tells the judge of each."""

from __future__ import annotations

import importlib
import os
import sys
import unittest
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import judge_gradescope
from judge_events import Reporter, test_name

reporter = Reporter()


class Result(unittest.TestResult):
    """Of one file. What fails outside a test, as `setUpClass` may, fails the class or the file."""

    def __init__(self, file: str) -> None:
        super().__init__()
        self.file = file
        self.container = file
        self.is_in_test = False
        self.status: str | None = None
        self.error: BaseException | None = None

    def startTest(self, test: unittest.TestCase) -> None:
        self.is_in_test = True
        reporter.begin(id_of(self.file, test), is_test=True)

    def stopTest(self, test: unittest.TestCase) -> None:
        """It is also called while an interrupt is on its way out, and then nothing has been noted."""
        self.note(test, "crashed", sys.exc_info()[1])
        facts = judge_gradescope.facts_of(getattr(type(test), test._testMethodName, None), self.error is not None)
        name = test_name(self.file, parts_of(test))
        reporter.end(id_of(self.file, test), name, str(self.status), self.error, **facts)
        self.is_in_test = False
        self.status = None
        self.error = None

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, "passed", None)

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, "passed", None)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, "crashed", err[1])

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, "failed", err[1])

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self.note(test, "failed" if isinstance(err[1], AssertionError) else "crashed", err[1])

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.note(test, "skipped", None)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, "skipped", None)

    def note(self, test: unittest.TestCase, status: str, error: BaseException | None) -> None:
        if self.is_in_test or isinstance(test, unittest.TestCase):
            if self.status is None:
                self.status = status
                self.error = error
        elif test.id().startswith("setUp"):
            container = self.file if test.id().startswith("setUpModule") else self.container
            reporter.end(container, None, status, error)


class ClassSuite(unittest.TestSuite):
    def run(self, result: Any, debug: bool = False) -> unittest.TestResult:
        result.container = f"{result.file}/{type(next(iter(self))).__name__}"
        reporter.begin(result.container)
        super().run(result, debug)
        reporter.end(result.container, None, "passed")
        return result  # type: ignore[no-any-return]


def parts_of(test: unittest.TestCase) -> list[str]:
    return [type(test).__name__, test.id().rpartition(".")[2]]


def id_of(file: str, test: unittest.TestCase) -> str:
    return "/".join([file, *parts_of(test)])


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            yield from cases(member)
        else:
            yield member


def run_file(file: str) -> None:
    reporter.begin(file)
    folder, name = os.path.split(os.path.splitext(os.path.abspath(file))[0])
    sys.path.insert(0, folder)
    # A file in a package is imported under its full name, as by `python -m unittest`.
    while os.path.exists(os.path.join(folder, "__init__.py")) and folder.startswith(reporter.home):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(1, folder)
    try:
        module = importlib.import_module(name)
    except BaseException as error:  # noqa: BLE001 - an import may raise anything, or exit
        reporter.end(file, None, "crashed", error)
        return
    found = cases(unittest.defaultTestLoader.loadTestsFromModule(module))
    wanted = [test for test in found if reporter.wants(id_of(file, test))]
    unittest.TestSuite([ClassSuite(tests) for _, tests in groupby(wanted, type)]).run(Result(file))
    reporter.end(file, None, "passed")


judge_gradescope.settle_in(reporter)
reporter.start()
for test_file in reporter.files:
    run_file(test_file)
reporter.finish()
