"""Called with the input, the output and the answer. Exit 0 accepts, 1 rejects, and 3 says the problem is at fault."""

import sys

n = int(open(sys.argv[1]).read())
try:
    divisor = int(open(sys.argv[2], "rb").read())
except ValueError:
    sys.exit("expected one integer")  # The message goes to standard error, and the exit code is 1.
if not 1 < divisor < n or n % divisor:
    sys.exit(f"{divisor} is not a proper divisor of {n}")
