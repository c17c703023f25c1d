"""Validates an input of XYZZY: from 1 to 100 mazes, and then -1."""

import re
import sys

words = iter(sys.stdin.buffer.read().split())


def number(what: str, low: int, high: int) -> int:
    word = next(words, b"")
    if not re.fullmatch(rb"0|-?[1-9]\d{0,8}", word) or not low <= int(word) <= high:
        sys.exit(f"{what} must be a whole number from {low} to {high}")
    return int(word)


cases = 0
while (rooms := number("the number of rooms (or the closing -1)", -1, 100)) > 0:
    cases += 1
    for room in range(1, rooms + 1):
        largest = 0 if room in (1, rooms) else 100
        number("a room's value", -largest, largest)
        for _ in range(number("the number of doors", 0, 100)):
            number("the room behind a door", 1, rooms)
if rooms == 0 or not 1 <= cases <= 100 or next(words, None):
    sys.exit("expected from 1 to 100 cases of at least one room, then -1, and nothing after it")
