"""Asks for another pass by accepting, and leaving its input in nextpass.in. The answer is the same in each pass."""

import re
import sys

task = open(sys.argv[1]).read().split()[0]
output = sys.stdin.buffer.read().strip()
if task == "decode":
    sys.exit(42 if output == open(sys.argv[2], "rb").read().strip() else 43)
if not re.fullmatch(rb"[01]{1,10}", output):
    print("expected at most ten binary digits", file=sys.stderr)
    sys.exit(43)
with open(sys.argv[3] + "nextpass.in", "wb") as file:
    file.write(b"decode " + output + b"\n")
sys.exit(42)
