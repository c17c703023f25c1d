"""Laid over each Python submission. One that is a single file is imported as `solution`, whatever it was called."""

import sys

from solution import count

with open("report.txt", "w") as report:
    for word in open("words.txt").read().split():
        print(word, count(word, sys.argv[1]), file=report)
