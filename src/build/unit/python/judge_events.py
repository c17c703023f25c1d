"""What the drivers of Python's test frameworks share: the plan that the judge sends, and the events that go back.

The first argument lists the folders that hold the framework. The last is the job, as JSON, which `mod.rs` describes.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
import traceback
import unittest.util
from typing import Any, NoReturn

import judge_evidence
import judge_loading
import judge_notebook

MOST_FRAMES = 12
MOST_CHARACTERS = 4000

sys.path.extend(folder for folder in sys.argv[1].split(os.pathsep) if folder not in ["", *sys.path])
# unittest would shorten two values until they look the same.
vars(unittest.util)["_MAX_LENGTH"] = judge_evidence.LONGEST_VALUE


class Reporter:
    """Takes the standard streams for itself, before any of the solution's code can read or write them.

    A warm process gets no further than here. Each of its copies has its own job and working folder.
    """

    def __init__(self) -> None:
        if os.environ.pop("JUDGE_WARM", ""):
            from judge_copy import WarmProcess

            WarmProcess().wait()
        token, *lines = sys.stdin.read().split("\n")
        self.token: str = token
        self.wanted = {line for line in lines if line and not line.startswith("@")}
        # The steps that have brought an earlier process down, each with the reason.
        self.avoided = dict(line.split("\t", 1) for line in lines if line.startswith("@"))
        self.events = os.dup(1)
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.job: dict[str, Any] = json.loads(sys.argv[-1])
        del sys.argv[1:]
        self.home = os.path.join(os.getcwd(), "")
        self.files = [file for file in self.job["files"] if self.wants_under(file)]
        self.started = (0.0, 0.0)

    def wants(self, test: str) -> bool:
        return not self.wanted or test in self.wanted

    def wants_under(self, container: str) -> bool:
        return not self.wanted or any(test.startswith(container + "/") for test in self.wanted)

    def start(self) -> None:
        """Only now can the solution be imported, so a file of it cannot stand in for the framework."""
        folders = [os.path.abspath(folder) for folder in self.job["folders"]]
        if self.job["ipython"] is not None:
            judge_notebook.start_ipython(self.job["ipython"])
        judge_loading.install(self)
        judge_evidence.install(self.job["sources"], self.job["modules"], folders)
        sys.path[:1] = folders
        self.begin("")

    def finish(self) -> NoReturn:
        """Threads that the solution left running must not hold up the end."""
        self.end("", None, "passed")
        os._exit(0)

    def begin(self, id: str, is_test: bool = False) -> None:
        self.send({"event": "begin", "id": id})
        self.started = (time.process_time(), time.perf_counter())
        judge_loading.state.is_in_test = is_test

    def end(self, id: str, name: str | None, status: str, error: BaseException | None = None, **facts: object) -> None:
        """Only a test has a name. What has none is a file or a class, whose failure is that of all its tests."""
        event: dict[str, object] = {"event": "end", "id": id, "name": name}
        event["cpu"] = time.process_time() - self.started[0]
        event["wall"] = time.perf_counter() - self.started[1]
        # A test that expects an error must not pass by that of a missing function.
        if name and (missing := judge_loading.take_missing()):
            status, error = "crashed", missing
            facts.pop("score", None)
        if error is not None:
            event.update(self.explain(error, status))
        judge_loading.state.is_in_test = False
        self.send({**event, "status": status, **facts})

    def explain(self, error: BaseException, status: str) -> dict[str, str]:
        if lost := judge_loading.cause_of(error):
            name, failure = lost
            message = f"`{name}` was never defined, because {failure.place} failed: {self.summary(failure.error)}"
            return {"message": printable(message), "trace": printable(self.trace(failure.error))}
        if status == "failed":
            message = str(error) or judge_evidence.last_difference(error) or type(error).__name__
            words = {"message": printable(plain(message)), "trace": printable(self.own_frames(error))}
        else:
            words = {"message": printable(self.summary(error)), "trace": printable(self.trace(error))}
        for failure in judge_loading.state.failures[:1]:
            words["hint"] = printable(f"{failure.place} failed, and was left out: {self.summary(failure.error)}")
        return words

    def summary(self, error: BaseException) -> str:
        if isinstance(error, judge_loading.Avoided):
            return str(error)
        return "".join(traceback.format_exception_only(type(error), error)).replace(self.home, "")

    def trace(self, error: BaseException) -> str:
        return self.own_frames(error) + self.summary(error) if error.__traceback__ else ""

    def own_frames(self, error: BaseException) -> str:
        """The traceback through the tests and the solution, without the framework's part of it."""
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(self.home)]
        lines = "".join(traceback.format_list(frames[-MOST_FRAMES:])).replace(self.home, "")
        return "Traceback (most recent call last):\n" + lines if lines else ""

    def send(self, event: dict[str, object]) -> None:
        os.write(self.events, f"\n{self.token} {json.dumps(event)}\n".encode())


def plain(message: str) -> str:
    """Without pytest's advice on its own flag, and without the addresses of functions."""
    message = re.sub(
        r"\n *Use -v to get .*|\n *\+ +where <(?:function|class|built-in) .*> = [\w.]+(?=\n|$)", "", message
    )
    return re.sub(r"<function ([\w.]+) at 0x\w+>", r"\1", message)


def printable(text: str) -> str:
    return text[:MOST_CHARACTERS].encode(errors="replace").decode()


def test_name(file: str, parts: list[str]) -> str:
    return "/".join([os.path.splitext(os.path.basename(file))[0], *parts])


def first_line(docstring: str | None) -> str | None:
    return printable(docstring.strip().partition("\n")[0]) if isinstance(docstring, str) else None
