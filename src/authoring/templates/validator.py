# Reads an input, and exits with 0 only if it is valid.
import re
import sys

line = re.fullmatch(r"([0-9]+) ([0-9]+)\n", sys.stdin.read())
if not line or any(int(number) > 10**9 for number in line.groups()):
    sys.exit("expected two numbers from 0 to 1000000000")
