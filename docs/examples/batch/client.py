"""Keeps one `judge batch` open, and asks it for a verdict on each program. Its arguments go to `judge batch`."""

import json
import subprocess
import sys
from typing import Any


class Judge:
    def __init__(self, *flags: str) -> None:
        command = ["judge", "batch", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def ask(self, **request: object) -> dict[str, Any]:
        """Waits for the reply. To keep every core busy, send several requests first, and match replies by `id`."""
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply: dict[str, Any] = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise ValueError(reply["error"])
        return reply

    def close(self) -> None:
        self.process.communicate()


if __name__ == "__main__":
    judge = Judge(*sys.argv[1:])
    for body in ["a + b", "a - b", "a / 0"]:
        reply = judge.ask(language="python", source=f"def add(a, b): return {body}", check="assert add(2, 3) == 5")
        print(body, reply["verdict"])
    judge.close()
