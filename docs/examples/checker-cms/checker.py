"""Called with the input, the answer and the output. Prints a score from 0 to 1, and a message on standard error."""

import sys

(amount,), best, coins = (open(path, "rb").read().split() for path in sys.argv[1:4])
if not set(coins) <= {b"1", b"3", b"4"} or sum(map(int, coins)) != int(amount):
    score, message = 0, "these are not coins that make the amount"
elif len(coins) > len(best):
    score, message = 0.5, f"{len(coins)} coins, where {len(best)} will do"
else:
    score, message = 1, "translate:success"
print(score)
print(message, file=sys.stderr)
