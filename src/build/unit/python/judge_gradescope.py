"""Reads what the decorators of gradescope-utils have left on a test."""

from __future__ import annotations

import importlib
import inspect
import os

from judge_events import Reporter, first_line


def settle_in(reporter: Reporter) -> None:
    """`check_submitted_files` looks where Gradescope puts a submission, and here that is the working folder."""
    if reporter.job["uses_gradescope"]:
        files = importlib.import_module("gradescope_utils.autograder_utils.files")
        files.check_submitted_files.__defaults__ = (os.getcwd(),)
        vars(files)["SUBMISSION_BASE"] = os.getcwd()


def facts_of(test: object, has_failed: bool) -> dict[str, object]:
    """The fields of its event. A score is taken away, since a subclass's test may be the same function."""
    marks = getattr(test, "__dict__", {})
    facts: dict[str, object] = {"description": first_line(getattr(test, "__doc__", None))}
    for mark in "weight", "score":
        value = marks.get(f"__{mark}__")
        facts[mark] = None if value is None else float(value)
    if "__score__" in marks:
        del marks["__score__"]
    if "__leaderboard_column__" in marks:
        facts["weight"] = 0.0
    if "__number__" in marks:
        facts["number"] = str(marks["__number__"])
    if has_failed and marks.get("__hide_errors__"):
        facts.update(message=str(marks["__hide_errors__"]), trace="", hint=None)
    if visibility := marks.get("__visibility__"):
        facts["visibility"] = visibility if visibility in ("visible", "after_due_date", "after_published") else "hidden"
        facts["lines"] = lines_of(test)
    return facts


def lines_of(test: object) -> tuple[str, int, int] | None:
    """Its file, and its first and last lines there, if that is where its visibility is set."""
    if not callable(test):
        return None
    try:
        lines, first = inspect.getsourcelines(test)
        file = os.path.relpath(inspect.getfile(inspect.unwrap(test)))
    except (OSError, TypeError, ValueError):
        return None
    return (file, first, first + len(lines) - 1) if "visibility" in "".join(lines) else None
