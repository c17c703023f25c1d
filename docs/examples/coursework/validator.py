import re
import sys

assert re.fullmatch(r"([a-z]+\n)+", sys.stdin.read()), "a word on each line"
