"""Validates an input of Fox and Fencing: five numbers from 1 to 100,000,000."""

import re
import sys

words = sys.stdin.buffer.read().split()
if len(words) != 5 or not all(re.fullmatch(rb"[1-9]\d{0,8}", word) and int(word) <= 10**8 for word in words):
    sys.exit("expected five whole numbers from 1 to 100000000")
