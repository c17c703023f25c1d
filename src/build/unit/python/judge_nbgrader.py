"""Runs a student's notebook with the teacher's locked cells in place of theirs, and scores it as nbgrader does."""

from __future__ import annotations

import contextlib
import io
import json
import math
import os
import re
import sys
from types import ModuleType
from typing import Any

import judge_evidence
import judge_loading
from judge_events import Reporter
from judge_notebook import Cell, Kernel, cells_of, remember


def take(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        text = file.read()
    os.remove(path)
    return text


def merged(own: list[Cell], teachers: list[dict[str, Any]]) -> list[Cell]:
    """Of two cells with one id, the later counts. One that was deleted comes back before the next that is there."""
    cells = list(own)
    end = len(cells)
    for given in reversed(teachers):
        marks = given["metadata"]["nbgrader"]
        places = [index for index, cell in enumerate(cells) if cell.id == marks["grade_id"]]
        for index in places[:-1]:
            cells[index] = cells[index]._replace(id=None)
        end = places[-1] if places else end
        if not marks["solution"]:
            cell = Cell(f"{reporter.home}cell {marks['grade_id']}", 1, given["source"], marks["grade_id"])
            remember(cell.file, cell.source)
            cells[end : end + bool(places)] = [cell]
    return cells


def run_test(kernel: Kernel, cell: Cell, id: str, points: float) -> None:
    """A test earns nothing if it writes to standard error. If its value is a number, it earns that."""
    reporter.begin(id, is_test=True)
    status, error, score = "passed", None, None
    try:
        with contextlib.redirect_stderr(io.StringIO()) as complaints:
            value = kernel.run(cell, judge_evidence.watched)
        if complaints.getvalue():
            raise AssertionError(f"the cell wrote to standard error: {complaints.getvalue()}")
        with contextlib.suppress(ValueError):
            score = float(repr(value))
    except BaseException as raised:  # noqa: BLE001 - a cell may raise anything
        status, error = "failed" if isinstance(raised, AssertionError) else "crashed", raised
    docstring = re.match(r'\s*(?:"""|\'\'\')\s*(.*?)(?:"""|\'\'\'|\n)', cell.source)
    score = score if score is not None and math.isfinite(score) else None
    reporter.end(id, cell.id, status, error, weight=points, score=score, description=docstring and docstring[1])


def run_notebook(file: str, teachers: list[dict[str, Any]], script: str) -> None:
    marks = [cell["metadata"]["nbgrader"] for cell in teachers]
    points = {it["grade_id"]: it["points"] for it in marks if it["grade"] and not it["solution"]}
    for cell in merged(cells_of(reporter.home + reporter.job["notebook"], script), teachers):
        id = f"{file}/{cell.id}"
        if cell.id in points and reporter.wants(id):
            run_test(kernel, cell, id, points[cell.id])
        else:
            judge_loading.run_cell(kernel, cell)


reporter = Reporter()
[source] = reporter.job["files"]
teachers_cells = json.loads(take(reporter.job["apart"][source]))["cells"]
students_script = take(reporter.job["apart"][reporter.job["notebook"]])
main = ModuleType("__main__")
sys.modules["judge_nbgrader"], sys.modules["__main__"] = sys.modules["__main__"], main
kernel = Kernel(vars(main), reporter.job["ipython"])
reporter.start()
run_notebook(source, teachers_cells, students_script)
reporter.finish()
