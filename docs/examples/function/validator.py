import re
import sys

assert re.fullmatch(r'\{("[a-z ]*"(, "[a-z ]*")*)?\}, \d{1,2}\n', sys.stdin.read()), "strings in braces, and a length"
