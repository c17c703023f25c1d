import re
import sys

text = sys.stdin.read()
assert re.fullmatch(r"[1-9]\d*\n", text), "one number, on one line"
assert 1 <= int(text) <= 100, "the number is from 1 to 100"
