"""What the drivers of Python's test frameworks share: the plan that the judge sends, and the events that go back.

The arguments are the folder that holds the framework; as lists, the folders of the solution's modules, the names of those
modules and all the teacher's sources; and then the test files.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
import traceback
from typing import NoReturn

import judge_evidence

HOME = os.path.join(os.getcwd(), "")
MOST_FRAMES = 12
MOST_CHARACTERS = 2000


class Reporter:
    """Takes the standard streams for itself, before any of the solution's code can read or write them."""

    def __init__(self) -> None:
        token, *wanted = sys.stdin.read().split("\n")
        self.token: str = token
        self.wanted = set(filter(None, wanted))
        self.events = os.dup(1)
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        framework, folders, modules, sources, *files = sys.argv[1:]
        del sys.argv[1:]
        if framework not in ["", *sys.path]:
            sys.path.append(framework)
        self.folders = [os.path.abspath(folder) for folder in folders.split(os.pathsep)]
        self.modules = modules.split(os.pathsep)
        self.sources = sources.split(os.pathsep)
        self.files = [file for file in files if self.wants_under(file)]
        self.started = (0.0, 0.0)

    def wants(self, test: str) -> bool:
        return not self.wanted or test in self.wanted

    def wants_under(self, container: str) -> bool:
        return not self.wanted or any(test.startswith(container + "/") for test in self.wanted)

    def start(self) -> None:
        """Only now can the solution be imported, so a file of it cannot stand in for the framework."""
        judge_evidence.install(self.sources, self.modules, self.folders)
        sys.path[:1] = self.folders
        self.begin("")

    def finish(self) -> NoReturn:
        """Threads that the solution left running must not hold up the end."""
        self.end("", None, "passed")
        os._exit(0)

    def begin(self, id: str) -> None:
        self.send({"event": "begin", "id": id})
        self.started = (time.process_time(), time.perf_counter())

    def end(self, id: str, name: str | None, status: str, error: BaseException | None = None) -> None:
        """Only a test has a name. What has none is a file or a class, whose failure is that of all its tests."""
        event: dict[str, object] = {"event": "end", "id": id, "name": name, "status": status}
        event["cpu"] = time.process_time() - self.started[0]
        event["wall"] = time.perf_counter() - self.started[1]
        if error is not None:
            summary = "".join(traceback.format_exception_only(type(error), error)).replace(HOME, "")
            if status == "failed":
                # The flag is pytest's, and means something else to the judge.
                message = re.sub(r"\n *Use -v to get .*", "", str(error))
                event["message"] = printable(message or type(error).__name__)
                event["trace"] = printable(own_frames(error))
            else:
                event["message"] = printable(summary)
                event["trace"] = printable(own_frames(error)) + printable(summary)
        self.send(event)

    def send(self, event: dict[str, object]) -> None:
        os.write(self.events, f"\n{self.token} {json.dumps(event)}\n".encode())


def own_frames(error: BaseException) -> str:
    """The traceback through the tests and the solution, without the framework's part of it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(HOME)]
    lines = traceback.format_list(frames[-MOST_FRAMES:])
    return "Traceback (most recent call last):\n" + "".join(lines).replace(HOME, "")


def printable(text: str) -> str:
    return text[:MOST_CHARACTERS].encode(errors="replace").decode()


def test_name(file: str, parts: list[str]) -> str:
    return "/".join([os.path.splitext(os.path.basename(file))[0], *parts])
