"""Called with the input, the answer and a feedback folder; the output is on standard input. 42 accepts, 43 rejects."""

import sys


def reject(message):
    with open(sys.argv[3] + "judgemessage.txt", "w") as file:
        file.write(message)
    sys.exit(43)


n = int(open(sys.argv[1]).read())
answer = open(sys.argv[2], "rb").read().split()
output = sys.stdin.buffer.read().split()
if output == [b"impossible"]:
    if answer != output:
        reject("there is a way")
    sys.exit(42)
try:
    a, b = map(int, output)
except ValueError:
    reject("expected two integers")
if a * a + b * b != n:
    reject(f"the squares do not add up to {n}")
sys.exit(42)
