import re
import sys

assert re.fullmatch(r"encode (\d{1,3}|1000)\n", sys.stdin.read()), "`encode` and a number up to 1000"
