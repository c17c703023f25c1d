import re
import sys

text = sys.stdin.read()
assert re.fullmatch(r"[1-9]\d*\n", text), "one number, on one line"
largest = int(sys.argv[1]) if sys.argv[1:] else 10**9  # A group gives its own limit.
assert int(text) <= largest, f"the number is at most {largest}"
