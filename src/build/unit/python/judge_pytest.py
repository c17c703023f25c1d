"""Runs tests under pytest, and tells the judge of each.

The second argument says whether the suite has a `conftest.py`. If not, pytest is set up before the job is known, so a
warm process has done that for all its copies.
"""

from __future__ import annotations

import ast
import os
import pdb  # noqa: F401, T100 - pytest imports it later, when a file of the solution could stand in for what it needs
import sys
from collections import Counter
from collections.abc import Generator
from typing import Any

import judge_gradescope
from judge_events import Reporter, test_name
from judge_evidence import is_teachers, shown, to_its_end, watched

# isort: split
import pytest  # `judge_events` has put it on the path.
from _pytest.assertion import rewrite, truncate

HAS_CONFTEST = sys.argv[2] == "true"
usual_rewrite = rewrite.rewrite_asserts


def rewrite_asserts(mod: ast.Module, source: bytes, module_path: str | None = None, config: Any = None) -> None:
    """Ours comes second, so that pytest explains an assertion as the teacher wrote it."""
    usual_rewrite(mod, source, module_path, config)
    if module_path and is_teachers(module_path):
        watched(mod)


def start() -> None:
    judge_gradescope.settle_in(reporter)
    reporter.start()


class Plugin:
    def __init__(self) -> None:
        self.tests: dict[str, tuple[str, str]] = {}
        self.functions: dict[str, object] = {}
        self.status = "passed"
        self.error: BaseException | None = None
        self.has_run = False
        self.current: tuple[str, str | None] = ("", None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        if HAS_CONFTEST:
            start()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        global reporter
        # pytest keeps the stream that it has, so its own words go nowhere.
        sys.stdout = sys.__stdout__
        if not HAS_CONFTEST:
            reporter = Reporter()
            session.config.args = reporter.files
            start()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> Generator[None, Any, None]:
        """pytest would shorten two values until they look the same."""
        outcome = yield
        explanations = [list(lines) for lines in outcome.get_result()]
        for lines in explanations:
            if lines and "..." in lines[0]:
                lines[0] = f"{shown(left)} {op} {shown(right)}"
        outcome.force_result(explanations)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if collector.nodeid in reporter.files:
            self.begin(collector.nodeid, None)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.nodeid in reporter.files:
            self.note(report.outcome)
            reporter.end(report.nodeid, None, self.status, self.error)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """A parameter's id may hold an address, or something of the solution's. Its place in line is always the same."""
        seen: Counter[str] = Counter()
        for item in items:
            function, bracket, _ = item.nodeid.partition("[")
            file, *parts = function.split("::")
            seen[function] += 1
            number = f"[{seen[function]}]" if bracket else ""
            self.functions[item.nodeid] = getattr(item, "function", None)
            self.tests[item.nodeid] = ("/".join([file, *parts]) + number, test_name(file, parts) + number)
        items[:] = [item for item in items if reporter.wants(self.tests[item.nodeid][0])]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.begin(*self.tests[nodeid])

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> None:
        pyfuncitem.obj = to_its_end(pyfuncitem.obj)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.has_run |= report.when == "call"
        self.note(report.outcome)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """pytest would give up the other tests too. The judge starts it again for them."""
        reporter.end(*self.current, "crashed", excinfo.value)
        os._exit(1)

    def pytest_exception_interact(self, call: pytest.CallInfo[object]) -> None:
        if call.excinfo is None or self.error is not None:
            return
        error = call.excinfo.value
        if isinstance(error, pytest.Collector.CollectError):
            error = error.__cause__ or error
        self.error = error
        self.status = "failed" if isinstance(error, (AssertionError, pytest.fail.Exception)) else "crashed"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.note("passed" if self.has_run else "skipped")
        facts = judge_gradescope.facts_of(self.functions[nodeid], self.error is not None)
        if parameters := nodeid.partition("[")[2]:
            facts["description"] = f"{facts['description'] or ''} [{parameters}".lstrip()
        id, name = self.tests[nodeid]
        reporter.end(id, name, self.status, self.error, **facts)

    def begin(self, id: str, name: str | None) -> None:
        self.current = (id, name)
        self.has_run = False
        self.status = "passed"
        self.error = None
        reporter.begin(id, is_test=name is not None)

    def note(self, outcome: str) -> None:
        if self.status == "passed":
            self.status = outcome


rewrite.rewrite_asserts = rewrite_asserts
# An explanation is not cut short. Only from version 8.4 has pytest settings for that.
whole = ["-otruncation_limit_lines=0", "-otruncation_limit_chars=0"]
vars(truncate)["truncate_if_required"] = lambda explanation, *_, **__: explanation
# No file of settings is read, since the working folder holds the solution's files too.
options = ["-c", os.devnull, "--rootdir=.", "--confcutdir=.", "--continue-on-collection-errors"]
quiet = ["-s", "-qq", "--tb=native", "--no-summary", "-pno:cacheprovider", "-pno:faulthandler", "-pno:randomly"]
if HAS_CONFTEST:
    reporter = Reporter()
sys.stdout = open(os.devnull, "w")  # noqa: SIM115
files = reporter.files if HAS_CONFTEST else ["--noconftest"]
code = pytest.main([*options, *whole, *quiet, *files], plugins=[Plugin()])
if code in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
    reporter.finish()
os._exit(code)
