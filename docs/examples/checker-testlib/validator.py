import re
import sys

text = sys.stdin.read()
assert re.fullmatch(r"[1-9]\d*\n", text), "one number, on one line"
assert 4 <= int(text) <= 10000, "the number is from 4 to 10000"
assert any(int(text) % d == 0 for d in range(2, int(text))), "the number is not a prime"
