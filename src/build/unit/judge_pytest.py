"""Runs tests under pytest, and tells the judge of each."""

from __future__ import annotations

import os
from collections import Counter

from judge_events import Reporter, test_name

reporter = Reporter()

import pytest  # The reporter has put it on the path.


class Plugin:
    def __init__(self) -> None:
        self.tests: dict[str, tuple[str, str]] = {}
        self.status = "passed"
        self.error: BaseException | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        reporter.start()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if collector.nodeid in reporter.files:
            self.begin(collector.nodeid)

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
            self.tests[item.nodeid] = ("/".join([file, *parts]) + number, test_name(file, parts) + number)
        items[:] = [item for item in items if reporter.wants(self.tests[item.nodeid][0])]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.begin(self.tests[nodeid][0])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.note(report.outcome)

    def pytest_exception_interact(self, call: pytest.CallInfo[object]) -> None:
        if call.excinfo is None or self.error is not None:
            return
        error = call.excinfo.value
        if isinstance(error, pytest.Collector.CollectError):
            error = error.__cause__ or error
        self.error = error
        self.status = "failed" if isinstance(error, (AssertionError, pytest.fail.Exception)) else "crashed"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        reporter.end(*self.tests[nodeid], self.status, self.error)

    def begin(self, id: str) -> None:
        self.status = "passed"
        self.error = None
        reporter.begin(id)

    def note(self, outcome: str) -> None:
        if self.status == "passed":
            self.status = outcome


# No file of settings is read, since the working folder holds the solution's files too.
options = ["-c", os.devnull, "--rootdir=.", "--confcutdir=.", "--continue-on-collection-errors"]
quiet = ["-s", "-qq", "--tb=native", "--no-summary", "-pno:cacheprovider", "-pno:faulthandler", "-pno:randomly"]
code = pytest.main([*options, *quiet, *reporter.files], plugins=[Plugin()])
if code in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
    reporter.finish()
os._exit(code)
